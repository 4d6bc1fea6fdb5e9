"""Word files, where a record is a paragraph."""

import re
from collections.abc import Iterable, Iterator
from typing import IO
from xml.etree.ElementTree import Element

from dastur.storage.inputs.compression import open_zip
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.decoding import Oversized, raw
from dastur.storage.inputs.readers.elements import GAP, attribute, elements_named, joined, name_of
from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.inputs.readers.text import join_lines
from dastur.storage.records import TOO_LARGE, BadFile, Record, Reject

_PARTS = [
    re.compile(rf"word/{name}\d*\.xml", re.I) for name in ("document", "footnotes", "endnotes")
]
_STANDS_FOR = {
    **dict.fromkeys(("tab", "ptab"), "\t"),
    **dict.fromkeys(("br", "cr"), "\n"),
    # Persian typists use Word's optional hyphen as a half-space, and the normaliser reads it so.
    "softHyphen": "\xad",
    "noBreakHyphen": "-",
}
_APART = frozenset({"footnoteReference", "endnoteReference", "inline", "pict", "object", "oMath"})
# Formatting, tracked deletions, and readings above Japanese.
_NOT_TEXT = frozenset({"pPr", "rPr", "del", "moveFrom", "rt", "rPh"})


def read_word(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Record]:
    texts = _paragraphs(file)
    if options.documents != "file":
        yield from map(fields.plain, texts)
    elif isinstance(whole := join_lines(f"{text}\n\n" for text in texts), Oversized):
        yield Reject(TOO_LARGE, raw(whole))
    else:
        yield fields.plain(whole.rstrip())


def rich_text(element: Element, paragraphs: list[str]) -> str:
    """The text of Word's and Excel's runs. Paragraphs among them go to `paragraphs` instead."""
    pieces: list[str] = []
    _gather(element, pieces, paragraphs)
    return joined(pieces)


def _paragraphs(file: IO[bytes]) -> Iterator[str]:
    """Those of the body and its tables, and then those of the notes."""
    with open_zip(file) as archive:
        parts = [name for part in _PARTS for name in archive.namelist() if part.fullmatch(name)]
        if not parts:
            raise BadFile("holds no Word document")
        for name in parts:
            for element in elements_named(archive.open(name), "p", "AlternateContent", "altChunk"):
                paragraphs: list[str] = []
                _gather([element], [], paragraphs)
                yield from paragraphs


def _gather(children: Iterable[Element], pieces: list[str], paragraphs: list[str]) -> None:
    is_chosen = False
    for child in children:
        if (name := name_of(child)) == "t":
            pieces.append(child.text or "")
        elif name in _NOT_TEXT:
            continue
        elif name == "p":  # One inside another, as in a text box, comes first.
            paragraphs.append(rich_text(child, paragraphs))
        elif name == "sym":  # A font of symbols draws codes that are no characters.
            symbol = chr(int(attribute(child, "char") or "0", 16))
            pieces.append(GAP if "\uf000" <= symbol <= "\uf0ff" else symbol)
        elif name in ("Choice", "Fallback"):  # The same thing for a newer Word and for an older.
            if not is_chosen and (is_chosen := any(map(str.strip, child.itertext()))):
                _gather(child, pieces, paragraphs)
        elif name == "altChunk":
            raise BadFile("holds text that Word has yet to import. Open it in Word and save it")
        else:
            pieces.append(_STANDS_FOR.get(name, gap := GAP * (name in _APART)))
            _gather(child, pieces, paragraphs)
            pieces.append(gap)
