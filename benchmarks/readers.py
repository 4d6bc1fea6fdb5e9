"""Time each reader on a file of a usual size, and on one of ten times that."""

import csv
import gzip
import json
import re
import shutil
import time
import zipfile
from collections.abc import Callable, Iterable
from functools import cache
from html import escape
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from common import Rows, apart, documents, peak_megabytes

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import read_records
from dastur.storage.inputs.sources import list_sources

MENU = "".join(f'<li class="item"><a href="/c/{n}">بخش {n}</a></li>' for n in range(150))
SHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


class Kind(NamedTuple):
    """A kind of file: how to write one, the words in a usual one, and the words in a record."""

    write: Callable[[Path, list[str]], None]
    usual_words: int
    record_words: int
    text_field: str = "text"


def save(path: Path, pieces: Iterable[str]) -> None:
    with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as file:
        file.writelines(pieces)


def dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def write_text(path: Path, texts: list[str]) -> None:
    save(path, (f"{text}\n" for text in texts))


def write_json_lines(path: Path, texts: list[str]) -> None:
    rows = ({"id": n, "translation": {"en": "-", "fa": text}} for n, text in enumerate(texts))
    save(path, (f"{dumps(row)}\n" for row in rows))


def write_telegram(path: Path, texts: list[str]) -> None:
    common = {"type": "message", "date": "2024-03-20T10:00:00", "from": "علی", "from_id": "user1"}
    messages = [
        {"id": n, **common, "text": text, "text_entities": [{"type": "plain", "text": text}]}
        for n, text in enumerate(texts)
    ]
    save(path, [dumps({"name": "گروه", "id": 1, "messages": messages})])


def write_xml(path: Path, texts: list[str]) -> None:
    doc = "<DOC>\n<DOCID>{}</DOCID>\n<DATE>2024-03-20</DATE>\n<TEXT>{}</TEXT>\n</DOC>\n"
    save(path, ["<CORPUS>", *map(doc.format, range(len(texts)), map(escape, texts)), "</CORPUS>"])


def write_memory(path: Path, texts: list[str]) -> None:
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="fa"><seg>{}</seg></tuv></tu>'
    units = (unit.format("word " * 20, escape(text)) for text in texts)
    save(path, ["<tmx><body>", *units, "</body></tmx>"])


