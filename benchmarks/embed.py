"""Score `dastur embed` beside hazm's normaliser and tokeniser feeding gensim's defaults.

    python benchmarks/embed.py DATA WORK

DATA/raw has gzipped JSON Lines, and DATA/vectors the similarity and analogy sets. WORK keeps each
system's vectors, and only missing ones are learned. Choose settings with `--half tuning`.
"""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import peers
from common import data_parser, documents, print_rows, run, tsv
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.fasttext import load_facebook_vectors
from scipy.stats import pearsonr, rankdata

import dastur
from dastur.models.embeddings.settings import UNIT_LAYERS
from dastur.pipelines.embed.reading import units_of

BASELINE = "hazm and gensim"
# The later ones have fewer epochs, to keep the whole run to about twenty minutes.
SYSTEMS = [
    "--method cbow",
    "--plain",
    "--method fasttext",
    "--method skipgram --epochs 5 --window 5",
    "--method glove --epochs 5",
    "--unit lemma --epochs 5",
    "--unit morphology --epochs 5",
]
HALVES = {"tuning": slice(0, None, 2), "test": slice(1, None, 2), "both": slice(None)}
# As in word2vec's own scorer, an analogy is answered from the most frequent words.
ANSWERS = 30_000
RESAMPLES = 1000

Tokens = dict[str, list[str]]
"""What a system makes of each word or phrase of the sets."""


def hazm_sentences(work: Path) -> Callable[[str], list[list[str]]]:
    peers.install(work / "peers")
    import hazm

    normalise, split = hazm.Normalizer().normalize, hazm.SentenceTokenizer().tokenize
    tokenise = hazm.WordTokenizer().tokenize
    return lambda text: [*map(tokenise, split(normalise(text)))]


def folder_of(system: str, work: Path) -> Path:
    return work / "-".join(system.replace("--", "").split())


def learn(system: str, files: list[Path], work: Path) -> None:
    folder = folder_of(system, work)
    if (folder / "words.vec").exists():
        return
    if system == BASELINE:
        sentences_of = hazm_sentences(work)
        sentences = [x for path in files for text in documents(path) for x in sentences_of(text)]
        folder.mkdir(parents=True, exist_ok=True)
        Word2Vec(sentences, workers=1).wv.save_word2vec_format(str(folder / "words.vec"))
    else:
        run("embed", *files, "-o", folder, "--device=cpu", "--workers=1", *system.split())


def tokens_of(system: str, terms: list[str], work: Path) -> Tokens:
    """Each system looks the terms up as it would have read them in the corpus."""
    if system == BASELINE:
        sentences_of = hazm_sentences(work)
        return {term: [word for each in sentences_of(term) for word in each] for term in terms}
    unit = next((unit for unit in UNIT_LAYERS if f"--unit {unit}" in system), "word")
    rows = dastur.load(layers=UNIT_LAYERS[unit], device="cpu").annotate(terms)
    tokens = {term: [] for term in terms}
    for at, words in zip(rows["record"].to_pylist(), units_of(rows, unit).to_pylist(), strict=True):
        tokens[terms[at]] += words
    return tokens


def similarities(vectors, tokens: Tokens, pairs: list[list[str]]) -> np.ndarray:
    """Cosines, or NaN where a word is unknown. A phrase is the mean of its words."""
    found = np.full(len(pairs), np.nan)
    for at, (first, second, _) in enumerate(pairs):
        if all(word in vectors for word in tokens[first] + tokens[second]):
            one, other = (vectors.get_mean_vector(tokens[term]) for term in (first, second))
            found[at] = one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or np.nan)
    return found


def correlations(cosines: np.ndarray, pairs: list[list[str]]) -> np.ndarray:
    """Spearman's, of the pairs and then of resamples of them. Unknown ones count at the median."""
    draws = np.random.default_rng(0).integers(len(pairs), size=(RESAMPLES + 1, len(pairs)))
    draws[0] = range(len(pairs))
    scores = np.nan_to_num(cosines, nan=np.nanmedian(cosines)), np.float32([p[2] for p in pairs])
    return 100 * pearsonr(*(rankdata(each[draws], axis=1) for each in scores), axis=1).statistic


def analogies(vectors, tokens: Tokens, rows: list[list[str]]) -> dict[str, float]:
    """How often d is nearest to b - a + c, in each category. An unknown word counts as wrong."""
    units, questions = vectors.get_normed_vectors()[:ANSWERS], defaultdict(list)
    for category, *terms in rows:
        ranks = [vectors.get_index("_".join(tokens[term]), ANSWERS) for term in terms]
        questions[category.partition("-")[2].split()[0].capitalize()].append(ranks)
    scores = {}
    for category, asked in questions.items():
        known = np.array(asked)[np.max(asked, axis=1) < ANSWERS]
        nearness = (units[known[:, 1]] - units[known[:, 0]] + units[known[:, 2]]) @ units.T
        np.put_along_axis(nearness, known[:, :3], -np.inf, axis=1)
        scores[category] = 100 * np.sum(nearness.argmax(axis=1) == known[:, 3]) / len(asked)
    return {"Mean": np.mean([*scores.values()])} | scores


def print_scores(systems: list[str], data: Path, work: Path, half: slice) -> None:
    pairs = tsv(data / "vectors/similarity.tsv")[half]
    rows = tsv(data / "vectors/analogies.tsv.gz")[half]
    terms = sorted({t for pair in pairs for t in pair[:2]} | {t for row in rows for t in row[1:]})
    similar, analogous, spearman = {}, {}, {}
    for system in systems:
        folder, tokens = folder_of(system, work), tokens_of(system, terms, work)
        files = {system: KeyedVectors.load_word2vec_format(folder / "words.vec")}
        analogous[system] = analogies(files[system], tokens, rows)
        if (folder / "words.bin").exists():
            files[f"{system}, words.bin"] = load_facebook_vectors(str(folder / "words.bin"))
        for name, vectors in files.items():
            cosines = similarities(vectors, tokens, pairs)
            spearman[name] = correlations(cosines, pairs)
            gains = (spearman[name] - spearman[BASELINE])[1:]
            similar[name] = {
                "Spearman": spearman[name][0],
                "Gain, 95%": "{:.1f} to {:.1f}".format(*np.percentile(gains, [2.5, 97.5])),
                "Unknown": int(np.isnan(cosines).sum()),
            }
    print_rows(similar, f"{len(pairs)} pairs")
    print_rows(analogous, f"{len(rows):,} analogies")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--system", action="append", help="options, as in --system='--size 300'")
    parser.add_argument("--half", choices=HALVES, default="test", help="of each set's rows")
    options = parser.parse_args()
    data, work = options.data, options.work
    prose = sorted(path for path in data.glob("raw/*.jsonl.gz") if "poetry" not in path.name)
    systems = [BASELINE, *(options.system or SYSTEMS)]
    for system in systems:
        learn(system, prose, work)
    print_scores(systems, data, work, HALVES[options.half])


if __name__ == "__main__":
    main()
