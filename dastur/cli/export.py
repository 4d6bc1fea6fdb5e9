"""Write a dataset in another tool's format, in document order.

formats:
  conllu    CoNLL-U, with ezafe, names and roles in MISC
  factored  tokens for machine translation, plain or with factors, a sentence a line
  bulk      bulk lines for Elasticsearch and OpenSearch, a pair for each document
  text      normalised text, a sentence a line

examples:
  dastur export out --format conllu -o corpus.conllu
  dastur export out --format factored --factors formal --reorder --aligned -o mt
  dastur export out --format bulk --mapping mapping.json -o documents.ndjson
  dastur export out --format bulk --ids latest --since 2027-01-01T02:00:00Z
  dastur export out --format text --formal --language fa
"""

from __future__ import annotations

import json
import logging
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from dastur.cli import factored
from dastur.cli.query import add_dataset_argument, add_language_option, add_where_option, reader_of
from dastur.errors import DasturError

if TYPE_CHECKING:
    from dastur.explore.export import SentenceFormat
    from dastur.explore.selection import Selection

log = logging.getLogger("dastur")

# The options that each format takes.
FORMATS = {
    "conllu": (),
    "factored": factored.OPTIONS,
    "bulk": ("mapping", "ids"),
    "text": ("aligned", "formal", "transliterate", "ezafe"),
}


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_argument(parser)
    add = parser.add_argument
    add("--format", required=True, choices=FORMATS)
    add("-o", "--output", metavar="FILE", help="a path or URL (default: standard output)")
    add_language_option(parser)
    add_where_option(parser)
    add(
        "--since",
        type=_time,
        metavar="TIME",
        help="only what was added or replaced after this time, such as 2027-01-01T02:00:00Z. "
        "bulk also deletes what is gone",
    )
    add(
        "--aligned",
        action="store_true",
        help="factored, text: -o is a folder, with a file for each source and a line for each of "
        "its records, blank and rejected ones included",
    )
    factored.add_factored_options(parser)
    add("--mapping", metavar="FILE", help="bulk: also write the index's mapping")
    add(
        "--ids",
        choices=("own", "latest", "place"),
        help="bulk: name a document by its own id (default), by that id with only its newest copy, "
        "or by its source and record",
    )
    add("--formal", action="store_true", help="text: with colloquial words made formal")
    add("--transliterate", action="store_true", help="text: in Latin letters, by DIN 31635")
    add("--ezafe", action="store_true", help="text: write every ezafe out, for speech synthesis")


def run(options: Namespace) -> None:
    from dastur.explore.export import write_aligned, write_conllu, write_sentences
    from dastur.explore.output import open_output
    from dastur.explore.selection import Selection
    from dastur.storage.folder import Folder

    _check(options)
    reader = reader_of(options)
    if options.since and options.format != "bulk":
        from dastur.explore.feed import changed_sources

        reader = reader.of_sources(changed_sources(reader, options.since))
    selection = Selection(reader, options.language)
    selection.require(name for name in ("ezafe", "formal") if getattr(options, name))
    if options.format == "bulk":
        _write_bulk(options, selection)
    elif options.format == "factored":
        factored.write_factored(options, selection)
    elif options.aligned:
        suffix = f".{options.format}"
        write_aligned(selection, _sentence_format(options), Folder.at(options.output), suffix)
    else:
        with open_output(options.output) as file:
            if options.format == "conllu":
                write_conllu(selection, file)
            else:
                write_sentences(selection, _sentence_format(options), file)
    if reader.dataset and (options.since or options.format == "bulk"):
        time = reader.manifest.committed.replace("+00:00", "Z")
        log.info("For the changes after this export, use --since %s", time)


def _time(text: str) -> str:
    from dastur.storage.inputs.kept import utc_moment

    try:
        return utc_moment(text).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"{text!r} is not a time such as 2027-01-01T02:00:00Z") from None


def _check(options: Namespace) -> None:
    for name in {name for names in FORMATS.values() for name in names}:
        if getattr(options, name) and name not in FORMATS[options.format]:
            raise DasturError(f"--{name} is not an option of --format {options.format}.")
    if options.aligned and not options.output:
        raise DasturError("--aligned writes a file for each source. Add -o FOLDER.")


def _sentence_format(options: Namespace) -> SentenceFormat:
    from dastur.explore.export import SentenceFormat
    from dastur.explore.formats.text import Spelling, text_columns, text_lines

    field: Spelling = "formal" if options.formal else "norm"
    render = partial(text_lines, field=field, latin=options.transliterate, ezafe=options.ezafe)
    return SentenceFormat(text_columns(field), render)


def _write_bulk(options: Namespace, selection: Selection) -> None:
    from dastur.explore.formats.bulk import bulk_lines, mapping
    from dastur.explore.output import open_output

    with ExitStack() as files:
        if options.mapping:
            text = json.dumps(mapping(selection.reader.schema.field("meta").type), indent=2)
            files.enter_context(open_output(options.mapping)).write(f"{text}\n".encode())
        documents = files.enter_context(open_output(options.output))
        documents.writelines(bulk_lines(selection, options.ids or "own", options.since))
