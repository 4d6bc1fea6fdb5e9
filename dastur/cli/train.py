"""Train a model from a recipe. If it is stopped, the same command resumes it.

examples:
  dastur train --list
  dastur train crf2 --task ezafe --train train.txt --dev dev.txt -o my-model
  dastur train fast --train train.conllu --dev dev.conllu -o my-model
  dastur train fast --start fast --train teacher-output --dev dev.conllu -o my-model
"""

from argparse import ArgumentParser, Namespace

from dastur.cli.model_options import add_device_option
from dastur.cli.training_options import add_recipe_options, add_tagset_option, make_trainer
from dastur.errors import DasturError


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
