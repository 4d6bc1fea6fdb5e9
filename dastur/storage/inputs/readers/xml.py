"""XML, where a record is an element that a dotted path names, and TMX, where it is a unit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BufferedReader
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.elements import GAP, Elements, attribute, joined, name_of
from dastur.storage.inputs.readers.fields import (
    DEFAULT_ID_FIELD,
    RECORDS_SAMPLED,
    Fields,
    after,
    spooled,
)
from dastur.storage.inputs.readers.text import (
    CHUNK_BYTES,
    GARBLED,
    TextFile,
    declared_encoding,
)
from dastur.storage.records import BadFile, RawDocument, Record

PERSIAN = ("fa", "fas", "per", "pes", "prs")
# What stands around the text of an element inside another, by the names of HTML, TEI and TMX.
_AROUND = {
    **dict.fromkeys(("a", "b", "i", "u", "em", "strong", "span", "font", "hi"), ""),
    **dict.fromkeys(("p", "div", "li", "head", "l"), "\n\n"),
    **dict.fromkeys(("br", "lb"), "\n"),
    **dict.fromkeys(("w", "pc", "ph"), GAP),
}
# A translation memory keeps the markup of the translated file in these.
_CODES = frozenset({"bpt", "ept", "it", "ph", "ut"})
_PROLOG = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+(?=<\w)", re.S)

# What is left of each wanted path at an element, or None if it leads elsewhere. The text's is
# first, and that of the default id is last.
Rests = tuple[str | None, ...]
# A child, or the value of an attribute.
Member = Element | str
PathValues = dict[str, Any]


def read_xml(file: BufferedReader, options: ReadOptions, fields: Fields) -> Iterator[Record]:
    encoding = declared_encoding(file.peek()) or options.encoding
    elements = Elements(_with_one_root(TextFile(file, encoding)), "</file>")
    rows = _Rows(elements, options, fields)
    for whole_file in elements.children(elements.top):
        for root in elements.children(whole_file):
            if name_of(root) == "tmx" and "." not in options.text_field:
                for unit in elements.named(("tu",), root):
                    [record] = fields.records(_translations(unit))
                    yield record if isinstance(record, RawDocument) else None
            else:
                for row in rows.of(root):
                    yield from fields.records(row)
    fields.confirm_seen()


def _with_one_root(text: TextFile) -> Iterator[str]:
    """Many corpora are a run of documents with no root around them."""
    chunks = _sound_chunks(text)
    first = next(chunks, "")
    if not (prolog := _PROLOG.match(first)) and first.strip():
        raise BadFile(f"starts with {first[:30]!r}, not with XML. Name its format with --format")
    at = prolog.end() if prolog else 0
    return chain([f"{first[:at].lstrip()}<file>{first[at:]}"], chunks)


def _sound_chunks(text: TextFile) -> Iterator[str]:
    line = 1
    for chunk in text.chunks:
        garbled = GARBLED.search(chunk)
        line += chunk.count("\n", 0, garbled.start() if garbled else None)
        if garbled:
            raise BadFile(
                f"is not {text.encoding} in line {line}. Correct the encoding that it declares or, "
                "if it declares none, add --encoding cp1256 for Windows Persian"
            )
        yield chunk


def _translations(unit: Element) -> dict[str, str]:
    """A unit's properties by their types, and its texts by language, as `en-us` and as `en`."""
    row = dict(unit.attrib)
    for child in reversed(unit):
        if name_of(child) != "tuv":
            row[child.get("type") or child.tag] = _text(child)
        elif segments := [_text(each, _CODES) for each in child if name_of(each) == "seg"]:
            code = attribute(child, "lang").lower()
            language = re.split("[-_]", code)[0]
            row[code] = row[language] = row["text" if language in PERSIAN else code] = segments[0]
    return row | {DEFAULT_ID_FIELD: unit.get("tuid", "")}


