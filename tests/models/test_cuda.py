"""All that needs a GPU. Run it with: pytest tests/models/test_cuda.py"""

from pathlib import Path

import pyarrow.parquet as pq
import pytest
import torch

import dastur
from dastur.models.folder import NAMES

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

EXAMPLES = Path(__file__).parents[2] / "examples/texts/library.txt"
FIELDS = ("norm", "lemma", "upos", "xpos", "feats", "ezafe", "head", "deprel", "entity")


def labels(table):
    return [word[field] for row in table["words"].to_pylist() for word in row for field in FIELDS]


def agreement(first, second):
    pairs = [*zip(labels(first), labels(second), strict=True)]
    return sum(a == b for a, b in pairs) / len(pairs)


@pytest.mark.parametrize("model", NAMES)
def test_a_gpu_agrees_with_the_cpu(model):
    texts = EXAMPLES.read_text().splitlines()
    cpu, gpu = (dastur.load(model, device=device).annotate(texts) for device in ("cpu", "cuda"))
    assert agreement(cpu, gpu) > 0.99


def test_the_job_runs_on_a_gpu(run, annotator, tmp_path):
    run("annotate", EXAMPLES, "-o", tmp_path / "out", "--device", "cuda")
    [part] = (tmp_path / "out").glob("*.parquet")
    expected = annotator.annotate(EXAMPLES.read_text().splitlines())
    assert agreement(pq.read_table(part), expected) > 0.99


@pytest.mark.parametrize(
    "recipe", ["blstm --vectors random", "accurate --encoder {encoder} --set model.width=64"]
)
def test_a_network_is_trained_on_a_gpu(train, run, toy, recipe):
    model = train(f"{recipe} --device cuda --epochs 4 --set schedule.batch_words=100")
    scores = run("evaluate", toy / "test.txt", "--model", model, "--device", "cpu", "--json")
    assert scores["pos"]["accuracy"] > 90
