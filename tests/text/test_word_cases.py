"""The cases in tests/cases, each of a kind that users reported. No model has learned from them."""

import json
from pathlib import Path

import pytest

FILES = [Path(__file__).parents[1] / f"cases/{name}.jsonl" for name in ("words", "everyday")]
CASES = [json.loads(line) for file in FILES for line in file.read_text("utf-8").splitlines()]
# `fast` has never met these loanwords, and takes them for names.
STILL_WRONG = ("فایل در استورج ذخیره شد.", "کیلکا را سرخ کردم.", "کارامل خیلی شیرین بود.")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_case(annotator, case, request):
    if case["input"] in STILL_WRONG:
        request.applymarker(pytest.mark.xfail(strict=True))
    document = annotator(case["input"])
    assert len(document.sentences) == case.get("sentences", len(document.sentences))
    assert {x.language for x in document.sentences} >= {*filter(None, [case.get("language")])}
    assert case.get("formal", "") in document.formal
    if "norms" in case:
        assert [word.norm for word in document.words] == case["norms"]
    if fields := case.get("word"):
        found = [{x: getattr(word, x) for x in fields} for word in document.words]
        for word in found:
            if fields.get("feats") in (word.get("feats") or "").split("|"):
                word["feats"] = fields["feats"]
        assert fields in found
