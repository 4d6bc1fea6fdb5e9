import tracemalloc
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import UnreadableFile, read_records
from dastur.storage.records import RawDocument

from .support import BOTH, COMPRESSORS, FIRST, SECOND

DOCS = f"<doc><text>{FIRST}</text></doc>\n<doc><text>{SECOND}</text></doc>\n"
CORPUS = f"<corpus>\n{DOCS}</corpus>"
TMX = f"""<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><header srclang="en"/><body>
<tu tuid="7"><prop type="domain">weather</prop><tuv xml:lang="EN-US"><seg>It rained.</seg></tuv>
<tuv xml:lang="fa-IR">
<seg>باران<ph>&lt;br/&gt;</ph><bpt>&lt;b&gt;</bpt>آمد<ept>&lt;/b&gt;</ept>.</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Alone</seg></tuv></tu>
<tu><tuv lang="fa"><seg>{SECOND}</seg></tuv><tuv lang="id"><seg>Dia</seg></tuv></tu></body></tmx>"""


@pytest.mark.parametrize(
    "content",
    [
        CORPUS,
        DOCS,
        CORPUS.encode("utf-16"),
        f'<?xml version="1.0" encoding="windows-1256"?>{CORPUS}'.encode("cp1256"),
        f'\n<?xml version="1.0" encoding="UTF-16"?>\n<!-- <a> -->{CORPUS}',
        CORPUS.upper(),
        CORPUS.replace("<corpus", '<corpus xmlns="urn:a"'),
        CORPUS.replace("<", "<c:").replace("<c:/", "</c:"),
        CORPUS.replace(FIRST, f"\n  <![CDATA[{FIRST}]]>\n"),
        CORPUS.replace(FIRST, "با<!-- a -->ران <b>&#1570;مد</b>."),
        CORPUS.replace("<text>", '<m:text>نه</m:text><text lang="fa">'),
        f'<corpus><doc text="{FIRST}"/><doc text="{SECOND}"/></corpus>',
        '<!DOCTYPE corpus SYSTEM "a.dtd">' + CORPUS.replace("«", "&laquo;"),
        '<!DOCTYPE corpus [<!ENTITY rain "باران">]>' + CORPUS.replace("باران", "&rain;"),
    ],
    ids=range(14),
)
def test_a_corpus_reads_the_same_however_it_is_written(read, content):
    assert read("a.xml", content, text_field="doc.text") == BOTH


def test_a_path_may_name_the_root(read):
    assert read("a.xml", CORPUS, text_field="corpus.doc.text") == BOTH


def test_an_encoding_that_is_not_declared_must_be_named(read):
    with pytest.raises(UnreadableFile, match=r"is not UTF-8 .*--encoding cp1256"):
        read("a.xml", CORPUS.encode("cp1256"), text_field="doc.text")
    assert read("a.xml", CORPUS.encode("cp1256"), text_field="doc.text", encoding="cp1256") == BOTH


def test_each_text_has_the_fields_of_the_elements_around_it(read):
    content = """<c year="1399"><doc id="a"><p id="a1">الف</p><p/><p n="3">ب</p><tag>x</tag>
    <tag>y</tag></doc><doc><p>پ</p><id>b</id><tag>z</tag></doc></c>"""
    keep = ("year", "doc.tag", "doc.p.n")
    records = read("a.xml", content, text_field="doc.p", keep=keep)
    assert {n: (text, id, *meta.values()) for n, (text, id, meta, *_) in records.items()} == {
        0: ("الف", "a1", "1399", '["x", "y"]', None),
        2: ("ب", "a", "1399", '["x", "y"]', "3"),
        3: ("پ", "b", "1399", "z", None),
    }


@pytest.mark.parametrize(
    ("inside", "text"),
    [
        ("<title>الف</title><body>ب</body>", "الف\n\nب"),
        ("\n <p>الف</p>\n <p><b>ب</b><i>ا</i> <b>پ</b></p>\n", "الف\n\nبا پ"),
        ("<name>علی</name>ها الف<br/>ب<img/>پ", "علیها الف\nب پ"),
        ("\n <w>الف</w>\n <w>ب</w><w>پ</w>\n", "الف ب پ"),
    ],
)
def test_a_text_is_all_that_its_element_holds_and_no_words_fuse(read, inside, text):
    assert read("a.xml", f"<a><text>{inside}</text></a>") == {0: RawDocument(text)}


