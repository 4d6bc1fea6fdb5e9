"""The options of `dastur export --format factored`, and what they write."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dastur.errors import DasturError

if TYPE_CHECKING:
    from dastur.explore.selection import Selection
    from dastur.explore.translation.factored import FactoredFormat

OPTIONS = ("aligned", "factors", "reorder", "marian", "vocabulary")

# Factors with as many values as the language has words, and those with a few.
WORDS = ("norm", "formal", "form", "lemma", "lexeme", "stem")
LABELS = (
    *("prefix", "variation", "suffix", "upos", "xpos", "feats", "ezafe"),
    *("deprel", "role", "phrase_role", "entity", "clitic"),
)
FOR_MOSES = ("norm", "lemma", "upos", "ezafe", "role")
FOR_MARIAN = ("norm", "upos", "ezafe")


def add_factored_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--factors",
        type=_factors,
        metavar="FIELDS",
        help=f"factored: a word's fields (default: {','.join(FOR_MOSES)}, or for Marian "
        f"{','.join(FOR_MARIAN)}). One gives plain tokens, and formal translates best",
    )
    add(
        "--reorder",
        action="store_true",
        help="factored: in English word order. With --aligned, also write the permutations",
    )
    add("--marian", action="store_true", help="factored: escape and name factors for Marian")
    add("--vocabulary", metavar="FILE", help="factored: with --marian, also write its .fsv")


def write_factored(options: Namespace, selection: Selection) -> None:
    from dastur.explore.output import open_output
    from dastur.explore.translation.factored import FactoredFormat
    from dastur.explore.translation.tokens import Dialect
    from dastur.explore.translation.vocabulary import Vocabulary

    factors = options.factors or (FOR_MARIAN if options.marian else FOR_MOSES)
    _check_for_marian(options, factors)
    dialect: Dialect = "plain" if len(factors) == 1 else "marian" if options.marian else "moses"
    vocabulary = Vocabulary(factors) if options.vocabulary else None
    format = FactoredFormat(factors, dialect, options.reorder, vocabulary)
    if options.factors or options.reorder:  # A default factor that was not filled is just missing.
        selection.require(format.columns if options.factors else ["upos", "head"])
    if not vocabulary:
        _write_lines(options, selection, format)
        return
    with open_output(options.vocabulary) as file:
        _write_lines(options, selection, format)
        file.writelines(f"{line}\n".encode() for line in vocabulary.lines())


def _write_lines(options: Namespace, selection: Selection, format: FactoredFormat) -> None:
    from dastur.explore.export import SentenceFormat, write_aligned, write_sentences
    from dastur.explore.output import open_output
    from dastur.explore.translation.factored import join_permutations
    from dastur.storage.folder import Folder

    lines = SentenceFormat(format.columns, format.lines)
    if not options.aligned:
        with open_output(options.output) as file:
            write_sentences(selection, lines, file)
        return
    write_aligned(selection, lines, Folder.at(options.output), ".factored")
    if options.reorder:
        permutations = SentenceFormat(format.columns, format.permutations, join_permutations)
        write_aligned(selection, permutations, Folder.at(options.output), ".permutation")


def _factors(text: str) -> list[str]:
    names, known = [name.strip() for name in text.split(",")], WORDS + LABELS
    for name in names:
        if name not in known:
            raise ArgumentTypeError(f"{name!r} is not a factor. Choose from {', '.join(known)}")
        if names.count(name) > 1:
            raise ArgumentTypeError(f"{name} is named twice")
    return names


def _check_for_marian(options: Namespace, factors: Sequence[str]) -> None:
    if options.vocabulary and not options.marian:
        raise DasturError("--vocabulary writes Marian's vocabulary. Add --marian.")
    if options.vocabulary and not options.vocabulary.partition("?")[0].endswith(".fsv"):
        raise DasturError("Marian knows a factored vocabulary by its name. End that in .fsv.")
    if options.vocabulary and len(factors) == 1:
        raise DasturError("Marian makes its own vocabulary of plain tokens. Drop --vocabulary.")
    for name in factors[1:] if options.marian else ():
        if name in WORDS:
            raise DasturError(
                f"Marian multiplies the sizes of all factors, and {name} has too many values. "
                "Make it the first of --factors, or leave it out."
            )
