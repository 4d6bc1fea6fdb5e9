import json
import shutil

import pytest

import dastur
from dastur.cli import main
from dastur.corpora.files import read_corpus
from dastur.models.folder import BUNDLED, NAMES, TEXT_LAYER, ModelFolder, has_transformer, identify
from dastur.models.taggers import Tagger
from dastur.text.words import Words
from dastur.training.neural import loop as training
from dastur.training.recipe import recipe_names

QUICK = "--set schedule.batch_words=100 --epochs 3"
ENCODER = f"{QUICK} --encoder {{encoder}} --set schedule.learning_rate=5e-3"
SMALL = f"{QUICK} --set model.words.hashed.rows=512"
FAST = f"{SMALL} --set model.words.pieces.encoder={{encoder}} --set model.exported=false"
ACCURATE = f"{SMALL} {ENCODER} --set model.width=64 --set model.context.size=32"

# test_rebuild.py trains these.
BUILT_ELSEWHERE = ["accurate-distilled", "fast-distilled", "text"]

RECIPES = {
    "mle": "",
    "crf1": "",
    "crf2": "",
    "npt": QUICK,
    "convs2s": f"{QUICK} --vectors random",
    "blstm": QUICK,
    "blstm-cnn": QUICK,
    "mbert": ENCODER,
    "xlmr": ENCODER,
    "hmm": "--task pos",
    "fast": FAST,
    "accurate": ACCURATE,
    "teacher": f"{ACCURATE} --task pos",
}


def test_every_recipe_is_listed_and_tested(run):
    lines = run("train", "--list").splitlines()
    listed = [line.split()[0] for line in lines if line.startswith(" ")]
    assert listed[:2] == ["fast", "accurate"]
    assert listed == recipe_names()
    tuning = {"fast-everyday", "accurate-everyday", "accurate-rehearsed"}
    assert {*listed} == {*RECIPES, *BUILT_ELSEWHERE, *tuning}


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_learns_parts_of_speech(train, run, toy, recipe):
    model = train(f"{recipe} {RECIPES[recipe]}")
    assert run("evaluate", toy / "test.txt", "--model", model, "--json")["pos"]["accuracy"] > 90


@pytest.mark.parametrize("command", ["crf2 --task ezafe", f"blstm {QUICK} --task pos --task ezafe"])
def test_ezafe_is_learned_alone_or_beside_tags(train, run, toy, command):
    assert (
        run("evaluate", toy / "test.txt", "--model", train(command), "--json")["ezafe"]["f1"] > 90
    )


@pytest.mark.parametrize("recipe", ["crf2", "blstm-cnn", "xlmr"])
def test_a_model_carries_the_ezafe_model_that_feeds_it(train, run, toy, recipe):
    helper = train("crf1 --task ezafe", name="helper")
    model = train(f"{recipe} {RECIPES[recipe]} --ezafe-from {helper}")
    shutil.rmtree(helper)
    assert run("evaluate", toy / "test.txt", "--model", model, "--json")["pos"]["accuracy"] > 90


@pytest.mark.parametrize(
    "command", [f"fast {FAST} --set model.exported=true", f"accurate {ACCURATE}"], ids=len
)
def test_every_layer_of_a_treebank_is_learned(train, run, toy, command):
    scores = run("evaluate", toy / "test.conllu", "--model", train(command, "conllu"), "--json")
    assert min(scores["conll18"][metric] for metric in ("UPOS", "Lemmas", "LAS")) > 90
    assert scores["role"]["tags"]["object"]["f1"] > 90


def test_a_student_learns_from_a_teachers_dataset_alone(train, run, toy, toy_encoder, tmp_path):
    teacher = train(f"accurate {ACCURATE}", "conllu", "teacher")
    assert has_transformer(teacher)
    sentences = read_corpus(str(toy / "train.conllu")).sentences
    (tmp_path / "raw.txt").write_text("\n".join(sentence.text for sentence in sentences))
    layers = "--layers=pos,ezafe,tree"
    run("annotate", tmp_path / "raw.txt", "--model", teacher, layers, "-o", tmp_path / "labelled")
    options = FAST.format(encoder=toy_encoder).split()
    run("train", "fast", *options, "--train", tmp_path / "labelled", "-o", tmp_path / "student")
    assert ModelFolder(tmp_path / "student").settings("tagger")["tasks"] == ["tag", "ezafe", "tree"]
    scores = run("evaluate", toy / "test.conllu", "--model", tmp_path / "student", "--json")
    assert min(scores["pos"]["accuracy"], scores["tree"]["las"], scores["ezafe"]["f1"]) > 90


