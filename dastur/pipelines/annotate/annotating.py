"""Turns a staged split into a part."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.models.labelling import count_metric, label_in_tables
from dastur.pipelines.annotate.gathering import Task
from dastur.pipelines.annotate.planning import AnnotateJob
from dastur.storage.dataset.manifest import Piece
from dastur.storage.dataset.parts import PartWriter
from dastur.storage.dataset.removal import Tombstones
from dastur.storage.inputs.kept import meta_column
from dastur.storage.inputs.splits import SplitContent, documents_of, read_split
from dastur.storage.records import RawDocument, Reject
from dastur.storage.schema import dataset_schema
from dastur.text.languages import PERSIAN


def annotate_split(job: AnnotateJob, task: Task) -> None:
    """Publish a split's part, unless that has been done or its round is over."""
    dataset = job.dataset
    manifest = dataset.manifest()
    if manifest.settled <= task.manifest and (content := read_split(dataset.staging, task.split)):
        _publish(job, task, content, Tombstones(manifest.deleted, task.origins))
        dataset.staging.remove(task.split.name)
        if dataset.manifest().settled > task.manifest:  # The round ended meanwhile.
            dataset.tidy()


def _publish(job: AnnotateJob, task: Task, content: SplitContent, deleted: Tombstones) -> None:
    footer = next(iter(task.entries.values())).footer
    annotator = replace(job.spec, sentences=footer.options["sentences"]).load_in_worker(footer)
    documents = content.documents.filter(pc.field("source").isin([*task.entries]))
    rejects = [reject for reject in content.rejects if reject.source in task.entries]
    records = len(documents) + len(rejects)
    if deleted:
        is_wanted = [document not in deleted for document in documents_of(documents)]
        documents = documents.filter(pa.array(is_wanted, pa.bool_()))
        rejects = [reject for reject in rejects if _as_document(reject) not in deleted]
    withheld = records - len(documents) - len(rejects)
    count_metric("rejects", len(rejects))

    writer = PartWriter(schema := dataset_schema(footer.meta))
    piece_of = documents["piece"].to_numpy()
    # For each piece: its documents, sentences, words and Persian sentences.
    counts = np.zeros((4, len(task.split.pieces)), np.int64)
    np.add.at(counts[0], piece_of, 1)
    languages: Counter[str] = Counter()
    for labelled in label_in_tables(annotator, documents):
        labelled.count()
        rows = labelled.rows
        added = pa.scalar(datetime.fromisoformat(task.started), schema.field("added").type)
        own = {"meta": meta_column(rows["meta"], footer.meta), "added": pa.repeat(added, len(rows))}
        writer.add(pa.table([own.get(name, rows[name]) for name in schema.names], schema))
        rejects += labelled.rejects.values()
        np.subtract.at(counts[0], piece_of[[*labelled.rejects]], 1)
        each = (np.ones(len(rows), np.int64), labelled.lengths.to_numpy(), _is_persian(rows))
        for count, values in zip(counts[1:], each, strict=True):
            np.add.at(count, piece_of[labelled.owners.to_numpy()], values)
        languages.update(rows["language"].to_pylist())

    rejected, pieces, persian, row = defaultdict(list), defaultdict(list), Counter[str](), 0
    for reject in rejects:
        rejected[reject.source].append(reject.record)
    for (name, empty), counted in zip(task.split.pieces, counts.T.tolist(), strict=True):
        if name in task.entries:
            (start, stop), (done, sentences, words, persian_sentences) = empty[:2], counted
            failed = sum(record in range(start, stop) for record in rejected[name])
            pieces[name].append(Piece(start, stop, task.part, row, done, failed, sentences, words))
            persian[name] += persian_sentences
            row += sentences
    entries = {name: entry._replace(pieces=pieces[name]) for name, entry in task.entries.items()}
    writer.rejects = rejects
    job.dataset.check_ownership(job.run)
    notes = {"run": job.run, "languages": languages, "persian": persian, "withheld": withheld}
    writer.publish(job.dataset.folder, task.part, footer, entries, **notes)


def _as_document(reject: Reject) -> RawDocument:
    """A deleted document may come again with a field that does not fit its type."""
    return RawDocument(
        reject.content.decode(errors="replace"), source=reject.source, record=reject.record
    )


def _is_persian(rows: pa.Table) -> np.ndarray:
    """A bare number is `fa` too. UTF-8 that was read as cp1256 has ط or ظ before each letter."""
    has_letters = pc.match_substring_regex(rows["text"], "[ابپدرمنوهی]")
    is_garbled = pc.match_substring_regex(rows["text"], "(?:[طظغع][^ ]){4}")
    is_named = pc.equal(rows["language"], PERSIAN)
    return pc.and_not(pc.and_(is_named, has_letters), is_garbled).to_numpy()
