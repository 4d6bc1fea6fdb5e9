import pytest

from dastur.corpora.ezafe import with_ezafe
from dastur.corpora.formats.conllu import read_conllu
from dastur.corpora.schemes import with_agreed_upos


def treebank(*sentences):
    """Each word is form/lemma/UPOS/head/relation, or just form/UPOS."""
    lines = []
    for sentence in sentences:
        for i, word in enumerate(sentence.split(), 1):
            form, *labels = word.split("/")
            lemma, upos, head, relation = labels if labels[1:] else ("_", *labels, "_", "_")
            lines.append(f"{i}\t{form}\t{lemma}\t{upos}\t_\t_\t{head}\t{relation}\t_\t_")
        lines.append("")
    return read_conllu(lines, "test")


def test_ezafe_comes_from_the_kasra_and_after_heh_from_the_tree():
    sentences = treebank(
        "برای/برای/ADP/2/case خانه/خانه/NOUN/0/root تازه/تازه/ADJ/2/amod او/او/PRON/2/nmod:poss",
        "نامه/نامه/NOUN/2/obj می\u200cنویسم/نوشت/VERB/0/root",
    )
    found = with_ezafe(sentences, ["نامه می نِویسَم", "بَرایِ خانه تازه او"])
    assert [x.layers["ezafe"] for x in found] == [[True, True, True, False], [False, False]]


def test_an_unmarked_yeh_takes_ezafe_unless_it_is_indefinite():
    sentences = treebank(
        "مردی/مرد/NOUN/0/root بزرگ/بزرگ/ADJ/1/amod",
        "زندگی/زندگی/NOUN/0/root خوب/خوب/ADJ/1/amod",
        "صدای/صدا/NOUN/0/root بلند/بلند/ADJ/1/amod",
    )
    found = with_ezafe(sentences, [x.text for x in sentences])
    assert [x.layers["ezafe"][0] for x in found] == [False, True, True]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("کتاب/کتاب/NOUN/0/root تازه/تازه/ADJ/1/amod", True),
        ("بعداز/بعد/ADP/2/case ظهر/ظهر/NOUN/0/root", False),
        ("به\u200cدنبال/دنبال/ADP/2/case کار/کار/NOUN/0/root", True),
        ("برابر/برابر/ADP/2/case قانون/قانون/NOUN/0/root", True),
        ("همه/همه/DET/2/det مردم/مردم/NOUN/0/root", True),
        ("فیلم/فیلم/NOUN/0/root «/«/PUNCT/3/punct گاو/گاو/NOUN/1/nmod:poss", True),
        ("۲۲/۲۲/NUM/2/nummod بهمن/بهمن/NOUN/0/root", True),
        ("سال/سال/NOUN/0/root ۱۳۷۶/۱۳۷۶/NUM/1/nummod", True),
        ("سی/سی/NUM/2/nummod سال/سال/NOUN/0/root", False),
        ("خانه\u200cای/خانه/NOUN/0/root بزرگ/بزرگ/ADJ/1/amod", False),
        ("دل/دل/NOUN/0/root م/من/PRON/1/nmod", False),
        ("برنارد/برنارد/NOUN/0/root شاو/شاو/NOUN/1/flat", None),
    ],
)
def test_the_tree_alone_tells_whether_the_first_word_has_ezafe(sentence, expected):
    assert with_ezafe(treebank(sentence))[0].layers["ezafe"][0] is expected


def test_a_word_is_unlabelled_where_the_tree_and_the_kasra_differ():
    [found] = with_ezafe(treebank("کتاب/کتاب/NOUN/0/root خوب/خوب/ADJ/1/amod"), ["کِتابْ خوبْ"])
    assert found.layers["ezafe"] == [None, False]


def test_another_scheme_teaches_only_where_the_standard_does_not_differ():
    standard = treebank(*["هم/SCONJ رو/NOUN"] * 3)
    [found] = with_agreed_upos(treebank("علی/PROPN هم/PART رو/PART میشه/VERB هه/X"), standard)
    assert found.layers["tag"] == [("NOUN\t",), None, ("PART\t",), ("AUX\t", "VERB\t"), None]
