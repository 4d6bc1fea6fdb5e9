import gzip

import pytest

from dastur import DasturError
from dastur.corpora.files import read_corpus
from dastur.corpora.formats.columns import reduce_tag

CONLLU = """\
# text = کارش تمام شد.
1-2	کارش	_	_	_	_	_	_	_	_
1	کار	کار	NOUN	N_SING	Number=Sing	3	nsubj	_	_
2	ش	او	PRON	PRO	_	1	nmod:poss	_	_
2.1	_	_	_	_	_	_	_	_	_
3	تمام	_	ADJ	ADJ	Degree=Pos	0	root	_	_
4	شد	کرد	VERB	V_PA	Tense=Past	3	compound	_	SpaceAfter=No
5	.	.	PUNCT	DELM	_	3	punct	_	_
"""
BIJANKHAN = """\
!ورزشی!	SUBJ
#	DELM
بازی	N_SING_COM_GEN
امروز	ADV_TIME
#	DELM
«	DELM
برای	P_GENR
ما	PRO_DEF_NR_NIP_1
.	DELM
»	DELM
رفتیم	V_PA_SIM_POS_4
"""


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corpus(str(path), **options).sentences

    return read


def test_a_treebank_gives_words_tokens_and_layers(read):
    [sentence] = read("a.conllu", CONLLU)
    assert sentence.forms == ["کار", "ش", "تمام", "شد", "."]
    assert [token.form for token in sentence.tokens] == ["کارش", "تمام", "شد", "."]
    assert sentence.layers["lemma"] == ["کار", "او", None, "شد", "."]
    assert sentence.layers["head"] == [3, 1, 0, 3, 3]
    assert "ezafe" not in sentence.layers


def test_a_sentence_without_its_text_gets_it_from_its_tokens(read):
    [sentence] = read("a.conllu", CONLLU.partition("\n")[2])
    assert sentence.text == "کارش تمام شد."


def test_bijankhan_is_cut_into_sentences_without_its_layout_marks(read):
    sentences = read("a.txt", BIJANKHAN)
    assert [" ".join(s.forms) for s in sentences] == ["بازی امروز", "« برای ما . »", "رفتیم"]
    assert [s.layers["ezafe"][:2] for s in sentences[:2]] == [[True, False], [False, False]]
    assert sentences[1].layers["xpos"] == ["DELM", "P", "PRO", "DELM", "DELM"]


def test_tags_may_be_aligned_with_spaces(read):
    assert read("a.txt", BIJANKHAN.replace("\t", "    ")) == read("a.txt", BIJANKHAN)


@pytest.mark.parametrize(("name", "clean"), [("a.conllu", CONLLU), ("a.txt", BIJANKHAN)])
def test_a_corpus_reads_the_same_however_it_was_saved(read, name, clean):
    expected = read(name, clean)
    assert read(name.upper(), "\ufeff\n" + clean.replace("\n", "\r\n") + "\r\n\r\n") == expected
    assert read(name, clean.encode("utf-16")) == expected
    assert read("[متن 1].data", clean.rstrip()) == expected
    assert read(f"{name}.gz", gzip.compress(clean.encode())) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conllu", CONLLU.replace("\tPRO\t", " PRO\t"), "a.conllu, line 4: expected 10 columns"),
        ("a.conllu", CONLLU.replace("4\tشد", "7\tشد"), "line 7: expected word 4"),
        ("a.conllu", CONLLU.replace("3\tpunct", "9\tpunct"), "line 8: the head 9"),
        ("a.txt", BIJANKHAN.replace("\tADV_TIME", ""), "a.txt, line 4: expected a word"),
        ("a.txt", "My corpus\n" + BIJANKHAN, "a.txt, line 1: expected a word"),
        ("a.txt", "کتاب\tN_SING\tchecked", "a.txt, line 1: expected a word"),
        ("a.txt", "این متن برچسب ندارد", "a.txt, line 1: expected a word"),
        ("a.txt", "x\tN\nسلام\tN".encode("cp1256"), "a.txt.* not UTF-8"),
        ("a.txt.gz", b"\x1f\x8b\x08", "Cannot read .*a.txt.gz"),
        ("a.txt", "\n", "holds no sentences"),
    ],
)
def test_a_malformed_corpus_gives_its_file_and_line(read, name, content, message):
    with pytest.raises(DasturError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("fine", "forty", "coarse"),
    [
        ("N_PL_LOC", "N_PL", "N"),
        ("302317824", "DEFAULT", "DEFAULT"),
        ("CON_RELC", "CON", "CON"),
        ("ADV_LOC_GEN", "ADV", "ADV"),
        ("DET_GEN", "DET", "DET"),
        ("N", "N_SING", "N"),
        ("V_SNFL", None, "V"),
    ],
)
def test_tags_reduce_by_the_four_steps_of_oroumchian(fine, forty, coarse):
    assert [reduce_tag(fine, tagset) for tagset in ("fine", "40", "coarse")] == [
        fine,
        forty,
        coarse,
    ]
