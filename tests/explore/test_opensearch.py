"""The commands of docs/search.md, and the mapping, against a real OpenSearch on loopback."""

import os
import re
import runpy
import shlex
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from ..pipelines.support import Server, require

pytestmark = pytest.mark.servers

ROOT = Path(__file__).parents[2]
EXAMPLE = runpy.run_path(str(ROOT / "examples/opensearch.py"))

JAVA_OPTIONS = [
    *("-Xms256m", "-Xmx256m", "-XX:TieredStopAtLevel=1"),
    *("-javaagent:agent/opensearch-agent.jar", "-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}"),
]
SETTINGS = {
    "network.host": "127.0.0.1",
    "http.port": "{port}",
    "transport.port": 0,
    "discovery.type": "single-node",
    "cluster.routing.allocation.disk.threshold_enabled": "false",
}


@pytest.fixture(scope="module")
def server():
    program = Path(require("opensearch")).resolve()
    # Not pytest's folder, which only its owner can enter.
    with TemporaryDirectory(prefix="dastur-opensearch-") as folder:
        config = Path(shutil.copytree(program.parents[1] / "config", f"{folder}/config"))
        (config / "jvm.options").write_text("\n".join(JAVA_OPTIONS))
        command = ["env", f"OPENSEARCH_PATH_CONF={config}", f"OPENSEARCH_TMPDIR={folder}", program]
        if os.geteuid() == 0:
            for path in (Path(folder), *Path(folder).rglob("*")):
                shutil.chown(path, "nobody")
            command = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", *command]
        settings = SETTINGS | {"path.data": f"{folder}/data", "path.logs": f"{folder}/logs"}
        options = [f"-E{name}={value}" for name, value in settings.items()]
        with Server("env", f"--chdir={folder}", *command, *options) as running:
            url = f"http://{running.address}"
            EXAMPLE["send"]("GET", f"{url}/_cluster/health?wait_for_status=yellow&timeout=120s")
            yield url


def test_the_example_goes_from_raw_text_to_ranked_answers(
    server, dastur, tmp_path, monkeypatch, capsysbinary
):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/search.md").read_text(), re.S | re.M)
    [commands] = [block for block in blocks if "examples/opensearch.py" in block]
    for line in commands.replace("http://localhost:9200", server).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "dastur":
            dastur(*arguments)
        else:
            monkeypatch.setattr(sys, "argv", arguments)
            runpy.run_path(arguments[0], run_name="__main__")
    loaded, best, *_ = capsysbinary.readouterr().out.decode().splitlines()
    assert (loaded, best.split()[1]) == ("The index has 10 documents.", "train")

    for question, name in {"زعفرون كشاورزا": "saffron", "هوا شناسي": "rain"}.items():
        EXAMPLE["ask"](f"{server}/corpus", question)
        assert capsysbinary.readouterr().out.decode().split()[1] == name


def test_names_can_be_counted_and_found_by_one_word(server, mixed, dastur, tmp_path):
    mapping, documents = tmp_path / "mapping.json", tmp_path / "documents.ndjson"
    dastur("export", mixed, "--format=bulk", "--mapping", mapping, "-o", documents)
    EXAMPLE["load"](f"{server}/names", mapping, documents)
    search = """{
        "query": {"match": {"entities.PER.words": "رضايي"}},
        "aggs": {"places": {"terms": {"field": "entities.LOC"}}}
    }"""
    reply = EXAMPLE["send"]("POST", f"{server}/names/_search", search.encode())
    assert [hit["_id"] for hit in reply["hits"]["hits"]] == ["a#0"]
    assert [x["key"] for x in reply["aggregations"]["places"]["buckets"]] == ["تهران", "مکه"]


def test_changes_and_deletions_load_into_the_index_in_pieces(server, dastur, tmp_path, monkeypatch):
    inbox, out, index = tmp_path / "in", tmp_path / "out", f"{server}/changes"
    mapping, documents = tmp_path / "mapping.json", tmp_path / "documents.ndjson"
    monkeypatch.setitem(EXAMPLE["load"].__globals__, "BATCH_BYTES", 1)

    def update(texts, *options):
        lines = [f'{{"id": "{name}", "text": "{text}"}}\n' for name, text in texts.items()]
        (inbox / "posts.jsonl").write_text("".join(lines))
        dastur("annotate", inbox, "-o", out, "--id-field=id")
        dastur("export", out, "--format=bulk", "--mapping", mapping, "-o", documents, *options)
        EXAMPLE["load"](index, mapping, documents)
        hits = EXAMPLE["send"]("GET", f"{index}/_search")["hits"]["hits"]
        assert {hit["_id"]: hit["_source"]["text"] for hit in hits} == texts

    inbox.mkdir()
    update({"a": "باران آمد.", "b": "برف آمد.", "c": "باد آمد."})
    update({"a": "باران بند آمد.", "d": "هوا سرد شد."}, "--since", datetime.now(UTC).isoformat())


def test_typed_fields_and_own_types_of_name_are_mapped(server, dastur, tmp_path):
    mapping, documents = tmp_path / "mapping.json", tmp_path / "documents.ndjson"
    (posts := tmp_path / "a.csv").write_text(
        "id,text,views,on,at\nold,باران آمد.,9,1405/01/01,\n"
        "new,شاهنامه را خواند.,1200,1405/10/05,2026-12-26T10:00:00+03:30\n"
    )
    (terms := tmp_path / "terms.csv").write_text("form,entity\nشاهنامه,BOOK\n")
    keep = "--keep=views:int,on:date,at:timestamp"
    dastur("annotate", posts, "-o", tmp_path / "out", keep, "--dictionary", terms)
    dastur("export", tmp_path / "out", "--format=bulk", "--mapping", mapping, "-o", documents)
    EXAMPLE["load"](f"{server}/typed", mapping, documents)
    for query in (
        '{"range": {"meta.views": {"gt": 1000}}}',
        '{"range": {"meta.on": {"gte": "2026-12-25"}}}',
        '{"range": {"meta.at": {"lt": "2026-12-26T07:00:00Z"}}}',
        '{"match": {"entities.BOOK.words": "شاهنامه"}}',
    ):
        reply = EXAMPLE["send"]("POST", f"{server}/typed/_search", f'{{"query": {query}}}'.encode())
        assert [hit["_id"] for hit in reply["hits"]["hits"]] == ["new"]
