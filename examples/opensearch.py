"""Load a bulk export into an OpenSearch index, and ask it questions. See docs/search.md.

python examples/opensearch.py INDEX_URL load mapping.json documents.ndjson
python examples/opensearch.py INDEX_URL ask 'قطار مشهد کی راه افتاد؟'
"""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

import dastur

# Well under the 100 MB that a request may hold.
BATCH_BYTES = 5_000_000
ANSWERS = 3


def load(index: str, mapping: Path, documents: Path) -> None:
    send("PUT", index, mapping.read_bytes())
    with documents.open("rb") as file:
        while lines := file.readlines(BATCH_BYTES):
            if lines[-1].startswith(b'{"index"'):  # Its document is on the next line.
                lines.append(file.readline())
            reply = send("POST", f"{index}/_bulk", b"".join(lines), "application/x-ndjson")
            # The status is 200 even if the server has refused some documents.
            for item in reply["items"]:
                [result] = item.values()
                if "error" in result:
                    sys.exit(f"OpenSearch refused a document: {result}")
    send("POST", f"{index}/_refresh")
    print(f"The index has {send('GET', f'{index}/_count')['count']} documents.")


def ask(index: str, question: str) -> None:
    [terms] = dastur.load().terms([question])
    search = {"query": {"match": {"terms": " ".join(terms)}}, "_source": ["text"], "size": ANSWERS}
    for hit in send("POST", f"{index}/_search", json.dumps(search).encode())["hits"]["hits"]:
        print(f"{hit['_score']:5.1f}  {hit['_id']}  {hit['_source']['text'][:200]}")


def send(method: str, url: str, body: bytes | None = None, kind: str = "application/json") -> dict:
    try:
        with urlopen(Request(url, body, {"Content-Type": kind}, method=method)) as reply:
            return json.load(reply)
    except HTTPError as error:
        answer = error.read().decode()
        # Changes are loaded into an index that is there already.
        if "resource_already_exists_exception" in answer:
            return {}
        sys.exit(f"OpenSearch answered {error.code}: {answer}")
    except URLError as error:
        sys.exit(f"Cannot reach OpenSearch: {error.reason}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("index", help="such as http://localhost:9200/corpus")
    commands = parser.add_subparsers(required=True)
    loading, asking = commands.add_parser("load"), commands.add_parser("ask")
    loading.add_argument("mapping", type=Path)
    loading.add_argument("documents", type=Path)
    loading.set_defaults(run=load)
    asking.add_argument("question")
    asking.set_defaults(run=ask)
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
