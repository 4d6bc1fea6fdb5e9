import io
import zipfile
from datetime import datetime

import openpyxl
import pytest

from dastur.storage.inputs.readers import (
    UnreadableFile,
)
from dastur.storage.records import RawDocument

from .support import BOTH, FIRST, SECOND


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
    assert read("a.docx", content) == {number: RawDocument(text) for number, text in texts.items()}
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
        0: RawDocument(FIRST, "7", {"day": "2024-03-20"}),
        3: RawDocument("الف\r\nب", "1.0", {"day": ""}),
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


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ('<footnoteReference id="1"/>', "الف ب"),
        ('<footnoteReference id="1"/><t>، </t>', "الف، ب"),
        ("<drawing><inline/></drawing>", "الف ب"),
        ("<drawing><anchor><posOffset>9</posOffset></anchor></drawing>", "الفب"),
        ('<sym char="200C"/>', "الف\u200cب"),
        ("<oMath><r><t>x</t></r></oMath>", "الف x ب"),
        ("<lastRenderedPageBreak/>", "الفب"),
    ],
)
def test_what_stands_between_two_words_keeps_them_apart(read, between, expected):
    content = word(document=f"<p><r><t>الف</t></r><r>{between}</r><r><t>ب</t></r></p>")
    assert read("a.docx", content) == {0: RawDocument(expected)}


def with_part(content, name, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {each: archive.read(each).decode() for each in archive.namelist()}
    members[name] = change(members[name])
    return zipped({name: xml for name, xml in members.items() if xml})


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        (datetime(2024, 3, 20, 10, 30), "2024-03-20T10:30:00"),
        (datetime(2024, 3, 20, 10, 30).time(), "10:30:00"),
        (0.1, "0.1"),
        (True, "TRUE"),
        ("_xD83D__xDE0A__x005F_x200C_", "😊_x200C_"),
    ],
)
def test_a_cell_is_kept_as_it_is_meant(read, value, kept):
    [record] = read("a.xlsx", excel([["text", "at"], [FIRST, value]]), keep=("at",)).values()
    assert record.meta == {"at": kept}


def test_a_workbook_may_count_its_days_from_1904(read):
    content = excel([["text", "at"], [FIRST, datetime(2020, 3, 19)]])
    old = with_part(
        content,
        "xl/workbook.xml",
        lambda xml: xml.replace("<workbookPr", '<workbookPr date1904="1"', 1),
    )
    assert read("a.xlsx", old, keep=("at",))[0].meta == {"at": "2024-03-20"}


def test_a_sheet_that_is_missing_is_never_passed_over(read):
    content = excel([["text"], [FIRST]], [["text"], [SECOND]])
    with pytest.raises(UnreadableFile, match="has lost its sheet"):
        read("a.xlsx", with_part(content, "xl/worksheets/sheet2.xml", lambda _: ""))
