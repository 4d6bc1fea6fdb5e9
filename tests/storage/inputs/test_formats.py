"""Subtitles, web pages, crawls, and Word and Excel files."""

import gzip
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest

from dastur.storage.inputs.readers import UnreadableFile
from dastur.storage.records import Document

FIRST, SECOND = "باران آمد.", "او گفت: «بمان»، و رفت."
BOTH = {0: Document(FIRST), 1: Document(SECOND)}
TIMING = "00:00:01,000 --> 00:00:02,000"
SRT = f"1\n{TIMING}\n{FIRST}\n\n2\n{TIMING}\n{SECOND}\n"


@pytest.mark.parametrize(
    "content",
    [
        SRT.replace("\n", "\r\n").encode("utf-16"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("1\n", "").replace("2\n", ""),
        SRT.replace("\n2\n", "\n\ufeff\u202b۲\u202c \n").replace(",", "."),
        SRT.replace(TIMING, "0:0:1,5 -> 0:0:2 X1:40 X2:600"),
        SRT.replace(FIRST, '{\\an8}<font color="#ff0">\u202bباران\u202c\n<i>آمد.</i></font>'),
        f"WEBVTT - film\nKind: captions\n\nSTYLE\n::cue {{ color: red }}\n\nintro\n"
        f"00:01.000 --> 00:02.000 align:start\n<v Ali>باران<00:01.500><c> آمد.</c>\n\n"
        f"NOTE checked\nby Sara\n\nend\n{TIMING}\nاو گفت: &laquo;بمان&#187;، و رفت.\n\nNOTE end",
    ],
    ids=range(8),
)
def test_a_cue_is_its_spoken_text(read, content):
    assert read("a.srt", content) == BOTH


def test_a_cue_keeps_its_speakers_apart_and_offers_its_times(read):
    content = f"1\n{TIMING}\n- چند؟\n- 2 < 3\n\n2\n{TIMING}\n\n3\n{TIMING}\n1399\n\n4\n{TIMING}\n"
    meta = {"start": "00:00:01,000"}
    assert read("a.srt", content, keep=("start",)) == {
        0: Document("- چند؟\n- 2 < 3", None, meta),
        2: Document("1399", None, meta),
    }


@pytest.mark.parametrize(
    "timing", ["00:00:0x,000 --> ", "00.00.05,000 --> 00.00.06,000", "0:05,000 —> 0:06,000"]
)
def test_a_cue_whose_timing_is_broken_does_not_join_another(read, timing):
    records = read("a.srt", f"{SRT}\n3\n{timing}\n{FIRST}\n")
    assert records == BOTH | {2: Document(FIRST)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SRT.encode("cp1256"), "--encoding cp1256"),
        (SRT.encode("utf-16le"), "--encoding utf-16le"),
        (FIRST, "not with a cue"),
        (SRT + "الف\n" * 20_000, "a cue of over"),
    ],
    ids=range(4),
)
def test_a_file_that_is_no_subtitles_as_read_fails(read, content, message):
    with pytest.raises(UnreadableFile, match=message):
        read("a.srt", content)


def page(head=""):
    return f"""<!DOCTYPE html><html><head>{head}<title>خبر</title><script>var a;</script></head>
    <body class="post"><nav><a href="/">خانه</a></nav><ul><li><a href="/a">ورزش</a></li></ul>
    <article><p>باران\n <b>آمد</b>.</p><ul><li>او گفت: &laquo;بمان&#187;، و رفت.</li></ul></article>
    <footer>تماس با ما</footer></body></html>"""


