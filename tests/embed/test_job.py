import shutil
import subprocess
import sys
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import KeyedVectors

from dastur.cli import main
from dastur.models.embeddings import METHODS, vectors_from

from ..explore.support import BOOKS, GOES, plain, publish
from ..pipelines.support import IN_PROCESS, PATIENCE_SECONDS, annotate
from .support import TOPICS, invent_sentences, learned_topics

RELEASE = Path(__file__).parents[1] / "releases/0.1.0"
FILES = ["words.parquet", "words.vec"]


@pytest.fixture
def texts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    lines = (" ".join(words).replace("ک", "ك") + ".\n" for words in invent_sentences(600))
    (folder / "a.txt").write_text("".join(lines))
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "vectors"


def embed(*arguments):
    return main(["embed", *map(str, arguments), "--size=16", "--workers=1", *IN_PROCESS])


def counts_in(out):
    table = pq.read_table(out / "words.parquet")
    return dict(zip(table["word"].to_pylist(), table["count"].to_pylist(), strict=True))


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("method", METHODS)
def test_raw_text_gives_vectors_of_normalised_words(texts, out, method, monkeypatch):
    monkeypatch.setattr("dastur.pipelines.embed.training.OCCURRENCES_A_SHARD", 20_000)
    assert embed(texts, "-o", out, "--method", method) == 0
    assert names_in(out) == FILES
    words, vectors = vectors_from(str(out), [], 0)
    assert learned_topics(words, vectors)
    by_gensim = KeyedVectors.load_word2vec_format(out / "words.vec")
    assert by_gensim.index_to_key == words
    assert np.array_equal(by_gensim.vectors, vectors)


def test_a_local_run_and_a_graph_that_repeats_every_phase_agree(texts, tmp_path):
    arguments = [texts, "--method=glove", "--epochs=1", "-o"]
    assert embed(*arguments, tmp_path / "expected", "--direct_runner_bundle_repeat=1") == 0
    command = [sys.executable, "-m", "dastur", "embed", "--size=16", *arguments, tmp_path / "out"]
    subprocess.run(command, check=True, timeout=PATIENCE_SECONDS)
    assert names_in(tmp_path / "out") == FILES
    vectors, expected = (vectors_from(str(tmp_path / n), [], 0) for n in ("out", "expected"))
    assert vectors[0] == expected[0]
    assert np.allclose(vectors[1], expected[1], atol=1e-4)


@pytest.mark.parametrize(
    ("unit", "expected"), [("word", {"کتاب‌های", "می‌رود"}), ("lemma", {"کتاب", "رفت"})]
)
def test_a_dataset_gives_its_own_units_once(tmp_path, out, unit, expected):
    dataset = publish(tmp_path / "dataset", {"a": [[BOOKS, GOES, plain("New York")] * 10]})
    assert embed(dataset, f"{dataset}/", "-o", out, "--unit", unit) == 0
    assert counts_in(out).items() >= dict.fromkeys([*expected, "New_York"], 10).items()


@pytest.mark.parametrize("is_dataset", [False, True])
def test_sentences_in_other_languages_are_left_out(texts, tmp_path, out, is_dataset):
    (texts / "b.txt").write_text("The weather is cold in the north of the country today.\n" * 20)
    if is_dataset:
        assert annotate(texts, "-o", tmp_path / "dataset") == 0
    assert embed(tmp_path / "dataset" if is_dataset else texts, "-o", out, "--epochs=1") == 0
    assert counts_in(out).keys() >= set(chain(*TOPICS))
    assert [word for word in counts_in(out) if word.isascii()] == ["."]


def test_a_dataset_from_before_languages_were_marked_counts_as_persian(out, monkeypatch):
    monkeypatch.setattr("dastur.pipelines.embed.training.FEWEST_WORDS", 1)
    dataset = RELEASE / "dataset"
    assert embed(dataset, "-o", out, "--min-count=1", "--epochs=1") == 0
    stored = pq.read_table(next(dataset.glob("*.parquet")))["words"].combine_chunks()
    assert sum(counts_in(out).values()) == len(stored.flatten())


def test_the_vectors_of_release_0_1_0_open_and_can_be_replaced(texts, out):
    shutil.copytree(RELEASE / "vectors", out)
    by_gensim = KeyedVectors.load_word2vec_format(out / "words.vec")
    for source in (out, out / "words.vec"):
        words, vectors = vectors_from(str(source), [], 0)
        assert words == by_gensim.index_to_key
        assert np.array_equal(vectors, by_gensim.vectors)
    assert embed(texts, "-o", out, "--epochs=1") == 0


def test_morphology_is_the_analysis_without_its_stem(tmp_path, out):
    (tmp_path / "a.txt").write_text("ستارگان می‌روند\n" * 60)
    assert embed(tmp_path / "a.txt", "-o", out, "--unit=morphology") == 0
    assert counts_in(out) == {"|-ه+گ|ان": 60, "می||ند": 60}


def test_a_second_run_neither_reads_its_output_nor_keeps_leftovers(texts):
    assert embed(texts, "-o", texts, "--epochs=1") == 0
    first = counts_in(texts)
    (leftover := texts / "_embedding-0123456789ab").mkdir()
    (leftover / "vocabulary").touch()
    assert embed(texts, "-o", texts, "--epochs=1") == 0
    assert counts_in(texts) == first
    assert names_in(texts) == ["a.txt", *FILES]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "too little Persian text"),
        ("a.txt", "کتاب من\n".encode() * 10, "too little Persian text"),
        ("a.txt", " ".join(map(str, range(200))).encode(), "--min-count 5"),
        ("b.jsonl", b"{\n", "b.jsonl, record 0"),
        ("b.txt.gz", b"", "is cut short"),
    ],
    ids=["empty", "short", "no repeats", "rejects", "unreadable"],
)
def test_bad_input_is_one_line_and_writes_no_vectors(texts, out, capsys, name, content, message):
    (texts / name).write_bytes(content)
    assert embed(texts, "-o", out) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not list(out.glob("words.*"))


def test_other_vectors_and_datasets_are_not_written_over(texts, tmp_path, capsys):
    (texts / "words.vec").write_text("mine")
    pq.write_table(pa.table({"word": ["mine"]}), tmp_path / "words.parquet")
    for output in (texts, tmp_path):
        assert embed(texts, "-o", output) == 1
        assert "which dastur did not write" in capsys.readouterr().err
    assert embed(texts, "-o", publish(tmp_path / "dataset", {})) == 1
    assert "The output is a dataset" in capsys.readouterr().err


def test_a_dataset_without_the_unit(tmp_path, out, capsys):
    dataset = publish(tmp_path / "dataset", {"a": [[GOES]]}, layers=["pos"])
    assert embed(dataset, "-o", out, "--unit=lemma") == 1
    assert "without the layer lemma" in capsys.readouterr().err
