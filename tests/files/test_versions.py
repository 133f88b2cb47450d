"""Frames of each version, alone and in one file."""

import io
from pathlib import Path

import pytest

import bpecompress as bpe
from bpecompress import reference
from tests import samples

RELEASED = sorted((Path(__file__).parent.parent / "frozen").glob("*.bpe"))
TEXT = samples.prose(20_000)


@pytest.mark.parametrize("level", samples.LEVELS)
def test_levels_1_to_3_write_version_1_and_the_others_version_3(level):
    long, short = (bpe.compress(text, level) for text in (TEXT * 4, TEXT[:999]))
    assert long.startswith(b"\x89BPE\1" if level <= 3 else b"\x89BPE\3")
    assert short[4] == 1 if level <= 3 else short[4] >= 128


def test_the_default_is_level_6():
    compressor = bpe.BPECompressor()
    with bpe.open(sink := io.BytesIO(), "wb") as file:
        file.write(TEXT)
    in_parts = compressor.compress(TEXT) + compressor.flush()
    assert bpe.compress(TEXT) == sink.getvalue() == in_parts == bpe.compress(TEXT, 6)


@pytest.mark.parametrize("source", RELEASED, ids=lambda path: path.name)
def test_a_released_file_takes_appends_and_mixes_with_new_frames(source, tmp_path):
    old, path = source.read_bytes(), tmp_path / "log.bpe"
    path.write_bytes(old)
    lines = TEXT[:2000].splitlines(keepends=True)
    with bpe.open(path, "ab") as file:
        for line in lines:
            file.write(line)
            file.flush()
    with bpe.open(path, "ab", level=3) as file:
        file.write(TEXT)
    assert path.read_bytes().startswith(old)

    packed = path.read_bytes() + bpe.compress(TEXT[::-1]) + old
    parts = [reference.decompress(old), *lines, TEXT, TEXT[::-1], reference.decompress(old)]
    content = b"".join(parts)
    assert bpe.decompress(packed) == content
    with bpe.open(io.BytesIO(packed)) as file:
        end = file.seek(0, io.SEEK_END)
        assert end == len(content)
        for part in reversed(parts):
            end -= len(part)
            start = file.seek(max(end - 5, 0))
            assert file.read(50) == content[start : start + 50]
