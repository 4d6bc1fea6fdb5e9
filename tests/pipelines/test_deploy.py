"""What can be checked of deploy/ and of the Pub/Sub example without a cloud."""

import os
import re
import runpy
import socket
import subprocess
from argparse import ArgumentParser
from pathlib import Path

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
import yaml
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.options.pipeline_options import (
    PipelineOptions,
    StandardOptions,
)
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.transforms.window import TimestampedValue

from dastur.cli import main
from dastur.cli.annotate import add_arguments
from dastur.pipelines.launching import parse_options

from .support import require, write_corpus

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
DRY_RUN = [
    "--runner=DataflowRunner",
    "--dry_run=true",
    "--no_auth",
    # Beam would run `pip freeze` for each job.
    "--experiments=disable_logging_submission_environment",
    "--project=example-project",
    "--region=europe-west4",
    "--temp_location=gs://corpus/temp",
    "--sdk_location=container",
    "--sdk_container_image=registry.example.com/dastur:cpu",
]
ACCELERATOR = "worker_accelerator=type:nvidia-l4;count:1;install-nvidia-driver:latest"


@pytest.fixture
def jobs(monkeypatch):
    """The Dataflow jobs that get built. Building one must not touch the network."""
    built, run = [], beam.Pipeline.run

    def recording(pipeline, *arguments):
        result = run(pipeline, *arguments)
        built.append(result.job)
        return result

    monkeypatch.setattr(beam.Pipeline, "run", recording)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("it used the network"))
    return built


def launch(**parameters):
    """Run the Flex Template's launcher as Dataflow does."""
    command = runpy.run_path(DEPLOY / "dataflow/launch.py")["command"]
    return main(command([*DRY_RUN, *(f"--{name}={value}" for name, value in parameters.items())]))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--keep date", {"streaming": False, "machine_type": None}),
        ("--watch", {"streaming": True, "number_of_worker_harness_threads": 1}),
        (
            f"--device cuda --dataflow_service_options '{ACCELERATOR}'",
            {"dataflow_service_options": [ACCELERATOR], "machine_type": "g2-standard-8"},
        ),
    ],
)
def test_the_template_builds_each_kind_of_job(jobs, options, expected):
    assert launch(input="gs://corpus/news", output="gs://corpus/out", options=options) == 0
    built = jobs[-1].options.get_all_options()
    assert {name: built[name] for name in expected} == expected


def test_the_job_graph_holds_no_listing(jobs, tmp_path, out):
    sizes = []
    for files in (1, 2000):
        write_corpus(tmp_path / "in", files=files, lines=1)
        launch(input=tmp_path / "in", output=out)
        sizes.append(jobs[-1].proto_pipeline.ByteSize())
    assert sizes[1] == pytest.approx(sizes[0], abs=500)
    assert not out.exists()


def test_credentials_in_a_url_never_reach_a_job_graph(jobs, capsys):
    assert launch(input="sftp://me:hush@example.com/news", output="gs://corpus/out") == 1
    assert (jobs, "hush" in capsys.readouterr().err) == ([], False)


def test_the_nightly_schedule_sends_what_the_template_takes(jobs, tmp_path):
    from google.cloud.dataflow import LaunchFlexTemplateRequest, TemplateMetadata

    require("jq")
    gcloud = tmp_path / "gcloud"
    gcloud.write_text('#!/usr/bin/env bash\nprintf %s "${@: -1}"\n')
    gcloud.chmod(0o755)
    names = ["PROJECT", "REGION", "SERVICE_ACCOUNT", "TEMPLATE", "WORKER_IMAGE", "TEMP_LOCATION"]
    environment = dict.fromkeys(names, "example") | {
        "INPUT": "gs://corpus/news/*.gz",
        "OUTPUT": "gs://corpus/out",
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
    }
    body = subprocess.check_output([DEPLOY / "dataflow/nightly.sh"], env=environment)
    request = LaunchFlexTemplateRequest.from_json(body).launch_parameter
    assert request.environment.staging_location.startswith(environment["TEMP_LOCATION"])
    parameters = dict(request.parameters)
    metadata = TemplateMetadata.from_json((DEPLOY / "dataflow/metadata.json").read_text())
    assert {each.name for each in metadata.parameters} == parameters.keys() - {
        "sdk_container_image"
    }
    assert launch(**parameters) == 0


def test_the_cron_job_has_only_options_that_dastur_or_beam_knows():
    cron_job = yaml.safe_load((DEPLOY / "flink/nightly.yaml").read_text())
    [launcher] = cron_job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    add_arguments(parser := ArgumentParser(allow_abbrev=False))
    beam_args = parser.parse_known_args(launcher["args"][1:])[1]
    *_, task_managers = yaml.safe_load_all((DEPLOY / "flink/cluster.yaml").read_text())
    options = parse_options(beam_args).get_all_options()
    assert options["parallelism"] == task_managers["spec"]["replicas"]


def test_the_images_and_manifests_have_the_versions_that_are_tested():
    def found(pattern, file):
        return set(re.findall(pattern, (ROOT / file).read_text()))

    flink = found(r"version=([\d.]+)", "deploy/flink/cluster.sh")
    assert found(r"image: flink:([\d.]+)", "deploy/flink/cluster.yaml") == flink != set()
    beam_version = found(r"apache-beam==(\S+)", "constraints.txt")
    assert found(r"_sdk:(\S+)", "deploy/Dockerfile") == beam_version != set()
    encoder = found(r'"(\S+)@(\w+)"', "dastur/training/recipes/accurate.toml")
    assert found(r"hf download (\S+) --revision (\w+)", "deploy/Dockerfile") == encoder != set()


@pytest.mark.parametrize(
    ("linter", "files"),
    [
        (
            "shellcheck",
            [*DEPLOY.rglob("*.sh"), *ROOT.glob("examples/*.sh"), *ROOT.glob(".ci/**/*.sh")],
        ),
        ("dockerfile-utils lint", [DEPLOY / "Dockerfile"]),
        (
            "kubernetes-validate --strict",
            [DEPLOY / "flink/cluster.yaml", DEPLOY / "flink/nightly.yaml"],
        ),
    ],
)
def test_the_files_pass_their_linters(linter, files):
    program, *options = linter.split()
    subprocess.run([require(program), *options, *files], check=True)


def test_the_pubsub_example_builds_for_dataflow(jobs):
    arguments = ["--subscription=projects/example-project/subscriptions/posts", "--output=gs://c/o"]
    runpy.run_path(ROOT / "examples/pubsub_to_parquet.py")["main"]([*arguments, *DRY_RUN])
    assert jobs[-1].options.view_as(StandardOptions).streaming


def test_the_pubsub_example_writes_a_file_for_each_window(tmp_path):
    posts = {10: "باران آمد.".encode(), 20: b"\xc7", 400: "هوا سرد شد.".encode()}
    messages = [TimestampedValue(PubsubMessage(data, {}), at) for at, data in posts.items()]
    stream = Stream().add_elements(messages).advance_watermark_to_infinity()
    example = runpy.run_path(ROOT / "examples/pubsub_to_parquet.py")
    with beam.Pipeline("BundleBasedDirectRunner", PipelineOptions([], streaming=True)) as pipeline:
        example["write_sentences"](pipeline | stream, tmp_path)
    files = sorted(tmp_path.glob("*.parquet"))
    texts = [pq.read_table(file)["text"].to_pylist() for file in files]
    assert texts == [["باران آمد."], ["هوا سرد شد."]]