def lines(record):
    return [line.strip() for line in record.text.splitlines() if line]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (page().encode(), "utf-8"),
        (page().encode("utf-16"), "utf-8"),
        (page().encode("cp1256"), "cp1256"),
        (f'<?xml version="1.0" encoding="windows-1256"?>{page()}'.encode("cp1256"), "utf-8"),
        (page('<meta charset="windows-1256">').encode("cp1256"), "utf-8"),
        (page('<meta content="text/html; charset=windows-1256">').encode(), "utf-8"),
    ],
    ids=range(6),
)
def test_a_page_is_its_main_text(read, content, encoding):
    [record] = read("a.html", content, encoding=encoding, keep=("title",)).values()
    assert (lines(record), record.meta) == ([FIRST, SECOND], {"title": "خبر"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (page().encode("cp1256"), "--encoding cp1256"),
        (page().encode("utf-16le"), "--encoding"),
        (b"<div>a" * 50_000, "nested deeper"),
        (b"a " * (9 << 20), "limit of 16 MiB"),
    ],
    ids=range(4),
)
def test_a_page_that_cannot_be_read_fails(read, content, message):
    with pytest.raises(UnreadableFile, match=message):
        read("a.html", content)


def test_a_page_that_looks_like_clutter_throughout_is_not_lost(read):
    content = f'<body><nav>خانه</nav><div class="post share"><p>{FIRST}</p></div></body>'
    assert read("a.html", content) == {0: Document(FIRST)}


def warc(kind, content, media="application/http; msgtype=response"):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: https://example.org/{kind}\r\n"
    head += f"WARC-Date: 2024-03-20T00:00:00Z\r\nContent-Type: {media}\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content + b"\r\n\r\n"


def response(body, *headers, status=200, media="text/html"):
    head = "\r\n".join([f"HTTP/1.1 {status} OK", f"Content-Type: {media}", *headers, "", ""])
    return warc("response", head.encode() + body)


def test_a_crawl_gives_its_pages_and_rejects_the_bad_ones_alone(read):
    packed = gzip.compress(page().encode())
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    crawl = [
        warc("warcinfo", b"software: a", "application/warc-fields"),
        warc("request", b"GET / HTTP/1.1\r\n\r\n", "application/http; msgtype=request"),
        response(page().encode("cp1256"), media="text/html; charset=Windows-1256"),
        response(page().encode(), status=404),
        response(b"\x89PNG", media="image/png"),
        response(b"no gzip at all", "Content-Encoding: gzip"),
        response(gzip.compress(b"a" * (20 << 20), 1), "Content-Encoding: gzip"),
        response(chunked, "Content-Encoding: gzip", "Transfer-Encoding: chunked"),
        response(page().encode(), "Transfer-Encoding: chunked"),  # Crawlers often undo it.
    ]
    records = read("a.warc.gz", b"".join(map(gzip.compress, crawl)))
    assert "not a well-formed HTTP answer" in records.pop(5).reason
    assert "limit of 16 MiB" in records.pop(6).reason
    assert {n: (record.doc_id, lines(record)) for n, record in records.items()} == dict.fromkeys(
        (2, 7, 8), ("https://example.org/response", [FIRST, SECOND])
    )


@pytest.mark.parametrize(
    "record",
    [
        warc("conversion", f"{FIRST}\n{SECOND}".encode(), "text/plain;charset=utf-8"),
        warc("conversion", f"{FIRST}\n{SECOND}".encode(), ""),
        warc("resource", page().encode("cp1256"), 'Text/HTML ;Charset="windows-1256"'),
        warc("response", b"HTTP/1.1 200 OK\r\nServer: a\r\n\r\n" + page().encode()),
    ],
    ids=range(4),
)
def test_a_page_is_read_however_its_type_is_written(read, record):
    image = warc("response", b"HTTP/1.1 200 OK\r\nServer: a\r\n\r\n\x89PNG")
    records = read("a.warc", record + image)
    assert {number: lines(each) for number, each in records.items()} == {0: [FIRST, SECOND]}


