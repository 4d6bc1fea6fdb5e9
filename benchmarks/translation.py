"""Train a small Persian-to-English system on each kind of token, and compare their chrF.

    python benchmarks/translation.py DATA WORK

DATA/parallel has files of Persian TAB English. WORK is for the dataset, the exports and hazm.
Each system is tuned on pairs that are held out of training, and never on a test set.
"""

import gc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import peers
import regex
from common import data_parser, print_rows, run, tsv
from phrase_based import LanguageModel, Tokens, Translator, phrase_table
from sacrebleu import CHRF

from dastur.explore.translation.tokens import detokenize

TESTS = {"FLORES": "flores-dev", "Colloquial": "tatoeba-colloquial"}
TRAINING = ("ntrex", "parsinlu", "quran", "tatoeba", "tico19", "wmt24pp")
# Neighbouring lines share a document, so lines are held out in runs.
TUNED_ON, RUN, EVERY = ("ntrex", "tatoeba", "wmt24pp"), 20, 25
BASELINE = "The regular expression"
EXPORTS = ("--factors norm", "--factors formal", "--factors formal --reorder")
RESAMPLES = 1000

FOLDS = str.maketrans("يىكۀة۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩٫٬\u200c", "ییکهه01234567890123456789., ")


def split(text: str) -> list[str]:
    return regex.findall(r"\d+(?:[.,]\d+)*|\w+|(?<=\w)'\w+|\S", text.replace("’", "'"))


def folded(text: str) -> list[str]:
    """One form of each letter and digit, no vowel marks, and spaces for half-spaces."""
    return split(regex.sub(r"[\p{Mn}\p{Cf}ـ]", "", text.translate(FOLDS)))


def by_hazm(folder: Path) -> Callable[[str], list[str]]:
    peers.install(folder)
    import hazm

    normaliser, tokeniser = hazm.Normalizer(), hazm.WordTokenizer()
    return lambda text: tokeniser.tokenize(normaliser.normalize(text))


def read_corpus(data: Path) -> tuple[list[str], list[str], dict[str, list[int]]]:
    """All the Persian and English, and the lines that train, tune and make up each test."""
    pairs, lines = [], {}
    for name in (*TESTS.values(), *TRAINING):
        found = tsv(data / f"parallel/{name}.tsv.gz")
        lines[name] = range(len(pairs), len(pairs) + len(found))
        pairs += found
    persian, english = map(list, zip(*pairs, strict=True))
    parts = {title: [*lines[name]] for title, name in TESTS.items()} | {"train": [], "tune": []}
    tested = {side[at] for title in TESTS for at in parts[title] for side in (persian, english)}
    for name in TRAINING:
        for number, at in enumerate(lines[name]):
            if tested.isdisjoint(pairs[at]):
                is_held_out = name in TUNED_ON and number // RUN % EVERY == 0
                parts["tune" if is_held_out else "train"].append(at)
    return persian, english, parts


def export(work: Path, options: str) -> list[str]:
    run("export", work / "out", *options.split(), "--aligned", "-o", work / "lines")
    kind = "text" if "text" in options else "factored"
    return (work / f"lines/fa.txt.{kind}").read_text("utf-8").split("\n")[:-1]


def evaluate(english: list[str], parts: dict[str, list[int]], tokens: list[list[str]]) -> dict:
    """For each test, the counts behind each sentence's chrF, and the share of unknown words."""
    gc.disable()  # Its tables are millions of small objects, none of them garbage.
    sources = [tuple(map(str.lower, line)) for line in tokens]
    targets = [tuple(split(line.lower())) for line in english]

    def sides(part: str) -> tuple[list[Tokens], list[Tokens]]:
        return [sources[at] for at in parts[part]], [targets[at] for at in parts[part]]

    wanted = [line for part in ("tune", *TESTS) for line in sides(part)[0]]
    translator = Translator(phrase_table(*sides("train"), wanted), LanguageModel(sides("train")[1]))
    bonus = translator.tune(*sides("tune"))
    known = {word for line in sides("train")[0] for word in line}
    results = {}
    for test in TESTS:
        lines = sides(test)[0]
        written = [" ".join(translator.translate(line, bonus)) for line in lines]
        references = [[english[at] for at in parts[test]]]
        counts = CHRF(lowercase=True)._extract_corpus_statistics(written, references)
        results[test] = np.array(counts), np.mean([x not in known for line in lines for x in line])
    return results


def chrf(counts: np.ndarray) -> float:
    return CHRF()._compute_f_score(counts.sum(0).tolist())


def scores(test: str, counts: np.ndarray, unknown: float, baseline: np.ndarray) -> dict:
    """With the 95% interval of the lead over the baseline, by the paired bootstrap."""
    samples = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    low, high = np.percentile([chrf(counts[x]) - chrf(baseline[x]) for x in samples], [2.5, 97.5])
    lead = f"{chrf(counts) - chrf(baseline):+.1f} ({low:+.1f} to {high:+.1f})"
    return {
        test: f"{chrf(counts):.1f}",
        f"Lead on {test}": "" if counts is baseline else lead,
        f"Unknown in {test}": f"{unknown:.1%}",
    }


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--workers", type=int, default=2, help="systems to train at once")
    options = parser.parse_args()
    work = options.work
    persian, english, parts = read_corpus(options.data)
    print(", ".join(f"{name}: {len(lines):,} pairs" for name, lines in parts.items()), "\n")

    work.mkdir(parents=True, exist_ok=True)
    (work / "fa.txt").write_text("".join(f"{line}\n" for line in persian), "utf-8")
    run("annotate", work / "fa.txt", "-o", work / "out", "--sentences=none", "--overwrite")
    exports = {name: export(work, f"--format=factored {name}") for name in EXPORTS}
    for name, spelling in zip(EXPORTS, ("", "--formal"), strict=False):
        text = export(work, f"--format=text {spelling}")
        same = np.mean([detokenize(exports[name][at]) == text[at] for at in parts["FLORES"]])
        print(f"detokenize restores {same:.1%} of FLORES from {name}\n", flush=True)

    tokenisers = {"Raw text": split, "hazm": by_hazm(work / "peers"), BASELINE: folded}
    systems = {name: [*map(tokenise, persian)] for name, tokenise in tokenisers.items()}
    systems |= {f"`{name}`": [*map(str.split, lines)] for name, lines in exports.items()}
    with ProcessPoolExecutor(options.workers, max_tasks_per_child=1) as pool:
        trained = pool.map(partial(evaluate, english, parts), systems.values())
        results = dict(zip(systems, trained, strict=True))
    rows = {name: {} for name in results}
    for name, result in results.items():
        for test in TESTS:
            rows[name] |= scores(test, *result[test], results[BASELINE][test][0])
    print_rows(rows, "Tokens")


if __name__ == "__main__":
    main()
