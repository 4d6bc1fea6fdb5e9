import json
from math import log

import pytest

from dastur.cli import main
from dastur.corpora.conll18 import official_scores
from dastur.corpora.scores import flag_scores, tag_scores


def test_ezafe_is_scored_on_the_positive_class_and_labelled_words():
    scores = flag_scores([True, True, True, False, None], [True, False, False, True, True])
    assert (scores["precision"], scores["recall"], scores["f1"]) == (50, 33.33, 40)


def test_tags_are_scored_for_known_and_unknown_words():
    scores = tag_scores("NNNV", "NNVV", ["a", "a", "x", "y"], known={"a"})
    assert (scores["accuracy"], scores["known"], scores["unknown"]) == (75, 100, 50)
    assert scores["macro_f1"] == pytest.approx((80 + 66.67) / 2, abs=0.01)


def test_official_scores_mask_blank_lemmas_and_correct_shodan():
    def conllu(*words):
        return [
            f"{i}\t{form}\t{lemma}\tVERB\t_\t_\t{i - 1}\tdep\t_\t_"
            for i, (form, lemma) in enumerate(words, 1)
        ]

    gold = conllu(("شد", "کرد"), ("کیف\u200cها", "_"), ("رفتم", "رفت"))
    system = conllu(("شد", "شد"), ("کیف ها", "کیف"), ("رفتم", "رفتم"))
    scores = official_scores(gold, system)
    assert (scores["Words"], scores["Lemmas"], scores["LabelledLemmas"]) == (100, 66.67, 50)
    assert official_scores(gold, system, corrected=False)["LabelledLemmas"] == 0


def test_stats_describes_a_corpus(tmp_path, capsys):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("در\tN_SING_GEN\nباغ\tN_SING\nدر\tP\nباغ\tN_SING\n" * 300 + "آه\tINT\n")
    assert main(["stats", str(corpus), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["words"], figures["types"]) == (1201, 3)
    assert figures["tags"]["N_SING"]["ezafe"] == 33.33
    assert figures["tags"]["N_SING"]["shannon"] == round(log(3) / 3 + 2 * log(1.5) / 3, 3)
    assert figures["tags_per_word"] == {"1": 2, "2": 1}
    assert figures["etc"] == {"tags": ["INT"], "count": 1, "share": 0.08}
