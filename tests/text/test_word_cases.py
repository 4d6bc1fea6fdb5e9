"""The cases in tests/cases/words.jsonl, each of a kind that users reported."""

import json
from pathlib import Path

import pytest

LINES = (Path(__file__).parents[1] / "cases/words.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["kind"])
def test_reported_case(annotator, case):
    rows = annotator.annotate([case["input"]]).to_pylist()
    words = [word for row in rows for word in row["words"]]
    found = {"sentences": len(rows), "norms": [word["norm"] for word in words]}
    wanted = {key: value for key, value in case.items() if key not in ("kind", "input")}
    if fields := wanted.get("word"):
        word = next((word for word in words if word["form"] == fields["form"]), {})
        if fields.get("feats") in (word.get("feats") or "").split("|"):
            word["feats"] = fields["feats"]
        found["word"] = {field: word.get(field) for field in fields}
    assert {key: found[key] for key in wanted} == wanted
