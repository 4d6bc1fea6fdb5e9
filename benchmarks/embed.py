"""Time `dastur embed` beside hazm's normaliser and tokeniser feeding gensim, from a cold start.

    python benchmarks/embed.py corpus/*.jsonl.gz --words 1000000 --epochs 2 --hazm FOLDER

FOLDER is WORK/peers, where speed.py installs hazm. A second table shows how memory grows.
"""

import gzip
import json
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from costs import DASTUR, measure, print_costs

from dastur.models.embeddings.settings import EmbeddingSettings


def write_sample(files: list[Path], words: int, sample: Path) -> int:
    """The same number of words from the start of each file, if it has so many."""
    total = 0
    with sample.open("w", encoding="utf-8") as output:
        for path in files:
            enough = total + words // len(files)
            with gzip.open(path, "rt", encoding="utf-8") as lines:
                for line in lines:
                    output.write(line)
                    if (total := total + len(json.loads(line)["text"].split())) >= enough:
                        break
    return total


def run_peer(options: Namespace) -> None:
    """It tokenises once and keeps the corpus in memory, which is its fastest way."""
    sys.path.append(options.hazm)
    import hazm
    from gensim.models import Word2Vec

    def sentences(path: Path) -> Iterator[list[str]]:
        normaliser, splitter = hazm.Normalizer(), hazm.SentenceTokenizer()
        tokeniser = hazm.WordTokenizer()
        with path.open(encoding="utf-8") as lines:
            for line in lines:
                text = normaliser.normalize(json.loads(line)["text"])
                yield from map(tokeniser.tokenize, splitter.tokenize(text))

    [sample] = options.files
    model = Word2Vec(
        list(sentences(sample)),
        vector_size=EmbeddingSettings.size,
        window=EmbeddingSettings.window,
        min_count=EmbeddingSettings.min_count,
        epochs=options.epochs,
        workers=options.workers[0],
    )
    model.wv.save_word2vec_format(str(sample.with_suffix(".vec")))


def compare(options: Namespace, folder: Path) -> None:
    sample = folder / "sample.jsonl"
    words = write_sample(options.files, options.words, sample)
    systems = {
        "dastur": [*DASTUR, "embed", sample, "-o", folder / "vectors", "--quiet", "--device=cpu"],
        "hazm and gensim": [sys.executable, __file__, sample, "--peer", f"--hazm={options.hazm}"],
    }
    costs = {
        f"{name}, --workers {workers}": measure(
            [*command, f"--epochs={options.epochs}", f"--workers={workers}"]
        )
        for workers in options.workers
        for name, command in systems.items()
    }
    print_costs(f"{words:,} words, {options.epochs} epochs of CBOW", costs)


def show_growth(options: Namespace, folder: Path) -> None:
    """The same vocabulary in ten times the text."""
    sample = folder / "part.jsonl"
    words = write_sample(options.files, options.words // 4, sample)
    (folder / "tenfold.jsonl").write_bytes(sample.read_bytes() * 10)
    command = [*DASTUR, "embed", "-o", folder / "vectors", "--quiet", "--epochs=1", "--min-count=1"]
    costs = {
        f"{method}, {size}": measure([*command, f"--method={method}", path])
        for method in ("cbow", "glove")
        for size, path in {"once": sample, "ten copies": folder / "tenfold.jsonl"}.items()
    }
    print_costs(f"{words:,} words, 1 epoch", costs)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="gzipped JSON Lines with a text field")
    parser.add_argument("--hazm", help="the folder that hazm is installed in")
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--peer", action="store_true", help=SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        run_peer(options)
        return
    with TemporaryDirectory() as folder:
        if options.hazm:
            compare(options, Path(folder))
        show_growth(options, Path(folder))


if __name__ == "__main__":
    main()
