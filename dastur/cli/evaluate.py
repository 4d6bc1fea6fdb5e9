"""Score a model on a labelled corpus, in percent. Or score a recipe, by splitting the corpus.

examples:
  dastur evaluate test.conllu
  dastur evaluate test.txt --model my-model --json
  dastur evaluate corpus.txt --recipe mle --splits 5
"""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from dastur.cli.model_options import add_model_options
from dastur.cli.train import add_recipe_options, add_tagset_option, make_trainer
from dastur.errors import DasturError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", help="a CoNLL-U, IOB or Bijankhan file")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON, by task")
    add_model_options(parser)
    add_tagset_option(parser, default=None)
    parser.add_argument("--recipe", help="train this on each split, in place of --model")
    splitting = parser.add_mutually_exclusive_group()
    splitting.add_argument("--splits", type=int, metavar="N", help="N random 85/15 splits")
    splitting.add_argument("--folds", type=int, metavar="K", help="K-fold cross-validation")
    add_recipe_options(parser)


def run(options: Namespace) -> None:
    is_recipe = options.recipe or options.splits is not None or options.folds is not None
    scores = _score_recipe(options) if is_recipe else _score_model(options)
    if options.json:
        print(json.dumps(scores, ensure_ascii=False, indent=2))
    else:
        _print_tables(scores)


def _score_model(options: Namespace) -> dict[str, Any]:
    from dastur.corpora.files import read_corpus
    from dastur.models.folder import ModelFolder
    from dastur.training.evaluation import evaluate

    family, _, own_tagset = (ModelFolder(options.model).tagset or "").partition("-")
    tagset = options.tagset or (own_tagset if family == "bijankhan" else "40")
    return evaluate(read_corpus(options.corpus, tagset), options.model, options.device)  # type: ignore[arg-type]


def _score_recipe(options: Namespace) -> dict[str, Any]:
    from dastur.corpora.files import read_corpus
    from dastur.training.evaluation import cross_validate

    if not options.recipe or options.model or (options.splits or options.folds or 0) < 1:
        raise DasturError("--recipe goes with --splits N or --folds K, and without --model.")
    trainer = make_trainer(options.recipe, options)
    corpus = read_corpus(options.corpus, trainer.tagset)
    return cross_validate(trainer, corpus, splits=options.splits or 0, folds=options.folds or 0)


def _print_tables(scores: dict[str, Any]) -> None:
    from dastur.cli.tables import print_table

    for task, figures in scores.items():
        plain = {name: value for name, value in figures.items() if not isinstance(value, dict)}
        rows = [[task, *plain.values()]]
        if "deviation" in figures:
            rows.append(["±", *figures["deviation"].values()])
        print_table(["", *plain], rows)
        if tags := figures.get("tags"):
            rows = [[tag, *row.values()] for tag, row in tags.items()]
            print_table([task, "precision", "recall", "f1", "count"], rows)
