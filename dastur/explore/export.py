"""Writes a dataset as CoNLL-U or as lines, to one stream or to a file for each source."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dastur.corpora.formats.conllu_writer import CONLLU_NAMES, conllu_blocks
from dastur.errors import DasturError
from dastur.explore.results import as_lines, open_output
from dastur.explore.words import Selection, WordColumns
from dastur.storage.dataset.reader import Reader
from dastur.storage.folder import Folder
from dastur.text.arrays import respelt
from dastur.text.joining import JOINED_FIELDS, join_words
from dastur.text.letters import HALF_SPACE, HAMZA_ABOVE, KASRA
from dastur.text.morphology.suffixes import ends_in_silent_he
from dastur.text.spelling import transliterate

Spelling = Literal["norm", "formal"]

TEXT_COLUMNS = (*JOINED_FIELDS, "ezafe")


class LineFormat(NamedTuple):
    """The columns and fields that a format reads, and its line for each sentence."""

    suffix: str
    columns: Collection[str]
    render: Callable[[pa.Table], pa.Array]
    join: Callable[[Iterable[bytes]], bytes] = b" ".join
    """Makes one line of the sentences of a record."""


def changed_since(reader: Reader, since: str) -> Reader:
    """The sources whose rows were committed after that time, whenever their run began."""
    if not reader.dataset:
        raise DasturError(f"--since needs a dataset, and {reader.name} is only Parquet files.")
    sources = reader.manifest.sources
    return reader.of_sources(name for name in sources if sources[name].changed > since)


def write_lines(
    selection: Selection, format: LineFormat, output: str | None, aligned: bool
) -> None:
    """If it is `aligned`, the output is a folder."""
    if aligned and output:
        _write_aligned(selection, format, Folder.at(output))
        return
    with open_output(output) as file:
        file.writelines(selection.map(lambda rows: as_lines(format.render(rows)), format.columns))


def write_text(
    selection: Selection,
    output: str | None,
    *,
    aligned: bool,
    formal: bool,
    transliterate: bool,
    ezafe: bool,
) -> None:
    field: Spelling = "formal" if formal else "norm"
    selection.require([field, "ezafe"] if ezafe else [field])
    render = partial(text_lines, field=field, latin=transliterate, ezafe=ezafe)
    write_lines(selection, LineFormat(".text", [*TEXT_COLUMNS, field], render), output, aligned)


def write_conllu(selection: Selection, output: str | None) -> None:
    """A document may go on in the next batch, and may have lost its first sentences."""

    def render(sentences: pa.Table) -> tuple[list[object], pa.Buffer]:
        ends = sentences.select(["source", "record"]).take([0, len(sentences) - 1])
        return ends.to_pylist(), as_lines(conllu_blocks(sentences))

    previous = None
    with open_output(output) as file:
        for (first, last), lines in selection.map(render, CONLLU_NAMES):
            text = lines.to_pybytes()
            file.write(text[text.index(b"\n# sent_id") + 1 :] if first == previous else text)
            previous = last


def _write_aligned(selection: Selection, format: LineFormat, folder: Folder) -> None:
    """Line n of a source's file holds the sentences of its record n, if it had any."""
    counts, reader = {}, selection.reader
    if not reader.dataset:
        raise DasturError(f"--aligned needs a dataset, and {reader.name} is only Parquet files.")
    for source, held in sorted(reader.manifest.sources.items()):
        if (records := held.records) is None:
            raise DasturError(f"{source} is only partly annotated. Run `dastur annotate` again.")
        counts[source] = records
    names = _file_names(counts)
    batches = selection.map(partial(_placed, format), {"source", "record", *format.columns})
    by_source = groupby((row for batch in batches for row in batch), itemgetter(0))
    upcoming, rows = next(by_source, (None, iter(())))
    for source in reader.sources:
        with open_output(folder.url_of(names[source] + format.suffix)) as file:
            written = 0
            for record, sentences in groupby(rows if source == upcoming else (), itemgetter(1)):
                line = format.join(line for *_, line in sentences)
                file.write(b"\n" * (record - written) + line + b"\n")
                written = record + 1
            file.write(b"\n" * (counts[source] - written))
        if source == upcoming:
            upcoming, rows = next(by_source, (None, iter(())))


def _placed(format: LineFormat, sentences: pa.Table) -> Iterator[tuple[str, int, bytes]]:
    columns = sentences["source"], sentences["record"], format.render(sentences).cast(pa.binary())
    return zip(*(column.to_pylist() for column in columns), strict=True)


def _file_names(sources: Collection[str]) -> dict[str, str]:
    """Each source's path below the folder that they all share. None can lead out of a folder."""
    paths = {
        source: "/".join(step for step in source.split("/") if step not in ("", ".", ".."))
        for source in sources
    }
    if len(set(paths.values())) < len(paths):
        raise DasturError("Two sources differ only in / or . in their URLs, so their files clash.")
    shared = posixpath.commonpath([posixpath.dirname(path) for path in paths.values()] or [""])
    return {source: path.removeprefix(shared).lstrip("/") for source, path in paths.items()}


def text_lines(
    sentences: pa.Table, *, field: Spelling = "norm", latin: bool = False, ezafe: bool = False
) -> pa.Array:
    """Words are spaced as they were written. One that has no formal form keeps its norm."""
    words = WordColumns(sentences)

    def spelt(spell: Callable[[str], str]) -> pa.Array:
        norms = respelt(words["norm"], spell)
        if field == "norm":
            return norms
        return pc.if_else(words[field].is_valid(), respelt(words[field], spell), norms)

    spellings = spelt(_in_latin if latin else _in_one_line)
    if ezafe:
        linked = spelt(_in_latin_with_ezafe if latin else _with_ezafe)
        spellings = pc.if_else(words.among("ezafe", True), linked, spellings)
    half_space = "-" if latin else HALF_SPACE
    return join_words(sentences["words"], field, spellings=spellings, half_space=half_space)


def _in_one_line(norm: str) -> str:
    return " ".join(norm.split())


def _with_ezafe(norm: str) -> str:
    word = _in_one_line(norm).removesuffix(HAMZA_ABOVE)
    if norm.endswith(HAMZA_ABOVE) or ends_in_silent_he(word):
        return word + HAMZA_ABOVE
    return f"{word}ی{KASRA}" if word.endswith("ا") else word + KASRA


def _in_latin(norm: str) -> str:
    return transliterate(_in_one_line(norm)).replace(HALF_SPACE, "-")


def _in_latin_with_ezafe(norm: str) -> str:
    written = _with_ezafe(norm)
    if written.endswith(f"ای{KASRA}"):
        return f"{_in_latin(written[:-2])}-ye"
    glides = written.endswith((HAMZA_ABOVE, f"ی{KASRA}"))
    return _in_latin(written[:-1]) + ("-ye" if glides else "-e")
