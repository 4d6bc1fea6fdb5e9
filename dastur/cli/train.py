"""Train a model from a recipe. If it is stopped, the same command resumes it.

examples:
  dastur train --list
  dastur train crf2 --task ezafe --train train.txt --dev dev.txt -o my-model
  dastur train fast --train train.conllu --dev dev.conllu -o my-model
  dastur train fast --start fast --train teacher-output --dev dev.conllu -o my-model
"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from dastur.cli.model_options import add_device_option
from dastur.errors import DasturError

if TYPE_CHECKING:
    from dastur.training.trainer import Trainer

TASKS = ("pos", "ezafe", "role", "phrase_role", "tag", "tree", "lemma", "entities")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", help="a name from --list, or a TOML file")
    parser.add_argument("--list", action="store_true", help="list the recipes")
    parser.add_argument("-o", "--output", help="the folder or URL to write the model to")
    corpora = {"nargs": "+", "action": "extend", "default": [], "metavar": "FILE"}
    parser.add_argument("--train", **corpora, help="labelled corpora, or datasets")  # type: ignore[arg-type]
    parser.add_argument("--dev", **corpora, help="corpora to choose the best epoch on")  # type: ignore[arg-type]
    parser.add_argument("--data", metavar="FOLDER", help="where the recipe's own corpora are")
    parser.add_argument("--start", metavar="MODEL", help="fine-tune this model")
    add_tagset_option(parser)
    add_recipe_options(parser)
    add_device_option(parser)


def run(options: Namespace) -> None:
    from dastur.corpora.files import read_corpus
    from dastur.training.recipe import read_recipe, recipe_groups

    if options.list:
        for purpose, names in recipe_groups().items():
            print(f"{purpose}:", *(f"  {x:18} {read_recipe(x).about}" for x in names), sep="\n")
        return
    if not options.recipe or not options.output or not (options.train or options.data):
        raise DasturError("Give a recipe, -o, and --train or --data. See --help.")
    trainer = make_trainer(options.recipe, options, options.start)
    train = [read_corpus(url, options.tagset) for url in options.train]
    dev = [read_corpus(url, options.tagset) for url in options.dev]
    trainer.train(train, dev, options.output, options.data)
    print(f"Wrote {options.output}.")


def add_tagset_option(parser: ArgumentParser, default: str | None = "40") -> None:
    parser.add_argument(
        "--tagset",
        choices=("fine", "40", "coarse"),
        default=default,
        help="how far to reduce Bijankhan's tags (default: 40, or the model's own)",
    )


def add_recipe_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--task",
        action="append",
        choices=TASKS,
        help="what to learn; repeat it for multi-task learning (default: the recipe's)",
    )
    parser.add_argument(
        "--ezafe-from",
        metavar="MODEL",
        help="give the tagger the ezafe that this model predicts, or `bundled`, as an input",
    )
    parser.add_argument(
        "--encoder", help="a Hugging Face name or a folder, for accurate, mbert and xlmr"
    )
    parser.add_argument(
        "--vectors",
        help="word vectors: the output of `dastur embed`, `random`, or a method such as `cbow` "
        "to learn them from the training corpus",
    )
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--seed", type=int)
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change any setting of the recipe, such as model.order=2",
    )


def make_trainer(recipe_name: str, options: Namespace, start: str | None = None) -> Trainer:
    from dastur.models.device import choose_device
    from dastur.training.recipe import read_recipe
    from dastur.training.trainer import Trainer

    recipe = read_recipe(recipe_name, options.set)
    shortcuts = {
        "tasks": options.task,
        "inputs": options.ezafe_from and [*recipe.inputs, "ezafe"],
        f"model.{'encoder' if 'encoder' in recipe.model else 'context'}.name": options.encoder,
        "model.words.vectors.source": options.vectors,
        "schedule.epochs": options.epochs,
        "seed": options.seed,
    }
    changes = [
        f"{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in shortcuts.items()
        if value is not None
    ]
    return Trainer(
        read_recipe(recipe_name, [*options.set, *changes], fine_tuning=bool(start)),
        choose_device(options.device),
        options.tagset or "40",
        None if options.ezafe_from == "bundled" else options.ezafe_from,
        start,
    )
