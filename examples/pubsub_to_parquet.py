"""Annotates the messages of a Pub/Sub subscription into one Parquet file for each window.

    python examples/pubsub_to_parquet.py \\
        --subscription projects/PROJECT/subscriptions/posts --output gs://corpus/posts \\
        --runner DataflowRunner --project PROJECT --region REGION --sdk_container_image IMAGE

A message is UTF-8 text. Its attributes go to the `meta` column.
"""

import logging
from argparse import ArgumentParser

import apache_beam as beam
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.options.pipeline_options import PipelineOptions

from dastur import SCHEMA
from dastur.transforms import Annotate, RawDocument, Reject

WINDOW_SECONDS = 300


def to_document(message: PubsubMessage) -> RawDocument:
    # Bytes that are not UTF-8 become surrogates, which Annotate rejects.
    text = message.data.decode(errors="surrogateescape")
    return RawDocument(text, doc_id=message.message_id, meta=dict(message.attributes))


def log_reject(reject: Reject) -> None:
    logging.warning("Rejected a message, as it is %s: %r", reject.reason, reject.content)


def write_sentences(messages: beam.PCollection, output: str) -> None:
    (
        messages
        | beam.Map(to_document)
        | Annotate(rejects=beam.Map(log_reject))
        | beam.io.WriteToParquet(
            f"{output}/sentences",
            SCHEMA,
            codec="zstd",
            file_name_suffix=".parquet",
            num_shards=1,
            shard_name_template="-V-SSSSS",
            triggering_frequency=WINDOW_SECONDS,
        )
    )


def main(argv: list[str] | None = None) -> None:
    parser = ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--subscription", required=True)
    parser.add_argument("--output", required=True)
    options, beam_args = parser.parse_known_args(argv)
    # Dataflow would run 12 threads on each core, and each would hold a batch in memory.
    streaming = PipelineOptions(beam_args, streaming=True, number_of_worker_harness_threads=1)
    with beam.Pipeline(options=streaming) as pipeline:
        read = beam.io.ReadFromPubSub(subscription=options.subscription, with_attributes=True)
        write_sentences(pipeline | read, options.output)


if __name__ == "__main__":
    main()
