"""Datasets whose labels are written out here, so that no test depends on a model."""

import json
from dataclasses import replace

import pyarrow as pa

from dastur.options import LAYERS
from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.manifest import Entry, Footer, Piece
from dastur.storage.dataset.parts import PartWriter, part_name
from dastur.storage.records import Reject
from dastur.storage.schema import dataset_schema

FIELDS = ("form", "norm", "lemma", "upos", "head", "deprel", "role")


def sentence(text, table, **exceptions):
    """A row from a line for each word. ~ is a space, = repeats, + ends ezafe, - opens a clitic.

    An exception gives a field's value for some words, by their ids.
    """
    words, at = [], 0
    for number, line in enumerate(table.strip().splitlines(), 1):
        word = dict(zip(FIELDS, line.split(), strict=False))
        ezafe, clitic = word["form"].endswith("+"), word["form"].startswith("-")
        form = word["form"].strip("+-").replace("~", " ")
        norm = form if word["norm"] == "=" else word["norm"]
        start = text.index(form, at)
        at = start + len(form)
        word |= {"id": number, "start_char": start, "end_char": at, "form": form, "norm": norm}
        word |= {"lemma": norm if word["lemma"] == "=" else word["lemma"], "clitic": clitic}
        word |= {"head": int(word["head"]), "ezafe": ezafe, "confidence": 0.9, "xpos": word["upos"]}
        word["feats"] = "Number=Plur|Person=3" if norm.endswith("ند") else "_"
        word |= {"formal": norm, "lexeme": word["lemma"]}
        words.append(word | {name: x[number] for name, x in exceptions.items() if number in x})
    return {"text": text, "words": words, "language": "fa"}


def plain(*forms):
    """Any strings as the nouns of a sentence, each under the first."""
    blanks = ["x" * len(form) for form in forms]
    lines = [f"{blank} = = NOUN {'1 dep' if n else '0 root'}" for n, blank in enumerate(blanks)]
    row = sentence(" ".join(blanks), "\n".join(lines))
    for word, form in zip(row["words"], forms, strict=True):
        word.update(form=form, norm=form, lemma=form, formal=form, lexeme=form)
    return row | {"text": " ".join(forms)}


def foreign(language, text):
    """Its words are X, and have no other labels."""
    row = plain(*text.split())
    kept = ("id", "start_char", "end_char", "form", "norm", "clitic")
    words = [{name: word[name] for name in kept} | {"upos": "X"} for word in row["words"]]
    return row | {"words": words, "language": language}


BOOKS = sentence(
    "كتاب هاي تازه را خواندند.",
    """
    كتاب~هاي+ کتاب‌های کتاب  NOUN  4 obj   object
    تازه      =        =     ADJ   1 amod
    را        =        =     PART  1 case  particle
    خواندند   =        خواند VERB  0 root  verb
    .         =        =     PUNCT 4 punct
    """,
)
ANNOUNCED = sentence(
    "رئیس دانشگاه شهر خبر را اعلام کرد.",
    """
    رئیس+    = = NOUN  7 nsubj        subject
    دانشگاه+ = = NOUN  1 nmod:poss
    شهر      = = NOUN  2 nmod:poss
    خبر      = = NOUN  7 obj          object
    را       = = PART  4 case         particle
    اعلام    = = NOUN  7 compound:lvc verb
    کرد      = = VERB  0 root         verb
    .        = = PUNCT 7 punct
    """,
    lexeme={6: None, 7: "اعلام کرد"},
)
FINISHED = sentence(
    "کتابش تمام شد",
    """
    کتاب = = NOUN 3 nsubj        subject
    -ش   = = PRON 1 nmod:poss
    تمام = = ADJ  0 root         predicate
    شد   = = VERB 3 compound:lvc verb
    """,
    lexeme={3: None, 4: "تمام شد"},
)
GOES = sentence(
    "دوست من میرود به خانه اش.",
    """
    دوست+ =      =   NOUN  3 nsubj subject
    من    =      =   PRON  1 nmod:poss
    میرود می‌رود رفت VERB  0 root  verb
    به    =      =   ADP   5 case  particle
    خانه  =      =   NOUN  3 obl   complement
    -اش   =      =   PRON  5 nmod:poss
    .     =      =   PUNCT 3 punct
    """,
)
NAMES = sentence(
    "علی رضایی به مکهٔ مکرمه و تهران رفت",
    """
    علی+  = =   NOUN  8 nsubj subject
    رضایی = =   NOUN  1 flat
    به    = =   ADP   4 case  particle
    مکهٔ+  = مکه NOUN  8 obl   complement
    مکرمه = =   ADJ   4 amod
    و     = =   CCONJ 7 cc    particle
    تهران = =   NOUN  4 conj  complement
    رفت   = =   VERB  0 root  verb
    """,
    entity={1: "B-PER", 2: "I-PER", 4: "B-LOC", 7: "B-LOC"},
)
SPOKEN = sentence(
    "کتابو می‌خونه",
    """
    کتاب    = =     NOUN 3 obj  object
    -و      = را    PART 1 case particle
    می‌خونه = خواند VERB 0 root verb
    """,
    formal={2: "را", 3: "می‌خواند"},
)
ARABIC = foreign("ar", "ذهب الولد إلى المدرسة")


def publish(location, sources, *, is_whole=True, layers=LAYERS, meta=None, **columns):
    """Commit a part. A record is a list of sentences, None if blank, or bytes if rejected."""
    dataset, base = Dataset(location), Dataset(location).manifest()
    kept = dict.fromkeys(meta or base.footer.meta, "string")
    after, name = dataset.successor(base, settles=True), part_name(base.number, "0" * 16)
    options = {"keep": [*kept], "sentences": "lines"}
    footer = Footer({"name": "test", "digest": "0", "tagset": "ud"}, [*layers], options, meta=kept)
    writer, entries, rows, row = PartWriter(schema := dataset_schema(kept)), {}, [], 0
    for source, records in sources.items():
        documents = [record for record in records if isinstance(record, list)]
        for number, record in enumerate(records):
            if isinstance(record, bytes):
                writer.rejects.append(Reject("not JSON", record, source, number))
            elif record:
                place = {"source": source, "record": number, "doc_id": f"{source[-5:]}#{number}"}
                rows += _document(record, place | {"meta": meta} | columns)
        counts = {
            "documents": len(documents),
            "rejects": sum(isinstance(record, bytes) for record in records),
            "sentences": sum(map(len, documents)),
            "words": sum(len(row["words"]) for document in documents for row in document),
        }
        pieces = [Piece(0, len(records), name, row, **counts)]
        entries[source] = Entry(
            footer,
            records=len(records) if is_whole else None,
            changed=after.committed,
            pieces=pieces,
        )
        row += counts["sentences"]
    writer.add(pa.Table.from_pylist(rows, schema))
    parts = {**base.parts, name: writer.publish(dataset.folder, name, footer, entries)}
    dataset.commit(replace(after, footer=footer, parts=parts, sources={**base.sources, **entries}))
    dataset.mark(complete=True)
    return location


def _document(sentences, place):
    at = 0
    for number, row in enumerate(sentences):
        yield row | place | {"sentence": number, "doc_start": at}
        at += len(row["text"]) + 2


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]
