import json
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
from gensim.models.fasttext import load_facebook_model, load_facebook_vectors

from dastur.models.embeddings import METHODS, vectors_from

from ..explore.support import BOOKS, GOES, plain, publish
from ..pipelines.support import (  # noqa: F401
    IN_PROCESS,
    PATIENCE_SECONDS,
    _less_waiting,
    annotate,
    without_workers,
)
from .support import TOPICS, invent_sentences, learned_topics

RELEASES = Path(__file__).parents[1] / "releases"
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
    return without_workers("embed", *arguments, "--size=16", "--workers=1")


def counts_in(out):
    table = pq.read_table(out / "words.parquet")
    return dict(zip(table["word"].to_pylist(), table["count"].to_pylist(), strict=True))


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("method", METHODS)
def test_raw_text_gives_vectors_of_normalised_words(texts, out, method, monkeypatch):
    monkeypatch.setattr("dastur.pipelines.embed.training.OCCURRENCES_A_SHARD", 20_000)
    assert embed(texts, "-o", out, "--method", method, *IN_PROCESS) == 0
    assert names_in(out) == ["words.bin"] * (method == "fasttext") + FILES
    words, vectors = vectors_from(str(out), [], 0)
    assert learned_topics(words, vectors)
    by_gensim = KeyedVectors.load_word2vec_format(out / "words.vec")
    assert by_gensim.index_to_key == words
    assert np.array_equal(by_gensim.vectors, vectors)


@pytest.mark.parametrize("options", [[], ["--plain"]])
def test_words_bin_has_the_same_vectors_and_one_for_an_unseen_word(texts, out, options):
    assert embed(texts, "-o", out, "--method=fasttext", *options) == 0
    words, vectors = vectors_from(str(out), [], 0)
    found = load_facebook_model(str(out / "words.bin")).wv
    assert np.allclose(found[words], vectors, atol=1e-4)
    known = list(chain(*TOPICS))
    for unseen, topic in zip(["کتابخانه", "آشپزخانه", "مسافرخانه"], TOPICS, strict=True):
        assert unseen not in words
        assert found.most_similar_to_given(unseen, known) in topic
    assert (out / "words.bin").stat().st_size < 1 << 20


def test_fasttext_itself_reads_words_bin_as_gensim_does(texts, out):
    fasttext = pytest.importorskip("fasttext")
    # In the file, a NUL ends each word.
    (texts / "b.jsonl").write_text((json.dumps({"text": "کتاب\0قلم \0 دفتر a\0b"}) + "\n") * 10)
    assert embed(texts, "-o", out, "--method=fasttext", "--epochs=1") == 0
    path = str(out / "words.bin")
    model, by_gensim = fasttext.load_model(path), load_facebook_vectors(path)
    assert set(model.words) == set(counts_in(out))
    for word in [*model.words, "کتابخانه", "unseen"]:
        assert by_gensim[word].any()
        assert np.allclose(model[word], by_gensim[word], atol=1e-4)


def test_words_bin_goes_with_the_vectors_that_it_belongs_to(texts):
    for method, own in [("fasttext", ["words.bin"]), ("fasttext", ["words.bin"]), ("cbow", [])]:
        assert embed(texts, "-o", texts, "--method", method, "--epochs=1") == 0
        assert names_in(texts) == ["a.txt", *own, *FILES]


def test_a_users_own_words_bin_is_kept(texts, out, capsys):
    shutil.copytree(RELEASES / "0.2.0/vectors", out)
    (out / "words.bin").write_text("mine")
    assert embed(texts, "-o", out, "--epochs=1") == 0
    assert embed(texts, "-o", out, "--method=fasttext") == 1
    assert "words.bin, which dastur did not write" in capsys.readouterr().err
    assert (out / "words.bin").read_text() == "mine"


@pytest.mark.parametrize("method", METHODS)
def test_vectors_are_centred_unless_plain(texts, out, method):
    for options in ([], ["--plain"]):
        assert embed(texts, "-o", out, "--method", method, "--epochs=2", *options) == 0
        vectors = vectors_from(str(out), [], 0)[1]
        assert np.allclose(vectors.mean(axis=0), 0, atol=1e-5) == (not options)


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
    assert embed(dataset, f"{dataset}/", "-o", out, "--unit", unit, *IN_PROCESS) == 0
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
    dataset = RELEASES / "0.1.0/dataset"
    assert embed(dataset, "-o", out, "--min-count=1", "--epochs=1") == 0
    stored = pq.read_table(next(dataset.glob("*.parquet")))["words"].combine_chunks()
    assert sum(counts_in(out).values()) == len(stored.flatten())


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_the_vectors_of_a_release_open_and_can_be_replaced(texts, out, release):
    shutil.copytree(RELEASES / release / "vectors", out)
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
    assert embed(texts, "-o", out, *IN_PROCESS) == 1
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