class _Rows:
    """For each element that the text's path names, the values of all the wanted paths."""

    def __init__(self, elements: Elements, options: ReadOptions, fields: Fields) -> None:
        self._elements, self._fields, self._prefix = elements, fields, ""
        named = dict.fromkeys(filter(None, (options.text_field, options.id_field, *options.keep)))
        self._names = (*named, *{DEFAULT_ID_FIELD} - named.keys())
        self._id = None if DEFAULT_ID_FIELD in named else DEFAULT_ID_FIELD

    def of(self, root: Element) -> Iterator[PathValues]:
        """A path may start with the root's name, or leave it out."""
        if not self._fields.has_seen_all():
            self._sample(root, root.tag, Counter())
        self._prefix = root.tag.removesuffix(name_of(root))
        rests = _onward(root.tag, self._prefix, self._names) or self._names
        pairs = zip(self._names, rests, strict=True)
        return self._under(root, tuple(name if rest is None else rest for name, rest in pairs))

    def _under(self, member: Member, paths: Rests) -> Iterator[PathValues]:
        found: PathValues = {}
        paths = (*paths[:-1], self._id or paths[-1])  # Any element on the way may have the id.
        if not paths[0] or isinstance(member, str):
            self._collect(member, paths, found)
            yield found
            return
        # A wanted field may follow the texts. In a long element, they wait only for a named one.
        rows: Iterable[PathValues] = self._among(member, paths, found)
        if self._elements.ends_within(member, CHUNK_BYTES):
            rows = list(rows)
        elif len({path.split(".")[0] for path in paths[: -1 if self._id else None] if path}) > 1:
            rows = spooled(rows)
        for row in rows:
            yield found | row

    def _among(self, element: Element, paths: Rests, found: PathValues) -> Iterator[PathValues]:
        is_lacking = bool(len(element) or element.attrib)
        for member, onward in self._members(element, paths):
            if onward[0] is None:
                self._collect(member, onward, found)
            else:
                is_lacking = False
                yield from self._under(member, onward)
        if is_lacking:
            yield {}

    def _collect(self, member: Member, paths: Rests, found: PathValues) -> None:
        """Note the values at the ends of the paths. Several of one path make a list."""
        member = member if isinstance(member, str) else self._elements.whole(member)
        for name, path in zip(self._names, paths, strict=True):
            if path == "":
                text = member if isinstance(member, str) else _text(member)
                if (before := found.get(name)) is not None and name == self._id:
                    found[name] = ""  # Of several, none is the element's own.
                elif isinstance(before, list):
                    before.append(text)
                else:
                    found[name] = text if before is None else [before, text]
        if not isinstance(member, str) and (len(member) or member.attrib):
            for inner, onward in self._members(member, paths):
                self._collect(inner, onward, found)

    def _members(self, element: Element, paths: Rests) -> Iterator[tuple[Member, Rests]]:
        for name, value in element.items():
            if onward := _onward(name, self._prefix, paths):
                yield value, onward
        for child in self._elements.children(element):
            if onward := _onward(child.tag, self._prefix, paths):
                yield child, onward
            elif paths[0] and child.tag == element.tag:  # A section within a section.
                yield child, paths

    def _sample(self, element: Element, path: str, visits: Counter[str]) -> None:
        visits[path] += 1
        if visits[path] <= 3:
            self._fields.sample({path: (element.text or "").strip()})
            self._fields.sample(element.attrib, path)
            for child in element[:RECORDS_SAMPLED]:
                self._sample(child, f"{path}.{child.tag}", visits)


@lru_cache(4096)
def _onward(tag: str, prefix: str, paths: Rests) -> Rests | None:
    """The paths past an element or attribute. They may leave out `xml:` and the root's prefix."""
    names = (tag, tag.removeprefix(prefix).removeprefix("xml:"))
    onward = tuple(
        next((rest for name in names if (rest := after(name, path)) is not None), None)
        if path
        else None
        for path in paths
    )
    return onward if onward.count(None) < len(onward) else None


def _text(element: Element, left_out: frozenset[str] = frozenset()) -> str:
    if not len(element):
        return (element.text or "").strip()
    pieces: list[str] = []
    _gather(element, left_out, pieces)
    return re.sub(r"\n\s*\n\s*", "\n\n", joined(pieces)).strip()


def _gather(element: Element, left_out: frozenset[str], pieces: list[str]) -> None:
    """An element amid text is part of its sentence. Among elements only, it is a paragraph."""
    texts = [element.text or "", *(child.tail or "" for child in element)]
    is_mixed = not len(element) or bool("".join(texts).strip()) or bool(left_out)
    first, *tails = texts if is_mixed else [text and GAP for text in texts]
    pieces.append(first)
    for child, tail in zip(element, tails, strict=True):
        unknown = "\n\n" if not is_mixed else "" if len(child) or child.text else GAP
        pieces.append(around := _AROUND.get(name := name_of(child).lower(), unknown))
        if name not in left_out:
            _gather(child, left_out, pieces)
        pieces += [around if len(child) or child.text else "", tail]
