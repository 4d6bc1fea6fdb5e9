"""Web pages, alone or in a crawl's WARC and WET files. A record is a page's main text."""

import re
from collections.abc import Iterator
from email.message import Message
from functools import lru_cache, partial
from itertools import accumulate
from typing import IO, Any

import webencodings
from fastwarc.warc import ArchiveIterator, WarcRecord
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.inputs.readers.text import declared_encoding
from dastur.storage.records import SAMPLE_CHARS, BadFile, Record, Reject

# A parsed page takes about twenty times its size, and time grows with the square of its depth.
MAX_PAGE_BYTES = 16 << 20
MAX_PAGE_DEPTH = 1000
# Judging what is clutter takes time by a page's characters times its depth.
MAX_JUDGED_DEPTH, MAX_JUDGED_WORK = 100, 200_000_000
MAX_DAMAGED_SHARE = 0.05
TOO_LARGE = f"a page larger than the limit of {MAX_PAGE_BYTES >> 20} MiB"
HTML_TYPES = ("text/html", "application/xhtml+xml")

_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.I)
_BOX = re.compile(r"<(/?)(?:div|section|article|main|blockquote|center|table|[uod]l)[\s>]", re.I)
_FRAME = ["title", "nav", "header", "footer", "aside"]
_CHUNK_SIZE = re.compile(rb"\r\n\r\n[0-9a-fA-F]+ *(?:;.*)?\r\n")
_PACKED = re.compile(rb"[\0-\x08\x0e-\x1f]")
# Crawlers keep logs and second copies of pages under addresses such as urn:text: and metadata:.
_NO_PAGE = re.compile(r"(?!https?:|ftp:|file:)[a-z-]+:|.*/robots\.txt$", re.I)
_BODY = re.compile(r"<body(?:\s[^<>]*)?>", re.I)


class _Unreadable(Exception):
    """Why a page is rejected."""


def read_html(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Record]:
    content = file.read(MAX_PAGE_BYTES + 1)
    try:
        text, title = _page(content, None, options.encoding)
    except _Unreadable as fault:
        raise BadFile(f"is {fault}") from None
    yield fields.plain(text, title=title)


def read_warc(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Record]:
    """Every WARC record has a number. Requests, redirects and images are blank."""
    records = ArchiveIterator(file, parse_http=False, stream_detect=False)
    try:
        yield from (_warc_record(record, options, fields) for record in records)
    except OSError as error:
        if "WARC" not in str(error):
            raise
        raise BadFile(f"is damaged, or is no WARC file ({error})") from None


def _warc_record(record: WarcRecord, options: ReadOptions, fields: Fields) -> Record:
    headers, size = record.headers, record.content_length
    content = record.reader.read(min(size, MAX_PAGE_BYTES + 1))
    if not headers.get("Content-Length") or len(content) + record.consume() < size:
        raise EOFError
    url = (headers.get("WARC-Target-URI") or "").strip("<>")
    if headers.get("WARC-Type") not in ("response", "resource", "conversion") or _NO_PAGE.match(
        url
    ):
        return None
    declared = headers.get("Content-Type")
    try:
        if record.is_http:
            content, declared = _http_body(record, content)
        kind, charset = _media_type(declared or _undeclared_type(record, content))
        if kind in HTML_TYPES:
            text, title = _page(content, charset, options.encoding)
        elif kind == "text/plain":
            text, title = _checked(*_decode(content, charset, options.encoding)), None
        else:
            return None
    except _Unreadable as fault:
        return Reject(str(fault), content[:SAMPLE_CHARS] if size > MAX_PAGE_BYTES else content)
    date, language = headers.get("WARC-Date"), headers.get("WARC-Identified-Content-Language")
    return fields.plain(text, url or None, url=url, title=title, date=date, language=language)


