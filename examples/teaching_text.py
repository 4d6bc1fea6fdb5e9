"""Draw the raw text that one model labels, so that the next can learn from it.

Every tenth document of a raw corpus is left out, for the benchmarks and the audits.
"""

from pathlib import Path
from random import Random

from dastur.corpora.files import read_corpus
from dastur.corpora.formats.unlabelled import typed_documents

# The share of each corpus that the teachers label. Debates and poems repeat themselves.
FOR_TEACHERS = {
    "raw/news-web.jsonl.gz": 1,
    "raw/wikipedia.jsonl.gz": 1,
    "raw/sentences.jsonl.gz": 1,
    "raw/blogs.jsonl.gz": 1,
    "raw/reviews.jsonl.gz": 1,
    "raw/tweets.jsonl.gz": 0.8,
    "raw/debates.jsonl.gz": 0.6,
    "raw/poetry.jsonl.gz": 0.2,
    # The labelled corpora each have some layers only, and the teachers give them the rest.
    "seraji/train.conllu": 1,
    "perdt/gold.conllu": 1,
    "perdt/train-reconstructed.conllu": 1,
    "iperudt/train.conllu": 1,
    "entities/news-train.tsv.gz": 1,
    "entities/tweets-train.tsv.gz": 1,
    "entities/wikiann.tsv.gz": 1,
    "ezafe/farsdat.tsv.gz": 1,
}

# What `accurate` labels later: edited prose, and then varied text once it knows everyday sentences.
PROSE = {"raw/news-isna.jsonl.gz": 0.75, "raw/laws.jsonl.gz": 0.3}
VARIED = {
    "raw/sentences.jsonl.gz": 0.6,
    "raw/farstail.jsonl.gz": 0.4,
    "raw/tech-docs.jsonl.gz": 0.3,
    "raw/wikipedia-more.jsonl.gz": 0.5,
    "raw/reviews.jsonl.gz": 0.3,
    "raw/tweets-more.jsonl.gz": 0.5,
}


def lines_of(path: Path) -> list[str]:
    if path.parent.name == "raw":
        texts = typed_documents(str(path), "train")
        lines = (line for text in texts for line in text.splitlines())
    else:
        lines = (sentence.text for sentence in read_corpus(str(path)).sentences)
    return [*dict.fromkeys(filter(None, map(str.strip, lines)))]


def write_teaching_text(data: Path, out: Path, shares: dict[str, float]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name, share in shares.items():
        lines = lines_of(data / name)
        taken = Random(0).sample(lines, round(share * len(lines)))
        file = out / f"{name.partition('.')[0].replace('/', '-')}.txt"
        file.write_text("".join(f"{line}\n" for line in taken), "utf-8")