def test_a_folder_that_is_no_dataset_is_refused(tmp_path, capsys):
    assert main(["train", "mle", "--train", str(tmp_path), "-o", str(tmp_path / "model")]) == 1
    assert "is not a dataset" in capsys.readouterr().err


def test_a_training_that_starts_from_a_model_keeps_what_that_knew(train, run, toy):
    first = train(f"fast {FAST}", "conllu", "first")
    idle = f"fast {FAST} --epochs 1 --set schedule.learning_rate=1e-9"

    def las(command):
        model = train(command, "conllu")
        return run("evaluate", toy / "test.conllu", "--model", model, "--json")["tree"]["las"]

    assert las(f"{idle} --start {first}") > 90 > 50 > las(idle)


def test_confidence_falls_where_dev_shows_it_was_too_high(run, toy, toy_encoder, tmp_path):
    # One tag in four on dev is not what training taught.
    lines = (toy / "test.txt").read_text().splitlines()
    noisy = (f"{x.split()[0]}\tP" if i % 4 == 0 and x[0] != "." else x for i, x in enumerate(lines))
    (tmp_path / "dev.txt").write_text("\n".join(noisy))
    options = [*FAST.format(encoder=toy_encoder).split(), "--task", "pos", "-o", tmp_path / "model"]

    def confidence(*dev):
        run("train", "fast", *options, "--train", toy / "train.txt", *dev)
        tagger = Tagger.load(ModelFolder(tmp_path / "model").read("tagger"), "cpu")
        return tagger.tag(Words.of([["کودک", "نان", "را", "دید"]]), ["pos"])[
            "xpos"
        ].confidence.mean()

    assert confidence("--dev", tmp_path / "dev.txt") < 0.9 < 0.98 < confidence()


def test_a_trigram_hmm_finds_roles_that_a_unigram_one_cannot(train, run, toy):
    def accuracy(order):
        model = train(f"hmm --set model.order={order}", "conllu")
        return run("evaluate", toy / "test.conllu", "--model", model, "--json")["role"]["accuracy"]

    assert accuracy(3) > accuracy(1) + 10


def test_a_model_fills_its_own_column_and_the_bundled_one_the_others(train, words):
    model = train("mle --tagset coarse --set model.unseen=DEFAULT")
    text = "کودک زرافه را دید."
    found = dastur.load(model).annotate([text])["words"][0].as_py()
    assert [word["xpos"] for word in found] == ["N", "DEFAULT", "P", "V", "DELM"]
    for field in ("upos", "lemma", "head", "role"):
        assert [word[field] for word in found] == words(text, field)
    assert identify(model).tagset == "bijankhan-coarse"


def test_a_role_model_overrides_the_tree(train):
    model = train("mle --task role --set model.unseen=predicate", "conllu")
    [giraffe, *_] = dastur.load(model).annotate(["زرافه آمد."])["words"][0].as_py()
    assert (giraffe["deprel"], giraffe["role"]) == ("nsubj", "predicate")


def test_an_interrupted_training_resumes_to_the_same_weights(train, toy, tmp_path, monkeypatch):
    command, run_epoch, epochs = f"blstm {QUICK} --vectors random", training._run_epoch, []
    undisturbed = ModelFolder(train(command, name="undisturbed"))

    def interrupt_once(*arguments):
        epochs.append(arguments[-1])
        if epochs == [0, 1]:
            raise KeyboardInterrupt
        return run_epoch(*arguments)

    monkeypatch.setattr(training, "_run_epoch", interrupt_once)
    paths = ["--train", str(toy / "train.txt"), "-o", str(tmp_path / "model")]
    assert main(["train", *command.split(), *paths]) == 130
    assert ModelFolder(train(command)).checksums == undisturbed.checksums
    assert epochs == [0, 1, 1, 2]


def test_training_stops_when_dev_stops_improving(run, toy, tmp_path):
    (tmp_path / "dev.txt").write_text("کتاب\tNO_SUCH\n")
    options = ["--vectors", "random", "--epochs", 9, "--set", "schedule.patience=2"]
    corpora = ["--train", toy / "test.txt", "--dev", tmp_path / "dev.txt"]
    log = run("train", "blstm", *options, *corpora, "-o", tmp_path / "model")
    assert "Epoch 3" in log
    assert "Epoch 4" not in log