def _http_body(record: WarcRecord, content: bytes) -> tuple[bytes, str | None]:
    """An answer's body and its Content-Type. One that failed, or is of no use to us, is empty."""
    record.set_bytes_content(content)
    # Many crawlers unpack an answer or join its chunks, and leave the headers that announce them.
    start = content.find(b"\r\n\r\n")
    is_chunked = _CHUNK_SIZE.match(content, start)
    is_packed = _PACKED.search(content, start, start + 256)
    decode: Any = ("none", "content", "transfer", "all")[bool(is_packed) + 2 * bool(is_chunked)]
    try:
        record.parse_http(auto_decode=decode, quirks_mode=True)
        declared = record.http_headers.get("Content-Type")
        is_text = not declared or _media_type(declared)[0] in (*HTML_TYPES, "text/plain")
        if record.http_headers.status_code != 200 or not is_text:
            return b"", None
        if declared and len(content) > MAX_PAGE_BYTES:
            raise _Unreadable(TOO_LARGE)
        return record.reader.read(MAX_PAGE_BYTES + 1), declared
    except OSError as error:
        raise _Unreadable(f"not a well-formed HTTP answer: {error}") from None


def _undeclared_type(record: WarcRecord, content: bytes) -> str:
    if _MARKUP.match(content):
        return "text/html"
    return "text/plain" if record.headers.get("WARC-Type") == "conversion" else ""


@lru_cache(1024)
def _media_type(header: str) -> tuple[str, str | None]:
    """The type and the charset that a Content-Type names."""
    parsed = Message()
    parsed["Content-Type"] = header
    charset = parsed.get_content_charset("")
    return re.split("[;,]", header)[0].strip().lower(), webencodings.lookup(charset) and charset


def _page(content: bytes, charset: str | None, default: str) -> tuple[str, str | None]:
    """A page's main text and its title."""
    html, encoding = _decode(content, charset or declared_encoding(content), default)
    depth = max(accumulate(-1 if closing else 1 for closing in _BOX.findall(html)), default=0)
    if depth > MAX_PAGE_DEPTH:
        raise _Unreadable(f"a page nested deeper than the limit of {MAX_PAGE_DEPTH:,} elements")
    is_judged = depth <= MAX_JUDGED_DEPTH and depth * len(html) <= MAX_JUDGED_WORK
    if not is_judged:  # Each line would be indented by the depth of its list.
        html = re.sub(r"(?i)<(/?)[uod]l\b", r"<\1div", html)
    # Resiliparse takes any list near the top of the tree for a menu, so the body is moved down.
    start = body.end() if (body := _BODY.search(html)) else 0
    tree = HTMLTree.parse(f"{html[:start]}{'<div>' * 4}{html[start:]}")
    extract = partial(extract_plain_text, tree, list_bullets=False, alt_texts=False)
    text = extract(main_content=True, skip_elements=["title"]) if is_judged else ""
    # A class such as "share" can make the article pass for clutter, and most of the prose is lost.
    if 2 * len(text) <= len(extract(skip_elements=[*_FRAME, "a"], preserve_formatting=False)):
        text = max(text, extract(skip_elements=_FRAME), key=len)
    return _checked(text, encoding), (tree.title or "").strip() or None


def _decode(content: bytes, charset: str | None, default: str) -> tuple[str, str]:
    """The text and its encoding. As in a browser, a byte that does not decode becomes U+FFFD."""
    if len(content) > MAX_PAGE_BYTES:
        raise _Unreadable(TOO_LARGE)
    text, encoding = webencodings.decode(content, charset or default)
    if text.count("\0") > len(text) * MAX_DAMAGED_SHARE:
        raise _Unreadable("not text. For UTF-16 with no mark, add --encoding utf-16le")
    return text, encoding.name


def _checked(text: str, encoding: str) -> str:
    """Sites and crawlers cut text in the middle of a letter, but more damage has another cause."""
    if text.count("\ufffd") > max(len(text) * MAX_DAMAGED_SHARE, 1):
        raise _Unreadable(
            f"not {encoding.upper()} text. For Windows Persian, add --encoding cp1256"
        )
    return text.strip()