def test_a_section_within_a_section_is_on_the_same_path(read):
    content = f"<body><div><p>{FIRST}</p><div><div><p>{SECOND}</p></div></div></div></body>"
    assert read("a.xml", content, text_field="div.p") == BOTH


def test_a_wrong_path_is_answered_with_those_that_hold_text(read):
    with pytest.raises(UnreadableFile, match=r"hold text: (corpus\.)?doc\.text\b"):
        read("a.xml", CORPUS)
    with pytest.raises(UnreadableFile, match=r"no field 'doc\.date'.*--keep"):
        read("a.xml", CORPUS, text_field="doc.text", keep=("doc.date",))


def test_a_document_with_no_text_element_is_rejected_alone(read):
    records = read("a.xml", f"<a>{DOCS}<doc><body>الف</body></doc></a>", text_field="doc.text")
    assert "no field 'doc.text'" in records.pop(2).reason
    assert records == BOTH


def test_a_translation_memory_gives_its_persian_side(read):
    assert read("a.tmx", TMX, keep=("en", "domain")) == {
        0: RawDocument(FIRST, "7", {"en": "It rained.", "domain": "weather"}),
        2: RawDocument(SECOND, None, {"en": None, "domain": None}),
    }
    assert read("a.tmx", TMX, text_field="en")[1] == RawDocument("Alone")
    assert len(read("a.tmx", TMX, text_field="body.tu.tuv.seg")) == 5


def test_a_file_is_never_read_in_part(read):
    for cut in range(1, len(CORPUS)):
        with pytest.raises(UnreadableFile):
            read("a.xml", CORPUS[:cut], text_field="doc.text")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<a>\n<text>الف & ب</text></a>", r"not well-formed.*line 2"),
        (FIRST, "not with XML"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "{}">]><a><text>&e;</text></a>', "never followed"),
        ('<!DOCTYPE a SYSTEM "{}"><a><text>&secret;</text></a>', "never followed"),
        ('<!DOCTYPE a [<!ENTITY e "a"><!ENTITY f "&e;&e;">]><a>&f;</a>', "never followed"),
        (
            f'<!DOCTYPE a [<!ENTITY e "{"a" * 250}">]><a>{" " * 2**20}{"&e;" * 300_000}</a>',
            "limit of 64 MiB",
        ),
        ("<text>" + "<a>" * 5000 + "</a>" * 5000 + "</text>", "nested too deeply"),
    ],
    ids=range(7),
)
def test_bad_xml_fails_with_its_cause(read, save, content, message):
    other = save("other.txt", '<!ENTITY secret "راز">')
    with pytest.raises(UnreadableFile, match=message):
        read("a.xml", content.replace("{}", other.url))


@pytest.mark.parametrize("filler", ["a" * 1024, f"<p>{'a' * 1024}</p>"], ids=["text", "elements"])
def test_a_record_past_the_limit_fails_its_file(read, filler):
    pieces = [b"<a><text>", *[filler.encode() * 1024] * 70, b"</text></a>"]
    with pytest.raises(UnreadableFile, match="larger than the limit of 64 MiB"):
        read("a.xml.zst", b"".join(map(COMPRESSORS[".zst"], pieces)))


def test_a_long_file_is_not_held_even_for_a_field_at_its_end(save):
    docs = f"<doc><text>{'a' * 5000}</text></doc>" * 6000
    source = save("a.xml", f"<a><old>{docs}</old>{docs}<year>1399</year></a>")
    tracemalloc.start()
    records = read_records(source, ReadOptions(text_field="doc.text", keep=("year",)))
    count = sum(record.meta == {"year": "1399"} for _, record in records)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 6000
    assert peak < len(docs) / 2


TEXTS = st.text("اب😀<&'\"]>", min_size=1)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXTS, st.lists(TEXTS, min_size=1), TEXTS)), st.integers(3, 90))
def test_a_chunk_may_end_anywhere(read, docs, chunk_bytes):
    content = "".join(
        f"<doc id={quoteattr(id)}>{''.join(f'<p>{escape(text)}</p>' for text in texts)}"
        f"<x><y/></x><by><name>{escape(name)}</name></by></doc>"
        for id, texts, name in docs
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dastur.storage.inputs.readers.text.CHUNK_BYTES", chunk_bytes)
        records = read("a.xml", f"<a>{content}</a>", text_field="doc.p", keep=("doc.by.name",))
    assert list(records.values()) == [
        RawDocument(text, id, {"doc.by.name": name}) for id, texts, name in docs for text in texts
    ]
