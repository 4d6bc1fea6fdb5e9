"""Time query, search, report and export on a dataset, each as a whole command.

python benchmarks/explore.py OUT
"""

from argparse import ArgumentParser

from costs import DASTUR, measure, print_costs

COMMANDS = {
    "Count subjects by lemma": [
        "query",
        "select lemma, count(*) n from words where role = 'subject' group by 1 order by n desc",
        "--format=csv",
    ],
    "Count lexemes": ["query", "select lexeme, count(*) from words group by 1", "--format=parquet"],
    "Search for two words": ["search", "[lemma=کتاب ezafe=true] [upos=ADJ]", "--format=csv"],
    "Search with repeats": ["search", '[role=subject] []{0,3} [lexeme="اعلام کردن"]'],
    "Count the matches of `[upos=NOUN] [upos=ADJ]+`": [
        *("search", "[upos=NOUN] [upos=ADJ]+", "--count", "--limit=100")
    ],
    "Write all those matches as CSV": ["search", "[upos=NOUN] [upos=ADJ]+", "--format=csv"],
    "Search for a bare word": ["search", "رفتن", "--format=csv"],
    "Report": ["report"],
    **{
        f"Export `{format}`": ["export", "--format", *format.split()]
        for format in ("conllu", "factored", "bulk --ids place", "text")
    },
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    dataset = parser.parse_args().dataset
    costs = {
        name: measure([*DASTUR, command, dataset, *arguments])
        for name, (command, *arguments) in COMMANDS.items()
    }
    # A child's peak memory starts at its parent's, so this process stays small until now.
    from dastur.storage.dataset.reader import Reader

    manifest = Reader(dataset).manifest
    print_costs(f"{manifest.totals(manifest.sources).words:,} words", costs)


if __name__ == "__main__":
    main()
