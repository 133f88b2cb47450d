import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress import gage
from tests import samples, strategies
from tests.processes import run


def strict_decode(data, byteorder="big"):
    """A decoder that fails wherever the published one would overflow."""
    source, out = iter(data), bytearray()
    for control in source:
        pairs, cursor = {}, 0
        while True:
            cursor, entries = (
                (cursor + control - 127, 1) if control > 127 else (cursor, control + 1)
            )
            for _ in range(0 if cursor == 256 else entries):
                if (left := next(source)) != cursor:
                    pairs[cursor] = left, next(source)
                cursor += 1
            assert cursor <= 256
            if cursor == 256:
                break
            control = next(source)
        count = int.from_bytes([next(source), next(source)], byteorder, signed=True)
        assert count >= 0
        for _ in range(count):
            stack = [next(source)]
            while stack:
                if (value := stack.pop()) in pairs:
                    stack += reversed(pairs[value])
                    assert len(stack) <= 30
                else:
                    out.append(value)
    return bytes(out)


def block(pairs, codes):
    entries = [bytes(pairs.get(value, [value])) for value in range(256)]
    table = b"\x7f" + b"".join(entries[:128]) + b"\x7f" + b"".join(entries[128:])
    return table + len(codes).to_bytes(2) + bytes(codes)


def doublings(count):
    return {value + 1: (value, value) for value in range(count)}


def streamed(packed, size=1000):
    return b"".join(
        gage.decompress_stream(packed[i : i + size] for i in range(0, len(packed), size))
    )


@pytest.mark.parametrize(
    ("data", "packed"),
    [(b"", "fe7ffeff0000"), (b"A", "fe7ffeff000141"), (b"ABABCABCD", "fe7ffe41420006ffff43ff4344")],
)
def test_known_files(data, packed):
    assert gage.decompress(bytes.fromhex(packed)) == data
    assert gage.compress(data).hex() == packed


@given(strategies.any_data, st.sampled_from(["big", "little"]))
def test_round_trip(data, byteorder):
    packed = gage.compress(data, byteorder=byteorder)
    assert strict_decode(packed, byteorder) == data
    assert gage.decompress(packed, byteorder=byteorder) == data


@pytest.mark.parametrize("kind", samples.KINDS)
def test_each_kind_stays_within_the_published_limits(kind):
    data = samples.KINDS[kind](150_000)
    packed = gage.compress(data)
    assert strict_decode(packed) == gage.decompress(packed) == streamed(packed) == data
    assert len(packed) < len(data) + 50


def test_the_input_that_overflows_the_published_stack():
    s = bytes(range(48, 79))
    data = b"".join(s[:size] for size in range(len(s))) + s * 2
    for times in 1, 9:
        assert strict_decode(gage.compress(data * times)) == data * times


def test_streams_give_the_same_bytes():
    data = samples.mixture(2_500_000)
    packed = b"".join(gage.compress_stream([data[:77], b"", data[77:]]))
    assert packed == gage.compress(data)
    assert streamed(packed, 1 << 22) == data


def test_the_published_encoders_files(corpora):
    shares = []
    for path in (corpora / "gage1994").iterdir():
        data = (corpora / "canterbury" / path.stem).read_bytes()
        assert gage.decompress(path.read_bytes()) == data
        packed = gage.compress(data)
        assert strict_decode(packed) == data
        shares.append(len(packed) / path.stat().st_size)
    assert max(shares) <= 1 and math.prod(shares) ** (1 / len(shares)) <= 0.97


@given(st.permutations(range(256)))
def test_tables_in_any_order_and_of_any_depth(values):
    pairs = {values[n]: (values[n - 1], values[0]) for n in range(1, 256)}
    assert gage.decompress(block(pairs, values[-2:])) == bytes(values[:1]) * 511


def test_one_code_can_stand_for_megabytes():
    packed = block(doublings(22), [22, 99, 9]) + block({}, [22])
    assert (
        gage.decompress(packed) == streamed(packed) == bytes(1 << 22) + b"c" + bytes(512) + b"\x16"
    )


@pytest.mark.parametrize("decode", [gage.decompress, streamed])
@pytest.mark.parametrize(
    ("packed", "error", "message"),
    [
        (block({1: (2, 0), 2: (1, 0)}, [1]), bpe.CorruptDataError, "cycle"),
        (block({1: (0, 1)}, []), bpe.CorruptDataError, "cycle"),
        (b"\xff\x80\xff\0\0", bpe.CorruptDataError, "past 256"),
        (b"\xff\x80\x7f" + bytes(300), bpe.CorruptDataError, "past 256"),
        (block(doublings(29), [29] * 5), bpe.OutputLimitError, "limit"),
        (block(doublings(255), [255] * 65535), bpe.OutputLimitError, "limit"),
    ],
    ids=["cycle", "self", "skip", "entries", "2.5 GiB", "2**271"],
)
def test_bad_files(decode, packed, error, message):
    with pytest.raises(error, match=message):
        decode(packed)


@pytest.mark.parametrize("decode", [gage.decompress, streamed])
def test_every_cut_is_an_error(decode):
    packed = gage.compress(samples.prose(600))
    for size in range(1, len(packed)):
        with pytest.raises(bpe.CorruptDataError, match="cut short"):
            decode(packed[:size])


def test_options():
    with pytest.raises(bpe.OutputLimitError):
        gage.decompress(gage.compress(bytes(9)), max_output_size=8)
    with pytest.raises(ValueError, match="byteorder"):
        gage.compress(b"", byteorder="middle")


@pytest.mark.parametrize("byteorder", ["big", "little"])
def test_the_command(here, byteorder):
    (here / "a").write_bytes(data := samples.prose(9000))
    options = "--format", "gage", "--byteorder", byteorder, "--rm"
    run("bpe", *options, "a")
    assert strict_decode((here / "a.gage").read_bytes(), byteorder) == data
    assert "--format gage" in run("bpe", "-d", "a.gage", status=1).stderr
    run("bpe", *options, "-d", "a.gage")
    assert (here / "a").read_bytes() == data
