"""Annotate one text, and show its words as a table.

examples:
  dastur tag 'کتاب تازهٔ او را خواندم.'
  dastur tag --html < story.txt > story.html
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

import dastur
from dastur.cli.model_options import add_annotation_options
from dastur.errors import DasturError

SHOWN = ("id", "norm", "lemma", "upos", "xpos", "ezafe", "head", "deprel", "role", "phrase_role")


def add_arguments(parser: ArgumentParser) -> None:
    add_text_argument(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="print every field, a sentence a line")
    add("--html", action="store_true", help="print a web page that draws each sentence's tree")
    add_annotation_options(parser)


def run(options: Namespace) -> None:
    text = text_of(options)
    rows = (
        dastur.load(
            options.model,
            device=options.device,
            layers=options.layers,
            sentences=options.sentences,
            dictionary=options.dictionary,
        )
        .annotate([text])
        .to_pylist()
    )
    if options.html:
        from dastur.models.drawing import draw_page

        sys.stdout.buffer.write(draw_page(rows).encode())
    elif options.json:
        for row in rows:
            print(json.dumps(row, ensure_ascii=False))
    else:
        for row in rows:
            _print_sentence(row)


def add_text_argument(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", help="the text (default: standard input, in UTF-8)")


def text_of(options: Namespace) -> str:
    typed = " ".join(options.text).encode(errors="surrogateescape")
    try:
        return (typed or sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        name = "The text" if typed else "Standard input"
        raise DasturError(f"{name} is not UTF-8, at byte {error.start}.") from None


def _print_sentence(row: dict[str, Any]) -> None:
    from dastur.cli.tables import print_table

    words, shown = row["words"], [*SHOWN]
    if row["language"] != "fa":
        print(f"Not Persian ({row['language']}):")
        shown = ["id", "norm", "upos"]
    if any(word["formal"] not in (None, word["norm"]) for word in words):
        shown.append("formal")
    if any(word["entity"] for word in words):
        shown.append("entity")
    print_table(shown, ([_cell(word[name]) for name in shown] for word in words))


def _cell(value: object) -> object:
    return {True: "yes", False: ""}[value] if isinstance(value, bool) else value