def test_a_wet_file_gives_its_text_and_is_never_read_in_part(read):
    record = warc("conversion", f"{FIRST}\n{SECOND}".encode(), "text/plain")
    meta = {"date": "2024-03-20T00:00:00Z"}
    assert read("a.warc.wet", record, keep=("date",)) == {
        0: Document(f"{FIRST}\n{SECOND}", "https://example.org/conversion", meta)
    }
    for cut in range(1, len(record) - len("\r\n\r\n")):
        with pytest.raises(UnreadableFile, match=r"cut short|damaged"):
            read("a.warc.wet", record + record[:cut])


def zipped(members):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def word(**parts):
    spaces = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="mc"'
    return zipped({f"word/{name}.xml": f"<a {spaces}>{xml}</a>" for name, xml in parts.items()})


def test_a_word_file_is_its_paragraphs_as_they_now_read(read):
    box = "<txbxContent><p><r><t>قاب</t></r></p></txbxContent>"
    content = word(
        footnotes="<footnote><p><r><t>پانویس</t></r></p></footnote>",
        header1="<p><r><t>سربرگ</t></r></p>",
        document=f"""<p><pPr><tabs><tab/></tabs></pPr><r><t>با</t></r><hyperlink><r><t>ران </t></r>
        </hyperlink><del><r><delText>رفت</delText><br/></r></del><ins><r><t>آمد.</t></r></ins>
        <r><instrText>PAGE</instrText></r></p><p/>
        <tbl><tr><tc><p><r><t>می</t><softHyphen/><t>رود</t><tab/><t>ب</t></r></p></tc></tr></tbl>
        <p><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></p>""",
    )
    texts = {0: FIRST, 2: "می\xadرود\tب", 3: "قاب", 5: "پانویس"}
    assert read("a.docx", content) == {number: Document(text) for number, text in texts.items()}
    [whole] = read("a.docx", content, documents="file").values()
    assert [part for part in whole.text.split("\n\n") if part] == list(texts.values())


def excel(*sheets):
    book, sink = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(sink)
    return sink.getvalue()


def test_a_workbook_is_the_rows_of_every_sheet_that_has_the_column(read):
    header, day = [None, "ID", "Text", "day"], datetime(2024, 3, 20)
    content = excel(
        [["راهنما"], ["الف"]],
        [["گزارش"], [], header, [None, 7.0, FIRST, day, "یادداشت"], [], [None, 8, None]],
        [],
        [header, [None, "1.0", "الف_x000D_\nب"]],
    )
    assert read("a.xlsx", content, keep=("day",)) == {
        0: Document(FIRST, "7", {"day": "2024-03-20"}),
        3: Document("الف\r\nب", "1.0", {"day": ""}),
    }
    with pytest.raises(UnreadableFile, match="no field 'body'"):
        read("a.xlsx", content, text_field="body")


def test_a_workbook_with_shared_strings_a_wrong_size_and_no_header(read):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    with zipfile.ZipFile(io.BytesIO(excel([]))) as blank:
        members = {name: blank.read(name) for name in blank.namelist()}
    rows = "".join(
        f'<row r="{n + 1}"><c r="B{n + 1}" t="s"><v>{1 - n}</v></c></row>' for n in (0, 1)
    )
    members["xl/worksheets/sheet1.xml"] = (
        f'<worksheet xmlns="{main}"><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>'
    )
    members["xl/sharedStrings.xml"] = (
        f'<sst xmlns="{main}"><si><t>{SECOND}</t></si>'
        "<si><r><rPr><b/></rPr><t>باران</t></r><r><t> آمد.</t></r></si></sst>"
    )
    assert read("a.xlsx", zipped(members), text_field="2") == BOTH


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_office_file_that_is_cut_or_unpacks_huge_fails(read, name):
    with pytest.raises(UnreadableFile, match="cut short, locked"):
        read(name, word(document="<p/>")[:-30])
    with pytest.raises(UnreadableFile, match="unpacks to more than the limit"):
        read(name, word(document="<p/>" * (9 << 20)))
