from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.parts import Footer, Part, Segment

FOOTER = Footer({"digest": "0"}, [], {})


def segment(start, stop, *, source="a", day="1", **fields):
    """Of a source with ten records, in the version that was read on a day."""
    return Segment(source, day, day, start, stop, is_last=stop == 10, **fields)


def counted(**parts):
    """The segments that count, by part. A part's name ends in its generation, if it has one."""
    manifest = Manifest(
        Part(stem, FOOTER, tuple(segments), int(stem[1:] or 0)) for stem, segments in parts.items()
    )
    found = {}
    for placed in manifest.placements():
        found.setdefault(placed.part.stem, []).append(placed.segment)
    return found


def test_a_source_has_a_record_count_only_when_no_record_is_missing():
    def records(*segments):
        return Manifest([Part("p", FOOTER, segments)]).sources["a"].records

    assert records(segment(4, 10), segment(0, 4)) == 10
    assert records(segment(5, 10), segment(0, 4)) is None
    assert records(segment(0, 4)) is None


def test_the_old_version_counts_until_the_new_one_is_whole():
    old, begun, rest = [segment(0, 10)], [segment(0, 4, day="2")], [segment(4, 10, day="2")]
    assert counted(p=old, q=begun) == {"p": old}
    assert counted(p=old, q=begun, r=rest) == {"q": begun, "r": rest}


def test_of_unfinished_versions_the_fullest_counts_alone():
    assert counted(p=[segment(4, 10)], q=[segment(0, 4, day="2")]) == {"p": [segment(4, 10)]}


def test_a_late_part_that_was_cut_otherwise_does_not_break_a_whole_version():
    whole = {"q": [segment(0, 3)], "r": [segment(3, 10)]}
    assert counted(p=[segment(0, 6)], **whole) == whole


def test_copied_rows_count_in_their_new_part_if_the_old_one_is_still_there():
    merged = [segment(0, 10), segment(0, 10, source="b")]
    assert counted(p=merged[:1], q=merged[1:], r1=merged) == {"r1": merged}


def test_a_moved_source_counts_under_one_name_at_a_time():
    old = [segment(0, 10)]
    begun, rest = ([segment(*x, source="b", day="2", replaces="a")] for x in [(0, 4), (4, 10)])
    assert counted(p=old, q=begun) == {"p": old}
    assert counted(p=old, q=begun, r=rest) == {"q": begun, "r": rest}
    again = [segment(0, 10, source="c", day="3", replaces="a")]
    assert counted(p=old, q=begun, s=again) == {"s": again}
    returned = [segment(0, 10, day="3")]
    assert counted(q=begun, r=rest, s=returned) == {"q": begun, "r": rest, "s": returned}
