"""Toy corpora from a small grammar, and a toy encoder, so that every recipe trains in seconds."""

import json
from random import Random

import pytest

from dastur.cli import main

NOUNS = "کتاب درخت معلم باغ شهر کودک دفتر اسب سیب نان".split()  # noqa: SIM905
ADJECTIVES = ["بزرگ", "سبز", "خوب", "بلند"]
VERBS = {"دید": "دید", "می\u200cبیند": "دید", "خرید": "خرید", "می\u200cخرد": "خرید"}


def toy_sentence(random):
    """Rows of form, lemma, UPOS, XPOS, head, relation and ezafe."""
    rows = []
    phrases = [("nsubj", None, None), ("obj", None, "را"), ("obl", "در", None)]
    for relation, before, after in phrases[: random.randint(2, 3)]:
        head = len(rows) + 1 + bool(before)
        noun, plural, modified = random.choice(NOUNS), random.random() < 0.3, random.random() < 0.5
        if before:
            rows.append([before, before, "ADP", "P", head, "case", False])
        form = noun + ("\u200cها" + "ی" * modified) * plural
        rows.append([form, noun, "NOUN", "N_PL" if plural else "N_SING", None, relation, modified])
        if modified:
            adjective = random.choice(ADJECTIVES)
            rows.append([adjective, adjective, "ADJ", "ADJ_SIM", head, "amod", False])
        if after:
            rows.append([after, after, "PART", "P", head, "case", False])
    verb, lemma = random.choice([*VERBS.items()])
    rows.append([verb, lemma, "VERB", "V_PA" if verb == lemma else "V_PRS", 0, "root", False])
    rows.append([".", ".", "PUNCT", "DELM", None, "punct", False])
    return [[*row[:4], len(rows) - 1 if row[4] is None else row[4], *row[5:]] for row in rows]


def toy_names(rows):
    """The noun after در is a place, with its adjective."""
    lines, tag = [], "O"
    for form, _, _, _, _, relation, _ in rows:
        tag = (
            "B-LOC" if relation == "obl" else "I-LOC" if relation == "amod" and tag != "O" else "O"
        )
        lines.append(f"{form}\t{tag}\n")
    return "".join(lines)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("toy"), Random(0)
    for part, size in (("train", 300), ("test", 40)):
        sentences = [toy_sentence(random) for _ in range(size)]
        (folder / f"{part}.iob").write_text("\n".join(map(toy_names, sentences)))
        with (
            (folder / f"{part}.txt").open("w") as tags,
            (folder / f"{part}.conllu").open("w") as trees,
        ):
            for rows in sentences:
                for i, (form, lemma, upos, xpos, head, relation, ezafe) in enumerate(rows, 1):
                    print(form, xpos + "_GEN" * ezafe, sep="\t", file=tags)
                    misc = "Ezafe=Yes" if ezafe else "_"
                    columns = i, form, lemma, upos, xpos, "_", head, relation, "_", misc
                    print(*columns, sep="\t", file=trees)
                print(file=trees)
    return folder


@pytest.fixture(scope="session")
def toy_encoder(toy):
    """Untrained, and with room for so few pieces that most sentences take several rows."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    words = sorted({line.split("\t")[0] for line in (toy / "train.txt").read_text().splitlines()})
    vocabulary = ["<unk>", "<s>", "</s>", "▁", *(f"▁{word}" for word in words)]
    pieces = Tokenizer(models.Unigram([(piece, -1.0) for piece in vocabulary], unk_id=0))
    pieces.pre_tokenizer = pre_tokenizers.Metaspace()
    pieces.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    folder = toy / "encoder"
    PreTrainedTokenizerFast(tokenizer_object=pieces).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 10}
    config = BertConfig(vocab_size=100, num_hidden_layers=2, num_attention_heads=2, **sizes)
    model = BertModel(config)
    # Embeddings are never tuned, so random positions would drown the words for good.
    model.embeddings.position_embeddings.weight.data.zero_()
    model.save_pretrained(folder)
    return folder


@pytest.fixture
def run(capsys):
    """Run a command, and return what it prints, parsed if it is JSON."""

    def run(*arguments):
        capsys.readouterr()
        status = main([*map(str, arguments)])
        output, errors = capsys.readouterr()
        assert status == 0, errors
        return json.loads(output) if "--json" in arguments else output + errors

    return run


@pytest.fixture
def train(run, toy, toy_encoder, tmp_path):
    def train(command, corpus="txt", name="model"):
        options = command.format(encoder=toy_encoder).split()
        run("train", *options, "--train", toy / f"train.{corpus}", "-o", tmp_path / name)
        return tmp_path / name

    return train
