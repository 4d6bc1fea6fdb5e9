import pytest

from dastur.storage.inputs.readers import (
    UnreadableFile,
)
from dastur.storage.records import RawDocument

from .support import BOTH, CLEAN, FIRST


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": "باز', "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="nested"),
        ("[1]", "not a JSON object"),
        ('{"title": "الف"}', "no field 'text'"),
        ('{"text": 5}', "not a string"),
        ('{"text": "\\ud83d"}', "U+D83D"),
        ('{"text": "الف", "id": "\\ud83d"}', "U+D83D"),
    ],
)
def test_a_bad_json_line_is_rejected_alone(read, line, reason):
    records = read("a.jsonl", f"{CLEAN['a.jsonl']}{line}\n")
    reject = records.pop(2)
    assert (records, reject.content) == (BOTH, line.encode())
    assert reason in reject.reason


@pytest.mark.parametrize("content", ['[{"text": "الف"}', '["الف" "ب"]', '["الف"] ["ب"]'])
def test_a_broken_json_array_fails(read, content):
    with pytest.raises(UnreadableFile, match="cannot be read as JSON at record 1"):
        read("a.json", content)


def test_a_fault_far_into_a_long_file_is_given_its_line(read):
    messages = ",\n".join([f'{{"text": "{FIRST * 20}"}}'] * 9000)
    content = f'{{"messages": [\n{messages},\n{{"text": "a\\x0Bb"}},\n{messages}]}}'
    with pytest.raises(UnreadableFile, match=r"escape in line 9002, at '\\x0Bb"):
        read("a.json", content, text_field="messages.text")


def test_nan_is_a_missing_value(read):
    content = f'{{"text": "{FIRST}", "id": NaN}}\n{{"text": NaN}}'
    assert read("a.jsonl", content) == {0: RawDocument(FIRST)}
