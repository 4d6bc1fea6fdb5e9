"""A model with adapters holds only its own weights, and finds its encoder elsewhere."""

import shutil

import pytest
import torch
from transformers import AutoModel, XLMRobertaConfig, logging

import dastur
from dastur.models.folder import ModelFolder
from dastur.models.neural.pretrained.encoders import AdaptedEncoder
from dastur.models.neural.pretrained.transformer import load_pretrained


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


def other_than(encoder, folder):
    shutil.copytree(encoder, folder)
    other = AutoModel.from_pretrained(folder)
    torch.nn.init.normal_(other.embeddings.LayerNorm.bias)
    other.save_pretrained(folder)
    return str(folder)


def test_another_encoder_is_refused(moved, monkeypatch, tmp_path):
    model, folder = moved
    monkeypatch.setenv("DASTUR_ENCODER", other_than(folder, tmp_path / "encoder"))
    with pytest.raises(dastur.DasturError, match="is not the encoder"):
        dastur.load(model)


def test_the_environment_does_not_replace_a_recipes_encoder(toy_encoder, monkeypatch, tmp_path):
    def prepared():
        return AdaptedEncoder.prepare([], name=str(toy_encoder), kept_share=1)

    undisturbed = prepared()
    monkeypatch.setenv("DASTUR_ENCODER", other_than(toy_encoder, tmp_path / "other"))
    assert prepared() == undisturbed


def test_an_encoder_whose_tokenizer_never_arrived_is_refused(tmp_path):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = XLMRobertaConfig(vocab_size=50, num_hidden_layers=1, **sizes)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    verbosity = logging.get_verbosity()
    with pytest.raises(dastur.DasturError, match="its tokenizer is missing"):
        load_pretrained(str(tmp_path))
    assert logging.get_verbosity() == verbosity
