"""The two ways to run a bundled model: exported graphs on a CPU, and torch on a GPU."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import dastur
from dastur.corpora.formats.annotated import stored_words
from dastur.models.folder import ModelFolder
from dastur.models.inference.prediction import predict
from dastur.models.neural.batches import TensorBatch
from dastur.models.neural.network import Network, load_network
from dastur.models.neural.pretrained.quantisation import QuantisedLinear, input_spread
from dastur.models.taggers import Tagger
from dastur.text.words import Words

EXAMPLES = Path(__file__).parents[2] / "examples/texts/library.txt"
TASKS = ["tag", "ezafe", "tree"]


@pytest.fixture(scope="module")
def sentences(annotator):
    rows = annotator.annotate(EXAMPLES.read_text().splitlines())["words"].to_pylist()
    return [[word["norm"] for word in row] for row in rows]


@pytest.fixture(scope="module")
def many(sentences):
    """Every start and end of the example sentences, which makes some thousands of words."""
    cuts = [(words, cut) for words in sentences for cut in range(1, len(words))]
    return [part for words, cut in cuts for part in (words[:cut] + words[-1:], words[cut - 1 :])]


@pytest.fixture(scope="module")
def graphs():
    return Tagger.load(ModelFolder().read("tagger"), "cpu").backend


@pytest.fixture(scope="module")
def network(graphs):
    arrays = ModelFolder().read("tagger").arrays
    return load_network(graphs.config, graphs.labels, arrays, "cpu").float()


def labels(backend, sentences):
    columns = predict(backend, Words.of(sentences), TASKS)
    return np.array([[*map(str, columns[name].to_list())] for name in sorted(columns)])


def test_the_graphs_agree_with_the_modules_that_they_were_traced_from(graphs, network, many):
    assert (labels(graphs, many) == labels(network, many)).mean() > 0.995


def test_integers_give_a_sentence_the_same_scores_in_any_batch(graphs, many):
    @settings(max_examples=30)
    @given(st.lists(st.sampled_from(many), min_size=2, max_size=6))
    def check(sentences):
        alone, together = (predict(graphs, Words.of(x), TASKS) for x in (sentences[:1], sentences))
        for layer in ("tag", "ezafe", "deprel"):
            first = together[layer].confidence[: len(sentences[0])]
            assert first == pytest.approx(alone[layer].confidence, abs=1e-3)

    check()


def test_threads_change_nothing(graphs, many, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    expected = labels(graphs, many * 3)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    with ThreadPoolExecutor(2) as callers:
        for found in callers.map(labels, [graphs] * 2, [many * 3] * 2):
            assert (found == expected).all()


@pytest.mark.parametrize("room", [2, 0])
def test_running_out_of_memory_halves_the_batch(network, sentences, monkeypatch, room):
    expected, read, sizes = labels(network, sentences), Network._read, []

    def small_device(self, batch, *rest):
        sizes.append(len(batch.places))
        if len(batch.places) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return read(self, batch, *rest)

    monkeypatch.setattr(Network, "_read", small_device)
    if room:
        assert (labels(network, sentences) == expected).all()
        assert sizes[0] > room
    else:
        with pytest.raises(MemoryError, match="out of memory"):
            labels(network, sentences)


@pytest.mark.parametrize("capability", ["AVX2", "DEFAULT"])
def test_an_integer_layer_is_near_its_floats_despite_a_huge_feature(monkeypatch, capability):
    if capability == "DEFAULT":
        monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    torch.manual_seed(0)
    linear, integers = torch.nn.Linear(64, 32).requires_grad_(False), QuantisedLinear(64, 32)
    rows = torch.randn(400, 64) + 50 * torch.eye(64)[0]
    integers.load_state_dict(QuantisedLinear.weights_like(linear, input_spread(rows[:200])))
    assert (integers(rows[200:]) - linear(rows[200:])).abs().max() < 0.04
    assert torch.allclose(integers(rows[:1]), integers(rows)[:1], atol=1e-5)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_a_clear_error():
    with pytest.raises(dastur.DasturError, match="No CUDA GPU"):
        dastur.load(device="cuda")


@pytest.mark.parametrize("task", ["tag", "ezafe", "tree"])
def test_every_tensor_of_a_training_step_is_on_the_networks_device(graphs, annotator, task):
    """torch's meta device refuses a tensor from the CPU, as a GPU does."""
    rows = annotator.annotate(EXAMPLES.read_text().splitlines())
    words = stored_words(rows, ["ezafe", "head", "deprel"])
    words = words.with_layers({"tag": words.column.map(lambda _: "NOUN\tN_SING\tNumber=Sing")})
    network = Network(graphs.config, graphs.labels).to("meta")
    batch = TensorBatch(words, network.config.windows(words), network.device)
    assert network.loss(batch, [task]).device.type == "meta"
