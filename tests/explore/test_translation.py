"""The tokens of the factored export, their English order, and the way back to text."""

import io
import sys

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.cli import main
from dastur.explore.export import text_lines
from dastur.explore.translation.factored import FactoredFormat
from dastur.explore.translation.tokens import cut, detokenize
from dastur.storage.schema import SCHEMA

from .support import ANNOUNCED, ARABIC, BOOKS, FINISHED, GOES, SPOKEN, plain, publish, sentence

FACTORED = "--format=factored"
MARKUP = ["{0}", "{user_name}", "%1$d", "%s", "&#160;", "&amp;", "<b>", "</b>", "C++", "{}"]


def table(*rows):
    return pa.Table.from_pylist([*rows], SCHEMA)


def tokens(row, factor="formal", **options):
    return FactoredFormat([factor], "plain", **options).lines(table(row))[0].as_py()


def typed(*pieces):
    """A row of these words, in which only the piece " " is a space, and - opens a clitic."""
    clitics = [len(piece) > 1 and piece[0] == "-" for piece in pieces]
    pieces = [piece[clitic:] for piece, clitic in zip(pieces, clitics, strict=True)]
    places = [at for at, piece in enumerate(pieces) if piece != " "]
    row = plain(*(pieces[at] for at in places))
    for word, at in zip(row["words"], places, strict=True):
        start = len("".join(pieces[:at]))
        word.update(start_char=start, end_char=start + len(pieces[at]), clitic=clitics[at])
    return row | {"text": "".join(pieces)}


def test_a_word_has_five_factors_unless_others_are_chosen(out, dastur):
    lines = dastur("export", out, FACTORED).splitlines()
    assert len(lines) == 4
    assert lines[0].split()[:2] == ["کتاب‌های|کتاب|NOUN|1|object", "تازه|تازه|ADJ|0|_"]
    lines = dastur("export", out, FACTORED, "--factors=lexeme,deprel").splitlines()
    assert lines[1].split()[5:7] == ["_|compound:lvc", "اعلام_کرد|root"]


def test_one_factor_gives_plain_tokens_with_clitics_marked(out, dastur):
    assert dastur("export", out, FACTORED, "--factors=norm").splitlines()[2:] == [
        "کتاب +ش تمام شد",
        "دوست من می‌رود به خانه +اش .",
    ]
    assert "NOUN +PRON ADJ VERB\n" in dastur("export", out, FACTORED, "--factors=upos")


def test_formal_tokens_are_pieces_that_share_their_words_factors(tmp_path, dastur):
    out = publish(tmp_path, {"a": [[SPOKEN], [ARABIC]]})
    assert dastur("export", out, FACTORED, "--factors=formal,upos").splitlines() == [
        "کتاب|NOUN را|PART می+|VERB خواند|VERB",
        "ذهب|X الولد|X إلى|X المدرسة|X",
    ]


@pytest.mark.parametrize(
    ("word", "lemma", "upos", "feats", "pieces"),
    [
        ("کتاب‌هایی", "کتاب", "NOUN", "_", "کتاب +ها +یی"),
        ("دفترها", "دفتر", "NOUN", "_", "دفتر +ها"),
        ("دانشجویان", "دانشجو", "NOUN", "_", "دانشجو +یان"),
        ("خانهٔ", "خانه", "NOUN", "_", "خانه +ٔ"),
        ("خانه‌ای", "خانه", "NOUN", "_", "خانه +ای"),
        ("بزرگ‌ترین", "بزرگ", "ADJ", "_", "بزرگ +ترین"),
        ("دانش‌آموزان", "دانش‌آموز", "NOUN", "_", "دانش + آموز +ان"),
        ("تهران", "تهران", "NOUN", "_", "تهران"),
        ("مساجد", "مسجد", "NOUN", "_", "مساجد"),
        ("نمی‌رویم", "رفت", "VERB", "Number=Plur|Person=1", "نمی+ رو +یم"),
        ("می‌کند", "کرد", "VERB", "Number=Sing|Person=3", "می+ کن +د"),
        ("رفته‌اند", "رفت", "VERB", "Number=Plur|Person=3", "رفت +ه +اند"),
        ("نرفتم", "رفت", "VERB", "Number=Sing|Person=1", "ن+ رفت +م"),
        ("بخوانند", "خواند", "VERB", "Number=Plur|Person=3", "ب+ خوان +ند"),
        ("نوشت", "نوشت", "VERB", "Number=Sing|Person=3", "نوشت"),
        ("نیست", "بود", "AUX", "Number=Sing|Person=3", "نیست"),
        ("کتاب‌ها را", "کتاب", "NOUN", "_", "کتاب +ها را"),
        ("۱٬۲۵۰٫۵", None, "NUM", "_", "1,250.5"),
        ("۱۴۰۲/۰۵/۱۷", None, None, None, "1402/05/17"),
    ],
)
def test_words_are_cut_where_english_has_a_word_and_are_joined_again(
    word, lemma, upos, feats, pieces
):
    assert cut("plain", word, lemma, upos, feats) == pieces
    assert detokenize(pieces) == word


