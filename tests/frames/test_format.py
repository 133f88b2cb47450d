"""Every decoder against the specification."""

import pickle

import pytest

import bpecompress as bpe
from bpecompress import reference
from tests import cases, samples
from tests.handmade import block, frame, segment
from tests.independent import decoder as independent


def from_the_specification(packed):
    try:
        return independent.decode_file(bytes(packed))
    except independent.Corrupt as error:
        raise bpe.CorruptDataError(str(error), 0) from None
    except independent.Unsupported as error:
        raise bpe.UnsupportedFormatError(str(error), 0) from None


DECODERS = {
    "core": bpe.decompress,
    "reference": reference.decompress,
    "independent": from_the_specification,
}


@pytest.fixture(params=DECODERS)
def decode(request):
    return DECODERS[request.param]


@pytest.mark.parametrize("name", cases.GOOD, ids="good-{}".format)
def test_good(decode, name):
    packed, content = cases.GOOD[name]
    assert decode(packed) == content


@pytest.mark.parametrize("name", cases.BAD, ids="bad-{}".format)
def test_bad(decode, name):
    packed, reason = cases.BAD[name]
    with pytest.raises(bpe.CorruptDataError, match=r"at offset \d+") as caught:
        decode(packed)
    assert 0 <= caught.value.offset <= len(packed)
    if decode is bpe.decompress:
        assert reason in caught.value.reason


@pytest.mark.parametrize("name", cases.UNSUPPORTED, ids="unsupported-{}".format)
def test_unsupported(decode, name):
    packed, reason = cases.UNSUPPORTED[name]
    with pytest.raises(
        bpe.UnsupportedFormatError, match=reason if decode is bpe.decompress else None
    ):
        decode(packed)


SMALL = {
    "stored": bpe.compress(samples.noise(40), 1),
    "short": bpe.compress(samples.noise(40)),
    "short and more": cases.GOOD["short-then-blocks"][0],
    "byte codes": bpe.compress(samples.prose(400), 3),
    "escapes": bpe.compress(b"abcd" * 99 + bytes(range(256)), 3),
    "wide codes": cases.GOOD["wide-example"][0],
    "mixed codes": bpe.compress(bytes(300) + b"abracadabra" * 99 + samples.prose(700), 9),
    "first form of streams": cases.GOOD["mixed-example"][0],
    "table codes": cases.GOOD["tokens-example"][0],
    "ANS": cases.GOOD["ans-least-precision"][0],
    "open block": cases.GOOD["open-example"][0],
    "skippable": cases.GOOD["skippable-first-and-last"][0],
    "far copies": cases.GOOD["far-own-bytes-after-a-hole"][0],
    "index": cases.GOOD["three-blocks"][0],
}


@pytest.mark.parametrize("name", SMALL)
def test_every_truncation_is_an_error(decode, name):
    for size in range(len(SMALL[name])):
        with pytest.raises(bpe.CorruptDataError):
            decode(SMALL[name][:size])


@pytest.mark.parametrize("name", SMALL)
def test_every_flipped_bit_is_an_error_or_harmless(decode, name):
    content = decode(SMALL[name])
    for bit in range(8 * len(SMALL[name])):
        damaged = bytearray(SMALL[name])
        damaged[bit // 8] ^= 1 << bit % 8
        try:
            assert decode(damaged) == content
        except bpe.BPEError as error:
            assert "at offset" in str(error)


def test_a_table_serves_only_its_own_segment():
    tiny = segment(1, [b"Zab"] * 8, b"z")
    assert bpe.decompress(frame(block(b"z" * 200_000, tiny * 200_000))) == b"z" * 200_000


def test_errors_survive_pickling():
    with pytest.raises(bpe.CorruptDataError) as caught:
        bpe.decompress(cases.TEXTBOOK[:30])
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.offset) == (str(caught.value), 30)


def test_the_small_frames_cover_every_kind():
    first_kinds = {packed[7] for packed in SMALL.values() if packed[4] < 128}
    assert first_kinds == {0, 1, 2, 3, 4, 6, 7, 128, 180}  # Far copies follow the last.
