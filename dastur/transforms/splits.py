"""The step of the annotate job that turns each staged split into one part."""

from collections.abc import Iterator

import apache_beam as beam
import numpy as np

from dastur.storage.dataset.dataset import Dataset
from dastur.storage.dataset.parts import Footer, Part, PartWriter
from dastur.storage.inputs.splits import Split, SplitContent, read_split
from dastur.transforms import metrics
from dastur.transforms.labelling import ModelSpec, in_calls, label


class AnnotateSplit(beam.DoFn):
    """Emits each split once its part is published. A repeat changes nothing."""

    def __init__(self, choice: ModelSpec, footer: Footer, dataset: Dataset, run: str) -> None:
        self._choice, self._footer, self._dataset, self._run = choice, footer, dataset, run

    def setup(self) -> None:
        self._annotator = self._choice.load_in_worker(self._footer.model["digest"])

    def process(self, split: Split) -> Iterator[Split]:
        if content := read_split(self._dataset.staging, split):
            self._publish(split, content)
            self._dataset.staging.remove(split.name)
        yield split

    def _publish(self, split: Split, content: SplitContent) -> None:
        rows, rejects = PartWriter(), list(content.rejects)
        metrics.count("rejects", len(rejects))
        failed, sentences, words = np.zeros((3, len(content.segments)), np.int64)
        for documents in in_calls(content.documents):
            labelled = label(self._annotator, documents)
            metrics.count_call(labelled)
            rows.add(labelled.rows)
            rejects += labelled.rejects.values()
            segment_of = documents["segment"].to_numpy()
            owners = segment_of[labelled.owners.to_numpy()]
            np.add.at(failed, segment_of[list(labelled.rejects)], 1)
            np.add.at(sentences, owners, 1)
            np.add.at(words, owners, labelled.lengths.to_numpy())
        segments = tuple(
            segment._replace(
                documents=segment.documents - int(failed[index]),
                rejects=segment.rejects + int(failed[index]),
                sentences=int(sentences[index]),
                words=int(words[index]),
            )
            for index, segment in enumerate(content.segments)
        )
        part = Part(split.stem, self._footer, segments)
        self._dataset.check_claim(self._run)
        self._dataset.publish(part, rows, rejects)
