"""Parses XML of any size as a tree that holds only the part that is being read."""

import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from dastur.storage.records import MAX_RECORD_BYTES, TOO_LARGE, BadFile

MAX_DEPTH = 1000
# Stands for something that is no text, such as a picture. XML cannot hold this character.
GAP = "\0"
_GAP_IN_A_WORD = re.compile(r"(?<=[^\s\0])\0+(?=\w)")


class Elements:
    """The elements under `top`, which may still be unfinished when they are given out."""

    def __init__(self, chunks: Iterable[str | bytes], ending: str = "") -> None:
        builder, self._parser = TreeBuilder(), expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = builder.start
        self._parser.EndElementHandler = builder.end
        self._parser.CharacterDataHandler = builder.data
        self._parser.EntityDeclHandler = self._declare
        # We read no DTD, and most only name characters as HTML does.
        self._parser.SkippedEntityHandler = lambda name, _: builder.data(_character(name))
        self._parser.ExternalEntityRefHandler = lambda _, __, url, ___: _refuse(f"to {url!r}")
        self._chunks, self._ending = iter(chunks), ending
        self._size = self._size_at_last_tag = self._longest_entity = 0
        self.top = self._last = builder.start("", {})
        self._unfinished = {self.top}

    def children(self, parent: Element) -> Iterator[Element]:
        """Each child in turn. That of an unfinished parent is dropped after its turn."""
        while parent in self._unfinished:
            if not (children := parent[:]):
                self._parse_more()
            for child in children:
                yield child
                if child in self._unfinished:
                    for _ in self.children(child):
                        pass
            del parent[: len(children)]
        yield from parent

    def named(self, names: tuple[str, ...], parent: Element | None = None) -> Iterator[Element]:
        """The outermost elements that have one of the names, each of them whole."""
        for child in self.children(self.top if parent is None else parent):
            if name_of(child) in names:
                yield self.whole(child)
            else:
                yield from self.named(names, child)

    def ends_within(self, element: Element, size: int) -> bool:
        limit = self._size + size
        while element in self._unfinished and self._size <= limit:
            self._parse_more()
        return element not in self._unfinished

    def whole(self, element: Element) -> Element:
        if element in self._unfinished and not self.ends_within(element, MAX_RECORD_BYTES):
            raise BadFile(f"has an element <{element.tag:.60}> {TOO_LARGE}")
        return element

    def _parse_more(self) -> None:
        chunk = next(self._chunks, None)
        self._size += len(chunk or "")
        if self._longest_entity:
            self._size += str(chunk).count("&") * self._longest_entity
        if self._size - self._size_at_last_tag > MAX_RECORD_BYTES:
            raise BadFile(f"has, at line {self._parser.CurrentLineNumber}, a text {TOO_LARGE}")
        try:
            self._parser.Parse(self._ending if chunk is None else chunk, chunk is None)
        except expat.ExpatError as error:
            cause = "is cut short, or is" if chunk is None else "is"
            raise BadFile(f"{cause} not well-formed XML ({error})") from None
        # Only the last child of the last child, and so on, can still grow.
        path = [self.top]
        while len(path[-1]):
            path.append(path[-1][-1])
        if len(path) > MAX_DEPTH:
            raise RecursionError
        if path[-1] is not self._last:
            self._last, self._size_at_last_tag = path[-1], self._size
        self._unfinished = set() if chunk is None else set(path)

    def _declare(self, name: str, _: bool, text: str | None, *__: str | None) -> None:
        """An entity made of entities lets a few bytes stand for gigabytes."""
        if re.search(r"&(?!#|amp;|lt;|gt;|quot;|apos;)", text or ""):
            _refuse(f"to other entities in &{name};")
        self._longest_entity = max(self._longest_entity, len(text or ""))


def name_of(element: Element) -> str:
    """Without the prefix of its namespace."""
    return element.tag.rpartition(":")[2]


def attribute(element: Element, name: str) -> str:
    return next((text for key, text in element.items() if key.rpartition(":")[2] == name), "")


def joined(pieces: list[str]) -> str:
    """A gap becomes a space where two words would otherwise fuse."""
    text = "".join(pieces)
    return _GAP_IN_A_WORD.sub(" ", text).replace(GAP, "") if GAP in text else text


def _character(entity: str) -> str:
    return html5.get(f"{entity};") or _refuse(f"to &{entity}; in another file")


def _refuse(target: str) -> NoReturn:
    raise BadFile(
        f"refers {target}, which is never followed. If you trust it, expand its entities "
        "with xmllint --noent --loaddtd"
    )
