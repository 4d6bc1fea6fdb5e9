import pytest

from dastur.corpora.formats.conllu import read_conllu
from dastur.corpora.sentence import words_of
from dastur.training.trainer import learn_lemmas


def conllu(*words):
    """Each word is its form, lemma, UPOS and XPOS, and hangs under the last."""
    heads = [len(words)] * (len(words) - 1) + [0]
    return [
        "\t".join([str(i), *word.split(), "_", str(head), "dep", "_", "_"])
        for i, (word, head) in enumerate(zip(words, heads, strict=True), 1)
    ]


@pytest.mark.parametrize(
    ("word", "lemma"),
    [
        ("می\u200cشود کرد VERB V_PRS", "شد"),
        ("برگشتند گشت VERB V_PA", "برگشت"),
        ("برداشت بر#داشت VERB V_PA", "برداشت"),
        ("می\u200cتوان توان AUX V_AUX", "توانست"),
        ("بهترین به ADJ ADJ_SUP", "بهتر"),
        ("دوران دوره NOUN N_SING", "دوران"),
        ("دید دید#بین NOUN N_SING", "دید"),
        ("نامناسب مناسب ADJ ADJ", "نامناسب"),
        ("کاملاً کاملاً ADV ADV", "کاملا"),
        ("رفتند _ VERB V_PA", None),
        ("رفتند رفتن VERB V_PA", "رفتن"),
        ("ماشین خودرو NOUN N_SING", "خودرو"),
    ],
)
def test_a_slip_is_corrected_and_a_convention_is_kept(word, lemma):
    assert read_conllu(conllu(word), "test")[0].layers["lemma"] == [lemma]


def test_the_official_labels_can_still_be_read():
    lines = conllu("در در ADP PREV", "نیامد آمد VERB V_PA")
    official, corrected = (read_conllu(lines, "", corrected=x)[0].layers for x in (False, True))
    assert (official["lemma"][1], official["tag"][1]) == ("آمد", "VERB\tV_PA\t_")
    assert (corrected["lemma"][1], corrected["tag"][1]) == ("درآمد", "VERB\tV_PA\tPolarity=Neg")


def test_names_are_read_and_other_languages_are_skipped():
    name, plural = conllu("ملل ملل NOUN N_PL", "مساجد مسجد NOUN N_PL")
    english = ["# language = en", *conllu("Hello _ X _"), ""]
    [sentence] = read_conllu([*english, name[:-1] + "SpaceAfter=No|NER=B-ORG", plural], "test")
    assert sentence.layers["entity"] == ["B-ORG", "O"]
    assert "entity" not in read_conllu([name, plural], "test")[0].layers


def test_training_stores_only_the_lemmas_that_a_corpus_changes(normaliser):
    lines = conllu("ماشین خودرو NOUN N_SING", "مساجد مسجد NOUN N_PL", "رفتند رفت VERB V_PA")
    lines += ["", conllu("ملل ملل NOUN N_PL")[0][:-1] + "NER=B-ORG"]
    learned = learn_lemmas([words_of(read_conllu(lines, "test"))], normaliser)
    assert learned.settings["seen"] == {"ماشین N_SING": "خودرو", "ماشین False": "خودرو"}
