from dataclasses import dataclass

import pytest

from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import (
    UnreadableFile,
)


def test_a_new_option_changes_a_stored_version_only_when_it_is_used():
    @dataclass(frozen=True, kw_only=True)
    class Later(ReadOptions):
        sheet: str | None = None

    released = {"format": None, "encoding": "utf-8", "documents": "line", "quoting": "standard"}
    released |= {"text_field": "text", "id_field": None, "keep": ()}
    assert Later().as_stored() == released
    assert Later(sheet="a").as_stored() == released | {"sheet": "a"}


def test_names_from_a_file_are_escaped_in_its_error(read):
    with pytest.raises(UnreadableFile) as raised:
        read("a\x1b[2J.jsonl", '{"x\\ny\\u202e": "الف", "نام‌ها": "ب"}')
    assert r"a\x1b[2J.jsonl" in str(raised.value)
    assert r"x\ny\u202e, " + "نام‌ها" in str(raised.value)