@pytest.mark.parametrize(
    ("pieces", "line"),
    [
        (["«", "سلام", "»", "،", " ", "(", "او", ")", "."], "« سلام » ، ( او ) ."),
        (["کووید", "-", "۱۹"], "کووید +-+ 19"),
        (['"', "سلام", '"', " ", "گفت"], '"+ سلام +" گفت'),
        (["سلام", " ", "!"], "سلام ␣ !"),
        (["<b>", "سلام", "</b>"], "<b> + سلام + </b>"),
        (["+۹۸", " ", "+", " ", "a|b"], "&plus;۹۸ &plus; a&vert;b"),
    ],
)
def test_only_unusual_spacing_is_marked(pieces, line):
    assert tokens(typed(*pieces)) == line
    assert detokenize(line) == "".join(pieces)


@pytest.mark.parametrize("factor", ["norm", "formal"])
@pytest.mark.parametrize("markup", [*MARKUP, '<a href="x.html">'])
def test_placeholders_and_markup_pass_through(factor, markup):
    row = typed("سلام", markup, " ", markup, "،", markup, markup)
    line = tokens(row, factor)
    assert f" {line} ".replace(" ", "  ").count(f" {markup} ".replace(" ", "  ")[1:-1]) == 4
    assert detokenize(line) == row["text"]


def test_numbers_stay_in_a_line_of_english():
    assert detokenize("route 66 .") == "route 66."
    assert detokenize("66|u=NUM") == "۶۶"


WORDS = [*MARKUP, "کتاب", "خانه", "دفتر", "می‌رود", "کتاب‌ها", "PDFها", "۷٫۲۵", "&vert;", "&AMP;"]
SIGNS = st.text("+|␣&;:#_<[]()«».،\"'aش", min_size=1, max_size=3)
SPACED = st.sampled_from(["a\rb", "a\u2028 .", "<a\n+ b>", "( x"])
CLITICS = st.tuples(st.sampled_from(WORDS[10:13]), st.just(" ") | st.just(""), st.just("-شان"))
PIECES = st.lists(
    st.tuples(st.sampled_from(WORDS) | SIGNS | SPACED) | CLITICS | st.just((" ",)), max_size=8
).map(lambda groups: ["و", *(piece for group in groups for piece in group if piece)])
FORMATS = [(["norm"], "plain"), (["formal"], "plain")]
FORMATS += [(["norm", "lemma"], "moses"), (["formal", "upos"], "marian")]


@settings(max_examples=150)
@given(st.lists(PIECES, min_size=1, max_size=3), st.sampled_from(FORMATS))
def test_any_tokens_come_back_as_the_text_export_writes_them(sentences, format):
    rows = table(*(typed(*pieces) for pieces in sentences))
    lines = FactoredFormat(*format).lines(rows).to_pylist()
    assert [*map(detokenize, lines)] == text_lines(rows, field=format[0][0]).to_pylist()
    for line in lines:
        assert line.split() == line.split(" ")
        assert {token.count("|") for token in line.split()} == {len(format[0]) - 1}


def test_detokenize_keeps_the_lines_of_a_systems_output(monkeypatch, dastur):
    lines = "\ufeff+ها کتاب +ها می+\r\n\n+ ␣ + | &foo; ++\nالف\rب"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    first, blank, _, last, end = dastur("detokenize").split("\n")
    assert (first, blank, last, end) == ("ها کتاب‌ها می", "", "الف ب", "")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\n\xff")))
    assert "Line 2" in dastur("detokenize", fails=True)


