"""What the launcher refuses, and how it words a runner's reports."""

import socket
import subprocess
import sys

import pytest

from dastur import DasturError
from dastur.cli import main
from dastur.pipelines.graph import marking_permanent_faults, permanent_fault, root_cause
from dastur.pipelines.launching import parse_options
from dastur.storage.urls import StoreError

REPORT = """java.lang.Exception: The user defined 'open()' method caused an exception
\tat org.apache.flink.runtime.operators.BatchTask.run(BatchTask.java:508)
Caused by: java.lang.RuntimeException: Error received from SDK harness: Traceback:
  File "graph.py", line 71, in marking_permanent_faults
    raise DasturError(str(error)) from None
{}: Cannot read s3://corpus/a.txt. [while running 'Annotate/Plan']

\tat org.apache.beam.runners.fnexecution.control.FnApiControlClient.onNext(Client.java:180)
"""


@pytest.mark.parametrize("command", ["annotate", "annotate --dry-run", "embed"])
@pytest.mark.parametrize(
    "runner",
    [
        "",
        "--runner=DirectRunner",
        "--runner=DataflowRunner",
        "--runner=PortableRunner --job_endpoint=127.0.0.1:9",
        "--runner=FlinkRunner --flink_master=127.0.0.1:9",
        "--runner=FlinkRunner --flink_master=127.0.0.1:9 --flink_submit_uber_jar",
    ],
)
def test_a_misspelt_option_is_refused_on_every_path(inbox, out, capsys, command, runner):
    assert main([*command.split(), str(inbox), "-o", str(out), *runner.split(), "--paralelism=2"])
    assert "has the option --paralelism" in capsys.readouterr().err
    assert not out.exists()


def test_an_option_that_only_java_declares_reaches_the_job():
    options = parse_options(["--runner=FlinkRunner", "--checkpointing_interval", "60000"])
    assert options.get_all_options(retain_unknown_options=True)["checkpointing_interval"] == "60000"


def test_a_watch_on_the_direct_runner_is_a_local_run():
    assert parse_options(["--runner=DirectRunner"]) is not None
    assert parse_options(["--runner=DirectRunner"], streaming=True) is None


def test_a_local_run_of_a_few_lines_imports_no_beam_and_starts_no_worker(inbox, out):
    arguments = [sys.executable, "-X", "importtime", "-m", "dastur", "annotate", inbox, "-o", out]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "Annotated 60 documents" in imports
    assert "apache_beam" not in imports and "multiprocessing.popen_spawn" not in imports


def test_a_cluster_that_is_not_there_is_one_line(inbox, out, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        master = f"--flink_master=127.0.0.1:{closed.getsockname()[1]}"
        assert main(["annotate", str(inbox), "-o", str(out), "--runner=FlinkRunner", master]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.endswith("does not answer. Check --flink_master.")


@pytest.mark.parametrize(
    ("kind", "is_permanent"),
    [(DasturError, True), (type("Special", (DasturError,), {}), True), (StoreError, False)],
)
def test_only_a_fault_that_will_not_pass_reads_as_permanent(kind, is_permanent):
    with pytest.raises(DasturError) as raised, marking_permanent_faults():
        raise kind
    report = REPORT.format(f"{raised.type.__module__}.{raised.type.__name__}")
    assert permanent_fault(report) == ("Cannot read s3://corpus/a.txt." if is_permanent else None)
    assert root_cause(report).endswith("Cannot read s3://corpus/a.txt")
