"""The peers that dastur is timed beside. Each is a function that works through some texts."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from dastur.corpora.files import Corpus

System = Callable[[list[str]], object]

COMPONENTS = "tagger,morphologizer,trainable_lemmatizer,parser"
STEPS = 2000
# The fastest of 4, 16, 64 and its default of 1,000 documents.
SPACY_BATCH = 16

# hazm pins an old NumPy, so these are installed apart and without what they ask for.
PACKAGES = """hazm==0.10.0 nltk flashtext fasttext-wheel scikit-learn joblib threadpoolctl narwhals
    defusedxml rishe==0.5.1 gruut-lang-fa==2.0.1 libwapiti six"""


def install(folder: Path) -> None:
    if not folder.exists():
        options = ["--quiet", "--no-deps", "--target", str(folder), *PACKAGES.split()]
        subprocess.run([sys.executable, "-m", "pip", "install", *options], check=True)
    sys.path.append(str(folder))


def hazm_chain() -> System:
    import hazm

    normalise, lemmatise = hazm.Normalizer().normalize, hazm.Lemmatizer().lemmatize
    sentences, words = hazm.SentenceTokenizer().tokenize, hazm.WordTokenizer().tokenize
    return lambda texts: [
        [*map(lemmatise, words(sentence))]
        for text in texts
        for sentence in sentences(normalise(text))
    ]


def rishe_chain() -> System:
    import rishe

    pipeline = rishe.Pipeline()
    return lambda texts: [pipeline(text).lemmas for text in texts]


def gruut_tagger() -> System:
    """The CRF alone, on lines cut at white space. Its tags mark ezafe."""
    import gruut_lang_fa
    import wapiti

    model = wapiti.Model(model=str(gruut_lang_fa.get_lang_dir() / "pos/postagger.model"))
    return lambda texts: [
        model.label_sequence("\n".join(line.split()))
        for line in "\n".join(texts).splitlines()
        if line.strip()
    ]


def transformers_pipeline(encoder: str) -> System:
    """With a new head, which costs what a trained one would. It is given single sentences."""
    import transformers

    transformers.logging.set_verbosity_error()
    # On a CPU, its default of one sentence a batch loses no time to padding.
    return transformers.pipeline("token-classification", encoder, device="cpu")


def spacy_pipeline(folder: Path) -> System:
    import spacy

    nlp = spacy.load(folder)
    return lambda texts: [len(document) for document in nlp.pipe(texts, batch_size=SPACY_BATCH)]


def spacy_las(folder: Path, corpus: Corpus) -> float:
    """On gold words and sentences."""
    import spacy
    from spacy.tokens import Doc

    nlp, right = spacy.load(folder), []
    for sentence in corpus.sentences:
        starts = [True] + [False] * (len(sentence.forms) - 1)
        parsed = nlp(Doc(nlp.vocab, sentence.forms, sent_starts=starts))
        arcs = ((0 if x.head == x else x.head.i + 1, x.dep_.lower()) for x in parsed)
        gold = zip(sentence.layers["head"], sentence.layers["deprel"], strict=True)
        right += [a == b for a, b in zip(arcs, gold, strict=True)]
    return 100 * sum(right) / len(right)


def trained_spacy(data: Path, folder: Path) -> Path:
    """Train the pipeline into the folder, unless it is there already."""
    model = folder / "model-last"
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        config = folder / "config.cfg"
        _spacy("init", "config", config, "-F", "-l", "fa", "-p", COMPONENTS, "-o", "efficiency")
        for part in ("train", "dev"):
            _spacy("convert", data / f"seraji/{part}.conllu", folder, "--n-sents", "10")
        paths = ["--paths.train", folder / "train.spacy", "--paths.dev", folder / "dev.spacy"]
        steps = ["--training.max_steps", STEPS, "--training.eval_frequency", STEPS // 2]
        _spacy("train", config, "--output", folder, *paths, *steps)
        (folder / "done").touch()
    return model


def _spacy(*arguments: object) -> None:
    subprocess.run(
        [sys.executable, "-m", "spacy", *map(str, arguments)], check=True, stdout=sys.stderr
    )