COLD = sentence(
    "هوای امروز خیلی سرد است",
    """
    هوای+ = هوا NOUN 4 nsubj
    امروز = =   ADV  1 nmod:poss
    خیلی  = =   ADV  4 advmod
    سرد   = =   ADJ  0 root
    است   = =   AUX  4 cop
    """,
)
BOUGHT = sentence(
    "دیروز، او دو ماشین قرمز بزرگ از علی خریده است.",
    """
    دیروز = = ADV   10 advmod
    ،     = = PUNCT 10 punct
    او    = = PRON  10 nsubj
    دو    = = NUM   5  nummod
    ماشین = = NOUN  10 obj
    قرمز  = = ADJ   5  amod
    بزرگ  = = ADJ   5  amod
    از    = = ADP   9  case
    علی   = = NOUN  10 obl
    خریده = = VERB  0  root
    است   = = AUX   10 aux
    .     = = PUNCT 10 punct
    """,
)


@pytest.mark.parametrize(
    ("row", "english_order"),
    [
        (BOOKS, "خواندند تازه کتاب‌های را ."),  # They read new books.
        (FINISHED, "+ش کتاب شد تمام"),  # His book was finished.
        (ANNOUNCED, "رئیس دانشگاه شهر اعلام کرد خبر را ."),
        (COLD, "هوای امروز است خیلی سرد"),  # The weather of today is very cold.
        # Yesterday, she has bought two big red cars from Ali.
        (BOUGHT, "دیروز ، او است خریده دو بزرگ قرمز ماشین از علی ."),
        (ARABIC, ARABIC["text"]),
    ],
)
def test_words_take_english_order(row, english_order):
    assert tokens(row, "norm", reorder=True) == english_order


@pytest.mark.parametrize(("word", "moves"), [("{0}", True), ("%s", False), ("<br/>", False)])
def test_a_sentence_with_tags_or_unnumbered_placeholders_keeps_its_order(word, moves):
    row = sentence(f"{word} خواند", f"{word} = = NOUN 2 obj\nخواند = = VERB 0 root")
    assert tokens(row, reorder=True) == (f"خواند {word}" if moves else f"{word} خواند")


RELATIONS = ["nsubj", "obj", "obl", "amod", "nmod:poss", "cop", "case", "punct", "conj"]


@st.composite
def trees(draw):
    ids = draw(st.permutations(range(1, draw(st.integers(2, 12)))))
    row = plain(*(f"w{n}" for n in sorted(ids)))
    for at, n in enumerate(ids):
        head = draw(st.sampled_from(ids[:at] or [0]))
        row["words"][n - 1].update(head=head, deprel=draw(st.sampled_from(RELATIONS)))
    return row


@settings(max_examples=50)
@given(st.lists(trees(), min_size=1, max_size=3))
def test_reordering_loses_no_word_and_keeps_each_phrase_together(rows):
    lines = FactoredFormat(["norm"], "plain", reorder=True).lines(table(*rows)).to_pylist()
    for row, line in zip(rows, lines, strict=True):
        assert line == tokens(row, "norm", reorder=True)
        assert sorted(line.split()) == sorted(row["text"].split())
        phrases = {word["id"]: [] for word in row["words"]}
        for place, token in enumerate(line.split()):
            n = int(token[1:])
            while n:
                phrases[n].append(place)
                n = row["words"][n - 1]["head"]
        assert all(places[-1] - places[0] < len(places) for places in phrases.values())


def test_a_permutation_numbers_the_tokens_of_its_whole_line(tmp_path, dastur):
    out = publish(tmp_path / "out", {"a": [[BOOKS, GOES, BOUGHT], None, [SPOKEN]]})
    command = ["export", out, FACTORED, "--factors=formal", "--aligned", "-o"]
    dastur(*command, tmp_path / "fa")
    dastur(*command, tmp_path / "en", "--reorder")
    assert not (tmp_path / "fa/a.permutation").exists()
    names = ("fa/a.factored", "en/a.factored", "en/a.permutation")
    files = [[*map(str.split, (tmp_path / name).read_text().splitlines())] for name in names]
    assert files[2][1:] == [[], ["2", "3", "0", "1"]]
    for before, after, permutation in zip(*files, strict=True):
        assert [before[int(at)] for at in permutation] == after
        assert len(set(permutation)) == len(before)


@pytest.mark.parametrize("options", [["--reorder"], ["--factors=norm,role"]])
def test_a_layer_that_was_never_filled_is_refused(tmp_path, dastur, options):
    out = publish(tmp_path, {"a": [[BOOKS]]}, layers=["pos"])
    assert "layer" in dastur("export", out, FACTORED, *options, fails=True)


@pytest.mark.parametrize("factors", ["norm,pos", "norm,norm", ""])
def test_a_wrong_list_of_factors_is_bad_usage(out, factors):
    with pytest.raises(SystemExit, match="2"):
        main(["export", str(out), FACTORED, f"--factors={factors}"])
