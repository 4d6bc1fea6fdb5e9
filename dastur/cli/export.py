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

import gc
import logging
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace

from dastur.cli.query import add_output_option, add_selection_options, selection_of
from dastur.errors import DasturError
from dastur.explore.translation import FOR_MARIAN, FOR_MOSES

log = logging.getLogger("dastur")

# The options that each format takes.
FORMATS = {
    "conllu": (),
    "factored": ("aligned", "factors", "reorder", "marian", "vocabulary"),
    "bulk": ("mapping", "ids"),
    "text": ("aligned", "formal", "transliterate", "ezafe"),
}
# Factors with as many values as the language has words, and those with a few.
WORDS = ("norm", "formal", "form", "lemma", "lexeme", "stem")
LABELS = (
    *("prefix", "variation", "suffix", "upos", "xpos", "feats", "ezafe"),
    *("deprel", "role", "phrase_role", "entity", "clitic"),
)


def add_arguments(parser: ArgumentParser) -> None:
    add_selection_options(parser)
    add = parser.add_argument
    add("--format", required=True, choices=FORMATS)
    add_output_option(parser)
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
    from dastur.explore import export

    _check(options)
    selection, output = selection_of(options), options.output
    reader, chosen = selection.reader, {x: getattr(options, x) for x in FORMATS[options.format]}
    if options.since and options.format != "bulk":
        selection = replace(selection, reader=export.changed_since(reader, options.since))
    if options.format == "bulk":
        from dastur.explore.bulk import write_bulk

        # The terms remember many small objects, which the collector would search again and again.
        gc.set_threshold(100_000)
        write_bulk(selection, output, since=options.since, **chosen)
    elif options.format == "factored":
        from dastur.explore.translation.factored import write_factored

        write_factored(selection, output, **chosen)
    elif options.format == "text":
        export.write_text(selection, output, **chosen)
    else:
        export.write_conllu(selection, output)
    if reader.dataset and (options.since or options.format == "bulk"):
        time = reader.manifest.committed.replace("+00:00", "Z")
        log.info("For the changes after this export, use --since %s", time)


def _time(text: str) -> str:
    from dastur.storage.inputs.kept import utc_moment

    try:
        return utc_moment(text).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"{text!r} is not a time such as 2027-01-01T02:00:00Z") from None


def _factors(text: str) -> list[str]:
    names, known = [name.strip() for name in text.split(",")], WORDS + LABELS
    for name in names:
        if name not in known:
            raise ArgumentTypeError(f"{name!r} is not a factor. Choose from {', '.join(known)}")
        if names.count(name) > 1:
            raise ArgumentTypeError(f"{name} is named twice")
    return names


def _check(options: Namespace) -> None:
    for name in {name for names in FORMATS.values() for name in names}:
        if getattr(options, name) and name not in FORMATS[options.format]:
            raise DasturError(f"--{name} is not an option of --format {options.format}.")
    if options.aligned and not options.output:
        raise DasturError("--aligned writes a file for each source. Add -o FOLDER.")
    factors = options.factors or ()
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
