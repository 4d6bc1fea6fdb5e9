"""The models that earlier releases stored give what their toy grammar says."""

from pathlib import Path

import pytest

import dastur

RELEASES = Path(__file__).parents[1] / "releases"
TEXT = "کودک بزرگ سیب ها را می خرد."
TAGS = ["N_SING", "ADJ_SIM", "N_PL", "P", "V_PRS", "DELM"]
LEMMAS = ["کودک", "بزرگ", "سیب", "را", "خرید", "."]
PARSED = {"xpos": TAGS, "head": [5, 1, 5, 3, 0, 5], "lemma": LEMMAS}
EXPECTED = {
    "mle": {"xpos": TAGS},
    "crf": {"ezafe": [True, False, False, False, False, False]},
    "hmm": {"role": ["subject", None, "object", "particle", "verb", None]},
    "blstm": {"xpos": TAGS},
    "exported": PARSED,
    "fine-tuned": PARSED | {"upos": ["PROPN", "ADJ", "NOUN", "PART", "VERB", "PUNCT"]},
    "adapters": PARSED,
    "frozen-encoder": PARSED,
    "tuned-encoder": {"xpos": TAGS},
    "text-layer": {"xpos": TAGS},
    "lemma-tables": {"lemma": LEMMAS},
    "own-lemmas": {"lemma": ["کودک", "بزرگ", "سیب", "را", "خریدن", "."]},
}


@pytest.mark.parametrize(
    "model", sorted(RELEASES.glob("*/models/*")), ids=lambda x: f"{x.parts[-3]}-{x.name}"
)
def test_a_released_model_opens(model, monkeypatch):
    monkeypatch.setenv("DASTUR_ENCODER", str(model.parents[1] / "encoder"))
    [words] = dastur.load(model, device="cpu").annotate([TEXT])["words"].to_pylist()
    expected = EXPECTED[model.name]
    assert {field: [word[field] for word in words] for field in expected} == expected
