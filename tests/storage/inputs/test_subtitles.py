import pytest

from dastur.storage.inputs.readers import (
    UnreadableFile,
)
from dastur.storage.records import RawDocument

from .support import BOTH, FIRST, SECOND

TIMING = "00:00:01,000 --> 00:00:02,000"
SRT = f"1\n{TIMING}\n{FIRST}\n\n2\n{TIMING}\n{SECOND}\n"


@pytest.mark.parametrize(
    "content",
    [
        SRT.replace("\n", "\r\n").encode("utf-16"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("1\n", "").replace("2\n", ""),
        SRT.replace("\n2\n", "\n\ufeff\u202b۲\u202c \n").replace(",", "."),
        SRT.replace(TIMING, "0:0:1,5 -> 0:0:2 X1:40 X2:600"),
        SRT.replace(FIRST, '{\\an8}<font color="#ff0">\u202bباران\u202c\n<i>آمد.</i></font>'),
        f"WEBVTT - film\nKind: captions\n\nSTYLE\n::cue {{ color: red }}\n\nintro\n"
        f"00:01.000 --> 00:02.000 align:start\n<v Ali>باران<00:01.500><c> آمد.</c>\n\n"
        f"NOTE checked\nby Sara\n\nend\n{TIMING}\nاو گفت: &laquo;بمان&#187;، و رفت.\n\nNOTE end",
    ],
    ids=range(8),
)
def test_a_cue_is_its_spoken_text(read, content):
    assert read("a.srt", content) == BOTH


def test_a_cue_keeps_its_speakers_apart_and_offers_its_times(read):
    content = f"1\n{TIMING}\n- چند؟\n- 2 < 3\n\n2\n{TIMING}\n\n3\n{TIMING}\n1399\n\n4\n{TIMING}\n"
    meta = {"start": "00:00:01,000"}
    assert read("a.srt", content, keep=("start",)) == {
        0: RawDocument("- چند؟\n- 2 < 3", None, meta),
        2: RawDocument("1399", None, meta),
    }


@pytest.mark.parametrize(
    "timing", ["00:00:0x,000 --> ", "00.00.05,000 --> 00.00.06,000", "0:05,000 —> 0:06,000"]
)
def test_a_cue_whose_timing_is_broken_does_not_join_another(read, timing):
    records = read("a.srt", f"{SRT}\n3\n{timing}\n{FIRST}\n")
    assert records == BOTH | {2: RawDocument(FIRST)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SRT.encode("cp1256"), "--encoding cp1256"),
        (SRT.encode("utf-16le"), "--encoding utf-16le"),
        (FIRST, "not with a cue"),
        (SRT + "الف\n" * 20_000, "a cue of over"),
    ],
    ids=range(4),
)
def test_a_file_that_is_no_subtitles_as_read_fails(read, content, message):
    with pytest.raises(UnreadableFile, match=message):
        read("a.srt", content)


@pytest.mark.parametrize(
    ("cues", "spoken"),
    [
        # YouTube's captions as SRT, in which a line is said twice.
        ("0:58,000 0:59,990 الف|0:59,990 1:00,000 الف|1:00,000 1:02,000 الف الف", ["الف", "الف"]),
        (
            "0:01,000 0:02,000 الف ب|0:02,000 0:03,000 الف ب پ|0:03,000 0:04,000 ب پ ت",
            ["الف ب", "پ", "ت"],
        ),
        (
            "0:01,000 0:02,000 نه|0:02,000 0:03,000 نه|0:05,000 0:06,000 نه برو",
            ["نه", "نه", "نه برو"],
        ),
    ],
)
def test_a_line_that_rolls_up_counts_once_and_one_said_again_counts_again(read, cues, spoken):
    content = "\n\n".join(
        "\n".join([f"{start} --> {end}", *lines])
        for start, end, *lines in map(str.split, cues.split("|"))
    )
    assert [record.text for record in read("a.srt", content).values()] == spoken
