"""A model with adapters holds only its own weights, and finds its encoder elsewhere."""

import shutil

import pytest
import torch
from transformers import AutoModel

import dastur
from dastur.models.folder import ModelFolder


@pytest.fixture
def moved(train, toy_encoder, tmp_path):
    """A model whose encoder is no longer where it was, and where it is now."""
    encoder = shutil.copytree(toy_encoder, tmp_path / "encoder")
    small = "--set model.width=32 --set model.context.size=16 --set model.words.hashed.rows=512"
    model = train(
        f"accurate --encoder {encoder} {small} --set schedule.learning_rate=1e-2 --epochs 6"
    )
    return model, encoder.rename(tmp_path / "elsewhere")


def test_a_missing_encoder_gets_a_message_whose_cure_works(moved, monkeypatch):
    model, folder = moved
    assert not any(".transformer." in name for name in ModelFolder(model).read("tagger").arrays)
    with pytest.raises(dastur.DasturError, match="set DASTUR_ENCODER"):
        dastur.load(model)
    monkeypatch.setenv("DASTUR_ENCODER", str(folder))
    [words] = dastur.load(model, layers=["pos"]).annotate(["کودک نان را دید"])["words"].to_pylist()
    assert [word["xpos"] for word in words] == ["N_SING", "N_SING", "P", "V_PA"]


def test_another_encoder_is_refused(moved, monkeypatch):
    model, folder = moved
    other = AutoModel.from_pretrained(folder)
    torch.nn.init.normal_(other.embeddings.LayerNorm.bias)
    other.save_pretrained(folder)
    monkeypatch.setenv("DASTUR_ENCODER", str(folder))
    with pytest.raises(dastur.DasturError, match="is not the encoder"):
        dastur.load(model)
