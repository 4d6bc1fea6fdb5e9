"""The options of the commands that run a job over raw text."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, fields
from typing import get_args

from dastur.cli.values import count, share
from dastur.storage.inputs.options import FORMATS, DocumentMode, Quoting, ReadOptions


def add_input_options(parser: ArgumentParser) -> None:
    """The options of any command that reads raw text. `read_options_of` collects them."""
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders, globs or URLs")
    add = parser.add_argument_group("reading the inputs").add_argument
    add(
        "--format",
        choices=FORMATS,
        metavar="FORMAT",
        help="%(choices)s (default: by each file's extension)",
    )
    add("--encoding", help="of files with no byte-order mark, such as cp1256")
    add(
        "--documents",
        choices=get_args(DocumentMode),
        help="what a document is in a text or Word file (default: line)",
    )
    add(
        "--quoting",
        choices=get_args(Quoting),
        help="in CSV and TSV. none: quotation marks are plain text; multiline: trust them always",
    )
    add(
        "--text-field",
        metavar="PATH",
        help="the text's field, such as messages.text or DOC.TEXT, or its column's number "
        "(default: text)",
    )
    add("--id-field", metavar="PATH", help="the field for doc_id (default: id, if there is one)")
    add(
        "--keep",
        type=lambda names: [name.strip() for name in names.split(",") if name.strip()],
        action="extend",
        metavar="PATHS",
        help="fields or Hive partitions for meta, such as author,views:int. A field is a string "
        "unless it is given the type int, float, bool, date or timestamp",
    )
    parser.set_defaults(**asdict(ReadOptions()) | {"keep": []})


def read_options_of(options: Namespace) -> ReadOptions:
    from dastur.storage.inputs.readers.text import check_encoding

    chosen = {field.name: getattr(options, field.name) for field in fields(ReadOptions)}
    chosen.update(encoding=check_encoding(options.encoding), keep=tuple(sorted(set(options.keep))))
    return ReadOptions(**chosen)


def add_run_options(parser: ArgumentParser) -> None:
    """Options that the parser does not know go to Beam."""
    add = parser.add_argument_group("the run").add_argument
    add("--workers", type=count, metavar="N", help="cores to use on a machine (default: all)")
    add(
        "--max-rejected",
        type=share,
        default=0.001,
        metavar="SHARE",
        help="fail if a larger share of the records is rejected (default: 0.001)",
    )
    add("--allow-empty", action="store_true", help="go on even if an input matches no file")
    add("--quiet", action="store_true", help="print only warnings and errors")
    parser.set_defaults(beam_args=[])
