"""Scoring a model on a labelled corpus, through the same annotator that users run."""

from collections.abc import Callable, Collection

import pyarrow.compute as pc

from dastur.corpora.conll18 import official_scores
from dastur.corpora.files import Corpus, read_lines
from dastur.corpora.formats.conllu_writer import conllu_of
from dastur.corpora.scores import Scores, accuracy, flag_scores, span_scores, tag_scores
from dastur.errors import DasturError
from dastur.models.annotator import Annotator
from dastur.models.folder import Location, ModelFolder, is_bundled
from dastur.options import LAYER_COLUMNS, LAYERS, Device
from dastur.text.spans import span_types
from dastur.text.syntax.roles import NO_ROLE
from dastur.training.everyday import sentence_scores

SENTENCES_A_DOCUMENT = 10

# What is scored for each task that a model has learned, and the column that holds it.
SCORED = {
    "tag": {"upos": "upos", "pos": "xpos"},
    "tree": {"role": "role", "phrase_role": "phrase_role"},
    "pos": {"pos": "xpos"},
    "ezafe": {"ezafe": "ezafe"},
    "entities": {"entities": "entity"},
    "lemma": {"lemma": "lemma"},
    "role": {"role": "role"},
    "phrase_role": {"phrase_role": "phrase_role"},
}


def evaluate(
    corpus: Corpus, model: Location = None, device: Device = "auto", *, raw_text: bool = True
) -> dict[str, Scores]:
    """Scores by task, on the corpus's own words. A parser also gets `conll18`, from raw text."""
    if corpus.format == "inline":
        annotator = Annotator(model, device=device, layers=LAYERS, sentences="lines")
        return {"sentences": sentence_scores(corpus.sentences, annotator)}
    folder = ModelFolder(model)
    tagger = folder.settings("tagger") if "tagger" in folder else {}
    tasks = [*tagger.get("tasks", ()), *["lemma"] * ("lemmas" in folder or is_bundled(model))]
    columns = {
        name: column
        for task in tasks
        for name, column in SCORED.get(task, {}).items()
        if corpus.labels(column) and (name != "pos" or folder.tagset == corpus.tagset)
    }
    parses = "tree" in tasks and corpus.labels("head")
    if not columns:
        raise DasturError(f"{corpus.name} labels nothing that the model {folder.name} has learned.")
    layers = [x for x in LAYERS if parses or set(LAYER_COLUMNS[x]) & set(columns.values())]
    annotator = Annotator(model, device=device, layers=layers, sentences="lines")
    known = set(folder.settings("vocabulary")["words"] if "vocabulary" in folder else ())
    # Only the types of name that the model has learned are scored, where it says which.
    types = (
        span_types(tagger.get("labels", {})["entities"][1])
        if "entities" in columns and tagger["kind"] == "neural"
        else None
    )
    scores = _on_gold_words(corpus, annotator, columns, known, types, parses)
    if parses and raw_text and corpus.format == "conllu":
        return {"conll18": from_raw_text(corpus, annotator)} | scores
    return scores


def from_raw_text(
    corpus: Corpus,
    annotator: Annotator,
    respell: Callable[[str], str] = str,
    *,
    corrected: bool = True,
) -> Scores:
    """`respell` changes how the text is typed, letter for letter."""
    texts = [respell(sentence.text) for sentence in corpus.sentences]
    starts = range(0, len(texts), SENTENCES_A_DOCUMENT)
    table = annotator.annotate(" ".join(texts[i : i + SENTENCES_A_DOCUMENT]) for i in starts)
    rows = (line.split("\t") for line in read_lines(corpus.url))
    gold = ("\t".join([*row[:1], *map(respell, row[1:2]), *row[2:]]) for row in rows)
    return official_scores(gold, conllu_of(table).split("\n"), corrected=corrected)


def _on_gold_words(
    corpus: Corpus,
    annotator: Annotator,
    columns: dict[str, str],
    known: Collection[str],
    types: Collection[str] | None,
    parses: bool,
) -> dict[str, Scores]:
    words = pc.list_flatten(annotator.annotate_words(s.forms for s in corpus.sentences)["words"])

    def gold(layer: str) -> list:
        return corpus.words.layers[layer].to_list()

    def predicted(column: str) -> list:
        return [NO_ROLE if x is None else x for x in pc.struct_field(words, column).to_pylist()]

    def score(column: str) -> Scores:
        wanted, given = gold(column), predicted(column)
        if column == "ezafe":
            return flag_scores(wanted, given)
        if column == "entity":
            return span_scores(wanted, given, types or span_types(wanted))
        if column == "lemma":
            return {"accuracy": accuracy(wanted, given)}
        return tag_scores(wanted, given, predicted("norm"), known)

    scores = {name: score(column) for name, column in columns.items()}
    if parses:
        arcs = ([*zip(side("head"), side("deprel"), strict=True)] for side in (gold, predicted))
        scores["tree"] = {"uas": accuracy(gold("head"), predicted("head")), "las": accuracy(*arcs)}
    return scores
