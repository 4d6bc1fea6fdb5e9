"""SRT and WebVTT, where a record is a cue."""

import html
import re
from collections.abc import Iterator
from functools import reduce
from typing import IO, NamedTuple

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers.fields import Fields
from dastur.storage.inputs.readers.text import Oversized, TextFile
from dastur.storage.records import BadFile, Record

MAX_CUE_CHARS = 1 << 16
# A cue that ends this soon is not there to be read.
FLASH_SECONDS = 0.05

# Editors that show Persian put direction marks anywhere, in times and numbers too.
_MARKS = "\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e"
_MARK = re.compile(f"[{_MARKS}]")
# Loose, as editors and translation tools write "0:0:1,5", "00: 00: 01،500", "0.00.01" and "—>".
_TIMING = re.compile(
    r"(-?\d+(?: ?: ?|\.\d\d\.)\d[^>]{0,20}?)\s*[-–—]{1,3} ?>\s*((?:[\d:,.،]|(?<=:) )*)"
)
# <i>, <font color=…>, <v Name>, WebVTT's <00:01.500>, and {\an8} from SubStation Alpha.
_TAG = re.compile(r"< ?/? ?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{[\\/][^{}]*\}|\{[A-Za-z](?::[^{}]*)?\}")
_BREAK = re.compile(r"<br\s*/?>|\\N", re.I)
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_DASHES = "-–—ـ"


class Cue(NamedTuple):
    start: str
    end: str
    lines: list[str]


def read_subtitles(file: IO[bytes], options: ReadOptions, fields: Fields) -> Iterator[Record]:
    text = TextFile(file, options.encoding)
    before = Cue("", "", [])
    for number, (start, end, lines) in enumerate(_cues(text)):
        written = "".join(lines)
        cue = Cue(start, end, _shown(written))
        # A cue is wrapped to fit the screen, so only a new speaker's dash keeps its line.
        new = cue.lines[_rolled_over(before, cue) :]
        spoken = "".join(("\n" if line[0] in _DASHES else " ") + line for line in new).lstrip()
        yield text.inspect(number, written) or fields.plain(spoken, start=start, end=end)
        before = cue
    text.confirm_encoding()


def _rolled_over(before: Cue, cue: Cue) -> int:
    """How many lines are still on the screen from the cue before, as captions roll upwards.

    YouTube also shows each finished line alone, for a flash.
    """
    for count in range(min(len(before.lines), len(cue.lines), 3), 0, -1):
        if before.lines[-count:] == cue.lines[:count] and (
            _is_flash(cue)
            or (count < len(cue.lines) and (before.end.strip() == cue.start or _is_flash(before)))
        ):
            return count
    return 0


def _is_flash(cue: Cue) -> bool:
    times = ([int(part) for part in re.findall(r"\d+", time)] or [0] for time in cue[:2])
    start, end = (reduce(lambda a, b: a * 60 + b, whole, 0) + ms / 1000 for *whole, ms in times)
    return 0 < end - start < FLASH_SECONDS


def _cues(text: TextFile) -> Iterator[Cue]:
    """A cue runs up to the next timing, as files often lack a blank line or have one too many."""
    cue = Cue("", "", [])
    size = 0
    is_webvtt = in_note = False
    for number, line in enumerate(text.lines(), 1):
        bare = _MARK.sub("", line).strip()
        if ">" in bare and (timing := _TIMING.match(bare)):
            if not in_note:
                _drop_label(cue, is_webvtt)
            if cue.start:
                yield cue
            else:
                _check_heading(cue.lines, text)
            cue, size, in_note = Cue(timing[1], timing[2], []), 0, False
            continue
        if _NO_CUE.match(bare) and (not cue.start or (is_webvtt and _ends_blank(cue.lines))):
            is_webvtt = in_note = True
        in_note = in_note and bool(bare)
        # Many blank lines say no more than one.
        if not in_note and (bare or not _ends_blank(cue.lines)):
            cue.lines.append(line if bare else "\n")
            size += len(line)
        if size > MAX_CUE_CHARS or isinstance(line, Oversized):
            _check_heading([] if cue.start else cue.lines, text)
            raise BadFile(f"has, at line {number}, a cue of over {MAX_CUE_CHARS:,} characters")
    if cue.start:
        yield cue
    else:
        _check_heading(cue.lines, text)


def _ends_blank(lines: list[str]) -> bool:
    return lines[-1:] == ["\n"]


def _drop_label(cue: Cue, is_webvtt: bool) -> None:
    """The line before a timing is the next cue's number or, in WebVTT, its name."""
    lines = cue.lines
    is_spaced = _ends_blank(lines)
    last = len(lines) - 1 - is_spaced
    if last < 0:
        return
    stands_apart = _ends_blank(lines[:last]) or not cue.start
    is_number = _MARK.sub("", lines[last]).strip().isdecimal()
    if (is_number and stands_apart) if is_spaced else (is_number or (is_webvtt and stands_apart)):
        del lines[last:]


def _check_heading(lines: list[str], text: TextFile) -> None:
    if heading := "".join(lines).strip():
        text.inspect(0, heading)
        text.confirm_encoding()
        raise BadFile(
            f"starts with {heading[:30]!r}, not with a cue. If it is no SRT or WebVTT file, "
            "name its format with --format"
        )


def _shown(written: str) -> list[str]:
    plain = html.unescape(_TAG.sub("", _BREAK.sub("\n", written)))
    return list(filter(None, (line.strip(f"{_MARKS} \t\xa0") for line in plain.splitlines())))