@pytest.mark.parametrize("splitting", [("--splits", 2), ("--folds", 3)])
def test_a_recipe_is_scored_on_splits_of_one_corpus(run, tmp_path, splitting):
    # Each sentence has a word of its own, which only a leak from test to train could make known.
    corpus = tmp_path / "corpus.txt"
    corpus.write_text(
        "".join(f"واژه{x}\tTAG{i}\n.\tDELM\n" for i, x in enumerate("بپتثجچحخدذرزژسشصضطظع"))
    )
    scores = run("evaluate", corpus, "--recipe", "mle", *splitting, "--json")["pos"]
    assert (scores["accuracy"], scores["known"], scores["unknown"]) == (50, 100, 0)
    assert len(scores["runs"]["accuracy"]) == splitting[1]


def test_a_text_layer_is_learned_from_a_data_folder(run, toy, tmp_path):
    data = shutil.copytree(toy, tmp_path / "data")
    (data / "words.csv").write_text("کتاب,noun_singular\nسیب,noun_singular\n")
    (data / "verbs.txt").write_text("دید#بین\nخرید#خر\n")
    line = json.dumps({"text": "کودک سیب\u200cها را می\u200cخرد. معلم باغ را دید."})
    (data / "raw.jsonl").write_text(f"{line}\n" * 40)
    (tmp_path / "own.toml").write_text("""
        kind = "mle"
        train = [{ path = "train.txt", tasks = ["pos"] }]
        [text]
        treebanks = ["train.conllu"]
        word_list = "words.csv"
        verb_stems = ["verbs.txt"]
        train = [{ path = "train.conllu", copies = 3 }, { path = "raw.jsonl", raw = true }]
        dev = [{ path = "test.conllu" }]
        splitter.model.words.hashed = { rows = 512, size = 16 }
        splitter.model.context = { kind = "convolutions", size = 16, dilations = [1], dropout = 0 }
        splitter.schedule = { epochs = 3, batch_words = 200, learning_rate = 1e-2 }
    """)
    run("train", tmp_path / "own.toml", "--data", data, "-o", tmp_path / "model")
    assert "splitter" in ModelFolder(tmp_path / "model")
    table = dastur.load(tmp_path / "model", layers=[]).annotate(
        ["اسب سیب ها را می بیند. کودک نان را خرید."]
    )
    assert [len(words) for words in table["words"]] == [5, 5]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("nonsense", "There is no recipe nonsense"),
        ("mle --task role", "has no labels for role"),
        ("crf2 --task pos --task ezafe", "learns one task"),
        ("crf2 --task ezafe --ezafe-from bundled", "both an input and a task"),
        ("mle --set schedule.epoch=3", "schedule.epoch is wrong"),
        ("blstm --vectors random --set model.context.depth=3", "settings for bilstm are wrong"),
        ("blstm-cnn --vectors random --set model.exported=true", "char-cnn cannot be exported"),
        ("mle --start fast", "needs a neural model"),
        ("xlmr --encoder ./no/such/folder", "could not be loaded"),
    ],
)
def test_a_mistake_gets_one_line(toy, tmp_path, capsys, command, message):
    paths = ["--train", str(toy / "train.txt"), "-o", str(tmp_path)]
    assert main(["train", *command.split(), *paths]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_model_never_overwrites_other_files(toy, tmp_path):
    (tmp_path / "tagger.json").write_text("mine")
    assert main(["train", "mle", "--train", str(toy / "train.txt"), "-o", str(tmp_path)]) == 1
    assert (tmp_path / "tagger.json").read_text() == "mine"


@pytest.mark.parametrize("file", ["model.json", "tagger.json"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{}")])
def test_a_damaged_model_is_refused_by_name(train, file, damage):
    model = train("mle")
    damage(model / file)
    with pytest.raises(dastur.DasturError, match=file):
        dastur.load(model)


@pytest.mark.parametrize("name", NAMES)
def test_a_bundled_model_is_small_and_holds_no_pickle(name):
    """The default is counted whole, with the parts that every model shares."""
    folders = [name, TEXT_LAYER] if name == "fast" else [name]
    files = [file for folder in folders for file in (BUNDLED / folder).iterdir()]
    assert {file.suffix for file in files} == {".json", ".safetensors"}
    assert sum(file.stat().st_size for file in files) <= 30_000_000


def test_a_model_in_the_working_directory_comes_before_a_bundled_one(train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert identify("fast").name == "fast"
    train("mle", name="fast")
    assert identify("fast").name == "mle"
