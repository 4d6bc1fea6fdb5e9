"""The everyday corpus: its format, its files, its scores and the tool that labels it."""

import json
import re
import runpy
from pathlib import Path

import pytest

from dastur.corpora.files import read_corpus
from dastur.corpora.formats.inline import read_inline, written_words
from dastur.errors import DasturError
from dastur.training.datasets import renamed
from dastur.training.evaluation import differences, sentence_scores

ROOT = Path(__file__).parents[2]
READ = "کتاب|NOUN|4:obj +م|PRON.1s|1:nmod:poss را|PART|1:case خواندم|VERB.past.1s|0:root"


def sentences_in(part):
    files = sorted((ROOT / "corpus" / part).glob("*.txt"))
    return [sentence for file in files for sentence in read_corpus(str(file)).sentences]


def letters(text):
    return re.sub(r"[\W_]", "", text)


def test_a_tag_implies_no_ezafe_and_no_name_but_a_bare_word_says_nothing():
    line = "دو قاشق|-ez شکر|NOUN به نیلوفر|PER نده|VERB.imp.2s.neg|0:root | ۱/۲"
    [sentence] = read_inline(["# A comment", line], "file")
    assert sentence.layers["ezafe"][:5] == [None, False, False, None, None]
    assert sentence.layers["entity"][:5] == [None, None, "O", None, "B-PER"]
    assert sentence.layers["tag"][5] == "VERB\tV_IMP\tMood=Imp|Number=Sing|Person=2|Polarity=Neg"
    assert " ".join(written_words(sentence)) == line


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("آب|NUON", "'NUON' is no label"),
        ("آب|2:subject آمد", "is no label"),
        ("آب|0:root آمد|0:root", "two roots"),
        ("آب|2:nsubj آمد|1:conj", "circle"),
        ("آب|3:nsubj آمد", "not in the sentence"),
        ("آب|0:nsubj", "go together"),
        ("آب|O علی|I-PER", "continues no name"),
    ],
)
def test_a_wrong_line_is_refused_with_its_place(line, message):
    with pytest.raises(DasturError, match=f"file, line 3: .*{message}"):
        read_inline([READ, "", line], "file")


def test_no_training_sentence_is_one_that_scores_the_models():
    cases = (ROOT / "tests/cases").glob("*.jsonl")
    held = {
        letters(json.loads(x)["input"]) for file in cases for x in file.read_text().splitlines()
    }
    held |= {letters("".join(x.forms)) for x in sentences_in("dev") + sentences_in("test")}
    train = {letters("".join(x.forms)) for x in sentences_in("train")}
    assert len(train) >= 3000
    assert not train & held


def test_the_test_set_is_fully_labelled():
    sentences = sentences_in("test")
    assert len(sentences) >= 500
    assert not any(None in x.layers[layer] for x in sentences for layer in ("tag", "head"))


def test_a_sentence_counts_once_however_many_of_its_labels_differ(annotator):
    wrong = READ.replace("4:obj", "4:nsubj|PER")
    finer = READ.replace("past.1s", "past.2s")
    uncut = "کتابم|NOUN را خواندم"
    lines = [x for words in (READ, wrong, finer, uncut) for x in ("کتابم را خواندم", words, "")]
    sentences = read_inline(lines, "file")
    assert {(x.sentence, x.layer) for x in differences(sentences, annotator)} == {
        (1, "role"),
        (1, "deprel"),
        (1, "entity"),
        (2, "tag"),
        (3, "word"),
    }
    scores = sentence_scores(sentences, annotator)
    assert (scores["plain_error"], scores["any_difference"]) == (50, 75)


def test_first_names_are_swapped_and_surnames_are_not():
    lines = ["مینا|PER آمد", "", "آقای کریمی|1:flat|PER و سینا|PER", "", "باران|O آمد"]
    copies = {" ".join(x.forms) for x in renamed(read_inline(lines, "file"), 20)}
    assert copies == {"مینا آمد", "سینا آمد", "آقای کریمی و مینا", "آقای کریمی و سینا"}


def test_the_tool_labels_a_sentence_and_takes_corrections(tmp_path, capsys):
    main = runpy.run_path(str(ROOT / "examples/label_sentences.py"))["main"]
    file = tmp_path / "mine.txt"
    assert main(file, ["کتابم را خواندم"], teacher="fast") == 0
    assert file.read_text() == f"کتابم را خواندم\n{READ}\n"
    assert main(file, ["#1 1|4:nsubj|PER", "#1 1|0:root"]) == 1
    assert "REFUSED #1 1|0:root" in capsys.readouterr().out
    assert file.read_text().split()[3] == "کتاب|NOUN|4:nsubj|PER"
