import io
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dastur.storage.inputs import opening
from dastur.storage.inputs.readers import (
    UnreadableFile,
)

from .support import BOTH, CLEAN, COMPRESSORS, FIRST, SECOND


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_an_archive_is_read_through_all_its_members(read, extension):
    members = [COMPRESSORS[extension](f"{text}\n".encode()) for text in (FIRST, SECOND)]
    assert read(f"اخبار [1399].TXT{extension.upper()}", b"".join(members)) == BOTH


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("kept", [slice(0), slice(20), slice(-2)])
def test_a_truncated_archive_fails(read, extension, kept):
    with pytest.raises(UnreadableFile, match=rf"a\.txt\{extension} is cut short"):
        read(f"a.txt{extension}", COMPRESSORS[extension](CLEAN["a.txt"].encode())[kept])


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_damage_between_streams_is_never_taken_for_the_end(read, extension):
    first, second = (COMPRESSORS[extension](f"{text}\n".encode()) for text in (FIRST, SECOND))
    for damaged in (first + b"junk" + second, first + b"?" + second[1:], first + second[:3]):
        with pytest.raises(UnreadableFile):
            read(f"a.txt{extension}", damaged)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.binary(max_size=90), st.integers(0, 3)), min_size=1), st.integers(1, 70)
)
def test_streams_and_their_padding_may_end_anywhere_in_a_block(streams, block_bytes):
    packed = b"".join(lzma.compress(part, preset=0) + b"\0\0\0\0" * pad for part, pad in streams)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opening, "BLOCK_BYTES", block_bytes)
        unpacked = b"".join(opening.unpack(io.BytesIO(packed), "xz"))
    assert unpacked == b"".join(part for part, _ in streams)


def test_a_small_archive_may_not_unpack_to_a_huge_file(read):
    with pytest.raises(UnreadableFile, match="unpacks to more than the limit, which is 512 MiB"):
        read("a.txt.zst", COMPRESSORS[".zst"](b"a" * (16 << 20)) * 1000)
