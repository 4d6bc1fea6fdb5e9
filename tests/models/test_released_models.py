"""The models that release 0.1.0 stored give what their toy grammar says."""

from pathlib import Path

import pytest

import dastur

MODELS = Path(__file__).parents[1] / "releases/0.1.0/models"
TEXT = "کودک بزرگ سیب ها را می خرد."
TAGS = ["N_SING", "ADJ_SIM", "N_PL", "P", "V_PRS", "DELM"]
TREE = {"head": [5, 1, 5, 3, 0, 5], "lemma": ["کودک", "بزرگ", "سیب", "را", "خرید", "."]}
EXPECTED = {
    "mle": {"xpos": TAGS},
    "crf": {"ezafe": [True, False, False, False, False, False]},
    "hmm": {"role": ["subject", None, "object", "particle", "verb", None]},
    "blstm": {"xpos": TAGS},
    "exported": {"xpos": TAGS, **TREE},
    "frozen-encoder": {"xpos": TAGS, **TREE},
    "tuned-encoder": {"xpos": TAGS},
    "text-layer": {"xpos": TAGS},
}


@pytest.mark.parametrize("name", sorted(path.name for path in MODELS.iterdir()))
def test_a_released_model_opens(name):
    [words] = dastur.load(MODELS / name, device="cpu").annotate([TEXT])["words"].to_pylist()
    assert {field: [word[field] for word in words] for field in EXPECTED[name]} == EXPECTED[name]