def write_csv(path: Path, texts: list[str]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


def write_columns(path: Path, texts: list[str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table({"id": range(len(texts)), "text": texts})
    if path.suffix == ".parquet":
        pq.write_table(table, path)
    else:
        with pa.ipc.new_stream(path, table.schema) as stream:
            stream.write_table(table, 1000)


def write_subtitles(path: Path, texts: list[str]) -> None:
    timing = "00:00:01,000 --> 00:00:02,000"
    save(path, (f"{n}\n{timing}\n<i>{text}</i>\n\n" for n, text in enumerate(texts, 1)))


def page(texts: Iterable[str]) -> str:
    article = "".join(f"<p>{escape(text)}</p>" for text in texts)
    head = f"<head><title>خبر</title><script>{'var a = 1;' * 2000}</script></head>"
    return f"<html>{head}<body><nav><ul>{MENU}</ul></nav><article>{article}</article></body></html>"


def write_page(path: Path, texts: list[str]) -> None:
    save(path, [page(texts)])


def write_crawl(path: Path, texts: list[str]) -> None:
    def record(text: str) -> str:
        kind, media = "conversion", "text/plain"
        if ".wet" not in path.suffixes:
            kind, media = "response", "application/http; msgtype=response"
            text = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{page([text])}"
        return (
            f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: https://example.org/\r\n"
            f"Content-Type: {media}\r\nContent-Length: {len(text.encode())}\r\n\r\n{text}\r\n\r\n"
        )

    save(path, map(record, texts))


def write_zip(path: Path, members: dict[str, str | bytes]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def write_word(path: Path, texts: list[str]) -> None:
    """Word cuts a paragraph into runs of a few words, each with its own formatting."""
    run = '<r><rPr><rFonts hint="cs"/><rtl/><lang bidi="fa-IR"/></rPr><t>{} </t></r>'
    runs = (
        "".join(run.format(" ".join(words[at : at + 8])) for at in range(0, len(words), 8))
        for words in (escape(text).split() for text in texts)
    )
    body = "".join(f"<p><pPr><bidi/></pPr>{each}</p>" for each in runs)
    write_zip(path, {"word/document.xml": f'<document xmlns="{WORD}">{body}</document>'})


def write_excel(path: Path, texts: list[str]) -> None:
    """With a table of shared strings, as Excel writes it and openpyxl does not."""
    from openpyxl import Workbook

    Workbook().save(blank := BytesIO())
    with zipfile.ZipFile(blank) as archive:
        members: dict[str, str | bytes] = {name: archive.read(name) for name in archive.namelist()}
    rows = "".join(
        f'<row r="{n}"><c r="A{n}"><v>{n}</v></c><c r="B{n}" t="s"><v>{n - 1}</v></c></row>'
        for n in range(1, len(texts) + 2)
    )
    sheet = f'<dimension ref="A1:B{len(texts) + 1}"/><sheetData>{rows}</sheetData>'
    strings = "".join(f"<si><t>{escape(text)}</t></si>" for text in ["text", *texts])
    members["xl/worksheets/sheet1.xml"] = f'<worksheet xmlns="{SHEET}">{sheet}</worksheet>'
    members["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET}">{strings}</sst>'
    write_zip(path, members)


KINDS = {
    "lines.txt.gz": Kind(write_text, 500_000, 20),
    "opus.jsonl": Kind(write_json_lines, 500_000, 20, "translation.fa"),
    "telegram.json": Kind(write_telegram, 500_000, 20, "messages.text"),
    "corpus.xml": Kind(write_xml, 500_000, 20, "DOC.TEXT"),
    "memory.tmx": Kind(write_memory, 500_000, 20),
    "table.csv": Kind(write_csv, 500_000, 20),
    "table.xlsx": Kind(write_excel, 200_000, 20),
    "table.parquet": Kind(write_columns, 500_000, 20),
    "table.arrow": Kind(write_columns, 500_000, 20),
    "book.docx": Kind(write_word, 100_000, 60),
    "page.html": Kind(write_page, 2_000, 60),
    "crawl.warc.gz": Kind(write_crawl, 200_000, 500),
    "crawl.warc.wet.gz": Kind(write_crawl, 500_000, 500),
    "film.srt": Kind(write_subtitles, 10_000, 7),
}


@cache
def news_words(data: Path) -> list[str]:
    """Without control characters, which XML cannot hold."""
    return re.sub("[\0-\x1f]", " ", " ".join(documents(data / "raw/news-web.jsonl.gz"))).split()


def records(data: Path, words: int, record_words: int) -> list[str]:
    """News, cut into records of one length."""
    news = news_words(data)
    starts = (at % (len(news) - record_words) for at in range(0, words, record_words))
    return [" ".join(news[start : start + record_words]) for start in starts]


def read(path: Path, text_field: str) -> tuple[int, float, float]:
    """The words, the CPU seconds and the peak memory."""
    [source] = list_sources([str(path)]).sources.values()
    started = time.process_time()
    found = read_records(source, ReadOptions(text_field=text_field))
    words = sum(record.text.count(" ") + 1 for _, record in found if record)
    return words, time.process_time() - started, peak_megabytes()


def row(name: str, folder: Path) -> dict[str, float]:
    """The usual file comes first, and pays for the reader's imports."""
    field = KINDS[name].text_field
    *_, usual_peak = read(folder / f"usual-{name}", field)
    words, seconds, peak = read(folder / f"large-{name}", field)
    return {
        "Words": words,
        "Million a CPU-second": words / seconds / 1e6,
        "MB, a tenth": usual_peak,
        "MB, all": peak,
    }


def table(data: Path, work: Path) -> Rows:
    (folder := work / "files").mkdir(exist_ok=True)
    for name, kind in KINDS.items():
        texts = records(data, 10 * kind.usual_words, kind.record_words)
        kind.write(folder / f"large-{name}", texts)
        kind.write(folder / f"usual-{name}", texts[: len(texts) // 10])
    rows = {f"`{name}`": apart(row, name, folder) for name in KINDS}
    shutil.rmtree(folder)
    return rows
