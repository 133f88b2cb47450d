"""What the fuzzer calls: for each parser, a function of bytes and some valid inputs to start from.

A target returns, or raises an error that the product documents. Anything else is a finding.
"""

import base64
import io
import json
import random
import re
import struct
import tarfile
from contextlib import suppress

import bpecompress as bpe
from bpecompress import gage, reference, tokenizers
from bpecompress._core.block.headers import check_frame_header, read_block_header
from bpecompress._core.frame.builder import parity_header
from bpecompress._files.streams import Window
from bpecompress._files.tail import apply_mend
from bpecompress._frames.torn_end import plan_mend
from bpecompress._recovery.walk import recover_blocks
from bpecompress.archives import Archive, ArchiveError
from bpecompress.archives.index import INDEX_KIND, index_payloads
from bpecompress.records import Column, Table
from bpecompress.reference import decoder, open_block
from bpecompress.reference.cursor import Cursor
from tests import (
    cases,
    cases_columns,
    cases_far,
    cases_tables,
    damage,
    handmade,
    samples,
    tabular,
    texts,
)
from tests.frozen.origin import FOLDER as FROZEN
from tests.handmade_columns import columns_block
from tests.independent.columns import Columns
from tests.independent.conventions import Bytes, Corrupt
from tests.independent.decoder import decode_file, decode_record, read_table
from tests.independent.far import History, copy_list
from tests.independent.streams import column_shares

LIMIT = 1 << 20
REFUSALS = bpe.CorruptDataError, bpe.UnsupportedFormatError
TARGETS = {}
RAW = [make(size) for make in samples.KINDS.values() for size in (90, 2500)]
FRAMES = [packed for packed, _ in [*cases.GOOD.values(), *cases.BAD.values()] if len(packed) < 5000]
FRAMES += [bpe.compress(raw, level) for raw in RAW for level in (3, 9)]


def target(seeds):
    def register(function):
        TARGETS[function.__name__] = function, seeds
        return function

    return register


def outcome(function, *args, **options):
    with suppress(bpe.BPEError):
        return function(*args, **options)
    return None


def with_checks_repaired(data):
    """The fuzzer cannot guess a hash, so half of its inputs get their header checks put right."""
    if len(data) % 2:
        return data
    data, at = bytearray(data), -1
    while (at := data.find(b"\xb7\x1c", at + 1)) >= 0:
        ends = [i + 1 for i in range(at + 3, min(at + 43, len(data))) if data[i] < 0x80]
        if len(ends) >= 4 and (check := ends[3] + 4) + 4 <= len(data):
            data[check : check + 4] = handmade.hash32(data[at:check])
    return bytes(data)


@target(FRAMES)
def frames(data):
    data = with_checks_repaired(data)
    whole = outcome(bpe.decompress, data, max_output_size=LIMIT)
    assert whole == outcome(bpe.open(io.BytesIO(data), max_output_size=LIMIT).read)
    decompressor = bpe.BPEDecompressor(max_output_size=LIMIT)
    with suppress(bpe.BPEError, EOFError):
        for start in range(0, len(data), 97):
            decompressor.decompress(data[start : start + 97], 50)


@target([*FRAMES, cases.GOOD["three-blocks"][0] * 2])
def index(data):
    data = bytearray(with_checks_repaired(data))
    if (marker := data.rfind(b"\xb7\x1e")) >= 0 and (end := len(data) - 11) > marker + 2:
        data[end : end + 4] = handmade.hash32(data[marker + 2 : end])
    with suppress(bpe.BPEError), bpe.open(io.BytesIO(data)) as file:
        size = file.seek(0, io.SEEK_END)
        for position in size // 2, 1, max(size - 1, 0):
            assert len(file.read(min(9, size - file.seek(position)))) == min(
                9, max(size - position, 0)
            )


@target([*FRAMES, handmade.frame(*map(handmade.block, FRAMES[:6]))])
def recovery(data):
    data = with_checks_repaired(data)
    pieces = list(recover_blocks(Window(io.BytesIO(data))))
    whole = outcome(bpe.decompress, data, max_output_size=None) if len(pieces) < 9 else None
    if whole is not None:  # Only damage to a skippable block can then be reported.
        # Before version 3, a read passes over zeros that are not padding. Recovery reports them.
        for found in (piece for piece in pieces if not isinstance(piece, bytes)):
            assert not found.hole and (found.exact or set(data[found.start : found.end]) == {0})
        assert b"".join(piece for piece in pieces if isinstance(piece, bytes)) == whole
    for piece in pieces:
        assert isinstance(piece, bytes) or (
            0 <= piece.start <= piece.end <= len(data) and piece.hole >= 0
        )


PROTECTED = [bpe.compress(raw, parity=percent) for raw in RAW[:4] for percent in (3, 100)]


@target(PROTECTED)
def repair(data):
    """The input is a damaged file. Whatever is called repaired must read."""
    data = with_checks_repaired(data)
    if (repaired := damage.repaired(data)) is not None:
        with suppress(bpe.OutputLimitError):
            bpe.decompress(repaired, max_output_size=LIMIT)


@target(
    [bpe.compress(b"", parity=3)[20:52], struct.pack("<QIIHBBB", 0, 5, 1, 2, 9, 1, 0) + bytes(22)]
)
def parity(data):
    """Beneath the checksums: the input is the payload of a parity block, after a frame header."""
    if data:
        checksum = int.from_bytes(handmade.hash32(data), "little")
        packed = b"\x89BPE\2" + parity_header(5, 0, len(data), checksum) + data
        assert outcome(bpe.decompress, packed) is None  # It has no end marker.
        if (repaired := damage.repaired(packed)) is not None:
            assert bpe.decompress(repaired) == b""


def first_header(packed):
    return read_block_header(packed[5:], 5, check_frame_header(packed[:5], 0))


def payloads(kind):
    """Beneath the checksum: two bytes of raw size, then a payload."""
    headers = [(packed, outcome(first_header, packed)) for packed in FRAMES]
    return [
        (header.raw_size - 1).to_bytes(2) + packed[header.payload_offset : header.end]
        for packed, header in headers
        if header and header.kind == kind and header.raw_size <= 1 << 16
    ]


def compare_payload(data, kind):
    """Where the reference accepts a payload, it gives the checksum that lets the core agree."""
    size, payload = int.from_bytes(data[:2]) + 1, data[2:]
    block = handmade.block(bytes(size), payload, kind)
    try:
        accepted = bool(bpe.decompress(handmade.frame3(block)))
    except bpe.WrongTableError:
        return
    except REFUSALS as error:
        accepted = "checksum" in error.reason
    if payload and (accepted or len(data) < 80) and sum(data) % 16 == 0:  # The reference is slow.
        cursor, decoded = Cursor(payload), None
        try:
            with cursor.using_up("payload", len(payload)):
                found = decoder.read_payload(cursor, 3, kind, size)
            decoded = found
        except REFUSALS as error:
            if error.reason == "check is wrong":  # The core looks at checks last.
                return
        assert accepted == bool(decoded)
        if decoded:
            block = handmade.block(decoded.raw, payload, kind, checksum=decoded.checksum)
            assert bpe.decompress(handmade.frame3(block)) == decoded.raw


@target(payloads(handmade.BYTE_CODES))
def byte_codes(data):
    compare_payload(data, handmade.BYTE_CODES)


@target(payloads(handmade.WIDE_CODES))
def wide_codes(data):
    compare_payload(data, handmade.WIDE_CODES)


@target(payloads(handmade.FIRST_STREAMS))
def first_streams(data):
    compare_payload(data, handmade.FIRST_STREAMS)


@target(payloads(handmade.STREAMS))
def streams(data):
    compare_payload(data, handmade.STREAMS)


@target(payloads(handmade.TABLE_CODES))
def table_codes(data):
    compare_payload(data, handmade.TABLE_CODES)


SHORT_KINDS = handmade.STORED, handmade.BYTE_CODES, handmade.STREAMS, handmade.TABLE_CODES


@target(
    [
        bytes([code]) + seed
        for code, kind in enumerate(SHORT_KINDS)
        for seed in payloads(kind)
        if len(seed) < 300
    ]
)
def short_frames(data):
    """Beneath the short word and its check: a kind, two bytes of raw size, and then a payload."""
    kind, payload = SHORT_KINDS[sum(data[:1]) % 4], data[3:] or b"\0"
    size = len(payload) if kind == handmade.STORED else int.from_bytes(data[1:3]) + 1
    block, raw = handmade.block(bytes(size), payload, kind), None
    with suppress(bpe.BPEError):
        with (cursor := Cursor(payload)).using_up("payload", len(payload)):
            decoded = decoder.read_payload(cursor, 3, kind, size)
        block["checksum"], raw = decoded.checksum, decoded.raw
    alone, followed = handmade.short_frame(block), handmade.short_frame(block, handmade.block(b"!"))
    packed, expected = alone + followed, raw and raw * 2 + b"!"
    assert outcome(bpe.decompress, packed) == expected
    for read in frames, index, recovery, appending:
        read(packed)
    appending(packed[: sum(data) % len(packed)])


FAR_START = handmade.window(20), handmade.block(cases_far.A), cases_far.HOLED
FAR_START += handmade.open_block(b"open"), handmade.block(RAW[0][:40])
FAR_LISTS = [(1, 4, 61)], [(0, 8, 60), (3, 20, 40)], [(2, 2, 54), (0, 2, 50), (9, 9, 44)]


@target([bytes([len(copies), 60, 16, 40, 40]) + handmade.far_list(copies) for copies in FAR_LISTS])
def far_copies(data):
    """Beneath the checks: a count of copies, two sources, and then the list."""
    count, *named = data[:5].ljust(5, b"\0")
    sources, rest = [named[:2], named[2:]], RAW[0][:32]

    def packed(raw):
        last = handmade.far_block(raw, sources, [None] * count, rest, listed=data[5:])
        return handmade.frame3(*FAR_START, last)

    raw = bytes(len(rest) + sum(data[5 + count : 5 + 2 * count]))
    with suppress(Corrupt):
        history = History()
        history.announce(1 << 20)
        history.add(cases_far.A)
        history.add(history.join([range(8)], [(2, 4, 8)], b"1278", 8))
        history.add(b"open", is_open=True)
        history.add(RAW[0][:40])
        ranges = history.sources(Bytes(b"\2" + b"".join(map(handmade.varint, named))), len(raw))
        raw = bytes(history.join(ranges, copy_list(data[5:], count), rest, len(raw)))
    frame, expected = packed(raw), None
    with suppress(Corrupt):
        expected = decode_file(frame)
    assert outcome(bpe.decompress, frame) == outcome(reference.decompress, frame) == expected
    assert outcome(bpe.open(io.BytesIO(frame)).read) == expected
    saved = list(recover_blocks(Window(io.BytesIO(frame))))
    assert expected is None or b"".join(saved) == expected


@target([packed for packed, _ in cases_far.GOOD.values() if len(packed) < 5000])
def far_frames(data):
    for read in frames, index, recovery, appending:
        read(data)


NEXT_SHARE, NEXT_PIECE = b"\xfe\xed", b"\xfa\xce"


def marked_shares(packed):
    """The decoded shares of the first block, or nothing if it has no columns."""
    header = first_header(packed)
    source, pieces = Bytes(packed[header.payload_offset :]), []
    if header.kind == handmade.STREAMS and source.take(2)[1] == handmade.COLUMNS:
        for shares, _ in column_shares(source, header.raw_size, LIMIT):
            pieces.append(NEXT_SHARE.join(shares))
            source.take(min(source.left(), 4))  # The last piece has no check in the payload.
    return NEXT_PIECE.join(pieces)


WITH_COLUMNS = [packed for packed, raw in cases_columns.GOOD.values() if len(raw) < 9999]
WITH_COLUMNS += [bpe.compress(make(300), 7) for make in tabular.SHAPES.values()]


@target([shares for shares in map(marked_shares, WITH_COLUMNS) if 0 < len(shares) < 6000])
def column_decoders(data):
    """Beneath the coders and the checks: the input is shares, and gets the sizes that suit them."""
    pieces, restorer = [], Columns(LIMIT)
    split = [piece.split(NEXT_SHARE) for piece in data.split(NEXT_PIECE)]
    for shares in split:
        shares += [b""] * (max(2, *map(len, split)) - len(shares))
        content = bytearray()
        try:
            restorer.start_piece(shares)
            while restorer.shares[0].left():
                restorer.batch(content, LIMIT // 16)
        except Corrupt:  # With room for more, the core gets as far as the fault.
            content, restorer = bytes(LIMIT // 16), Columns(LIMIT)
        pieces.append((bytes(content), *shares))
    packed = handmade.frame3(columns_block(*pieces, piece_bits=20))
    expected = None
    with suppress(Corrupt):
        expected = decode_file(packed)
    assert outcome(bpe.decompress, packed) == expected
    assert len(data) > 300 or outcome(reference.decompress, packed) == expected


@target([make(2) for make in tabular.SHAPES.values() if make is not tabular.tar])
def column_encoders(data):
    """The input is a few rows. They are repeated as their numbers drift, and some turn odd."""
    rng, parts = random.Random(data), re.split(rb"([0-9]{1,19})", data)
    numbers = [int(digits) for digits in parts[1::2]]
    steps = rng.choices([0, 0, 1, 1, -1, 10, 999, 10**15], k=len(numbers))
    odd_share, size = rng.choice([0, 0.001, 0.01, 0.2]), rng.choice([9000, 9000, 30_000, 99_000])
    content = bytearray()
    while len(content) < size:
        for at, step in enumerate(steps):
            numbers[at] += step * rng.randrange(1, 3)
            value = b"%0*d" % (len(parts[2 * at + 1]), numbers[at])
            content += parts[2 * at]
            content += rng.choice(tabular.AWKWARD) if rng.random() < odd_share else value
        content += parts[-1] or b"\n"
    packed = bpe.compress(content, rng.randrange(6, 10))
    assert bpe.decompress(packed) == content
    assert len(content) > 9999 or decode_file(packed) == content


@target(payloads(handmade.COPIES))
def copies(data):
    """Half of the inputs get the check of their copies put right. Recovery sees them too."""
    size, payload = int.from_bytes(data[:2]) + 1, bytearray(data[2:])
    ends = [at + 1 for at, byte in enumerate(payload) if byte < 0x80]
    if len(data) % 2 and payload and 3 * payload[0] < len(ends):
        end = ends[3 * payload[0]]
        payload[end : end + 4] = handmade.hash32(payload[:end])
    try:
        with (cursor := Cursor(bytes(payload))).using_up("payload", len(payload)):
            raw = decoder.read_payload(cursor, 3, handmade.COPIES, size).raw
    except REFUSALS:
        raw = None
    packed = handmade.frame3(handmade.block(raw or bytes(size), bytes(payload), handmade.COPIES))
    assert outcome(bpe.decompress, packed) == raw
    for length in len(packed), len(packed) * 2 // 3:
        pieces = recover_blocks(Window(io.BytesIO(packed[:length])))
        saved = b"".join(piece for piece in pieces if isinstance(piece, bytes))
        assert raw is None or raw.startswith(saved)


def flushed(parts):
    with bpe.open(sink := io.BytesIO(), "wb", level=6) as file:
        for part in parts:
            file.write(part)
            file.flush()
    return sink.getvalue()


@target(
    [b"\x14\0" + handmade.sequence(b"ab", 9, 2) + handmade.sequence(b"c" * 10), b"\x63\0\xf8\x41\3"]
)
def open_blocks(data):
    """Beneath the check: two bytes of raw size, then the payload of a block's second piece."""
    size, payload, first = int.from_bytes(data[:2], "little") % 4095 + 1, data[2:4097], RAW[0]
    cursor, raw = Cursor(payload), bytearray(first)
    with suppress(bpe.CorruptDataError):
        while len(raw) < len(first) + size:
            open_block.read_sequence(cursor, raw, len(first) + size)
    second = bytes(raw[len(first) :]).ljust(size)[:size]
    packed = handmade.frame2(handmade.open_block(first, (second, payload)))
    assert outcome(bpe.decompress, packed) == outcome(reference.decompress, packed)


@target([*FRAMES, *(flushed(raw.split(b"e"))[:-40] for raw in RAW)])
def appending(data):
    """Whatever is mended then reads."""
    file = io.BytesIO(data := with_checks_repaired(data))
    if mend := outcome(plan_mend, Window(file), None):
        apply_mend(mend, file)
        assert file.getvalue().startswith(data[: mend.keep])
        assert not mend.keep or bpe.decompress(file.getvalue(), max_output_size=None) is not None


MEMBERS = {"a": RAW[0], "folder/é": b"", "long" * 40: RAW[2]}


def tar_of(tar_format, **pax_headers):
    """It has `MEMBERS`, and a hard link to the first."""
    with tarfile.open(fileobj=(sink := io.BytesIO()), mode="w", format=tar_format) as tar:
        for name, content in MEMBERS.items():
            info = tarfile.TarInfo(name)
            info.size, info.pax_headers = len(content), pax_headers if name == "a" else {}
            tar.addfile(info, io.BytesIO(content))
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.LNKTYPE, "a"
        tar.addfile(link)
    return sink.getvalue()


def opened_members(packed):
    """The start of each file that the archive lists and then gives, by its name."""
    found = {}
    with suppress(ArchiveError), Archive(io.BytesIO(packed)) as archive:
        for name in archive.names():
            try:
                member = archive.open(name)
            except (ArchiveError, ValueError):  # Its header disagrees, or it is no file.
                continue
            found[name] = member.read(LIMIT)
    return found


def index_text(tar):
    with Archive(io.BytesIO(bpe.compress(tar))) as archive:
        return bpe.decompress(b"".join(index_payloads(archive._members)))


TAR = tar_of(tarfile.PAX_FORMAT, mtime="1.5")
SPARSE = {"GNU.sparse.map": "0,40,5000,50", "GNU.sparse.size": "9000"}


@target([index_text(TAR)])
def archive_index(data):
    """The input is the index of a sound tar file. Whatever it claims, only whole members open."""
    listing = handmade.skippable(bpe.compress(data, 1), INDEX_KIND)
    found = opened_members(handmade.frame3(handmade.block(TAR), listing))
    assert found.items() <= (MEMBERS | {"link": MEMBERS["a"]}).items()


@target(
    [
        tar.rstrip(b"\0")
        for tar in (TAR, tar_of(tarfile.GNU_FORMAT), tar_of(tarfile.PAX_FORMAT, **SPARSE))
    ]
)
def tar_headers(data):
    """Beneath the headers' checksums: the input is a tar file, without the zeros at its end."""
    tar = bytearray(data + bytes(-len(data) % tarfile.BLOCKSIZE + 2 * tarfile.BLOCKSIZE))
    for at in range(0, len(data), tarfile.BLOCKSIZE):
        if tar.startswith(b"ustar", at + 257):
            tar[at + 148 : at + 156] = b" " * 8
            tar[at + 148 : at + 155] = b"%06o\0" % sum(tar[at : at + tarfile.BLOCKSIZE])
    opened_members(handmade.frame3(handmade.block(bytes(tar))))


@target([gage.compress(raw) for raw in RAW])
def gage_1994(data):
    for byteorder in "big", "little":
        whole = outcome(gage.decompress, data, byteorder=byteorder, max_output_size=4 * LIMIT)
        if whole is not None:
            halves = data[: len(data) // 2], data[len(data) // 2 :]
            assert b"".join(gage.decompress_stream(halves, byteorder=byteorder)) == whole


@target(RAW)
def encoders(data):
    data *= 1 + sum(data[:1]) % 5
    packed = bpe.compress(data, 1 + len(data) % 9)
    assert bpe.decompress(packed) == data
    assert len(data) > 200 or reference.decompress(packed) == data
    assert bpe.decompress(flushed(parts := data.split(data[:1] or None))) == b"".join(parts)
    assert gage.decompress(gage.compress(data)) == data


STRETCH = 150_000
STRETCHES = [make(STRETCH) for make in [*samples.KINDS.values(), *samples.FILTERED]]


@target([random.Random(seed).randbytes(seed % 6 * 4 + 5) for seed in range(60)])
def long_encoders(data):
    """The input is a level and a recipe, for content that has samples, segments and copies.

    Each step is four bytes: its source, where in that it starts, and two for its size.
    """
    content, steps = bytearray(), data[1:25]
    for source, start, size in struct.iter_unpack("<BBH", steps[: len(steps) // 4 * 4]):
        sources = [*STRETCHES, *[content] * 2, data]
        unit = sources[source % len(sources)][start:] or data
        size = size * STRETCH >> 16
        content += (unit * (size // len(unit) + 1))[:size]
    block_size = 1 << 16 if sum(data) % 2 else None  # Small blocks copy from each other.
    packed = bpe.compress(bytes(content), 1 + sum(data[:1]) % 9, block_size=block_size)
    assert bpe.decompress(packed) == content


def sealed(data):
    return data + handmade.hash32(data)


LINES = [samples.prose(3000).splitlines(), [b"", bytes(900), b"ab" * 40] * 9, []]


TABLES = [Table.train(lines, check=on).to_bytes() for lines in LINES for on in (True, False)]
TABLES += [(FROZEN / name).read_bytes() for name in ("lines.table", "version2/checked.table")]
TABLES += [table.stored for table in (cases_tables.PLAIN, cases_tables.LONG, cases_tables.FULL)]


@target([stored[:-4] for stored in TABLES])
def tables(data):
    if table := outcome(Table.from_bytes, sealed(data)):
        for record in data[-40:], data[-3:], bytes(3000):
            packed = table.compress(record)
            assert table.decompress(packed) == record
            outcome(table.decompress, record)
            if data[4] == 3:
                assert bpe.decompress(bpe.compress(record, 9, table=table), table=table) == record
            if (
                data[4] == 2 or data[4:6] == b"\3\1"
            ):  # With checks, a changed byte and padding always show.
                changed = bytearray(packed)
                changed[sum(data) % len(packed)] ^= data[-1] or 1
                assert outcome(table.decompress, changed) is None
                assert outcome(table.decompress, packed + bytes(1 + len(data) % 9)) is None


SHARED = [cases_tables.PLAIN, cases_tables.TERSE, cases_tables.LONG, cases_tables.FULL]
READ_TWICE = [(Table.from_bytes(each.stored), read_table(each.stored)) for each in SHARED]


@target(
    [
        bytes([SHARED.index(table)]) + codes
        for table, codes, raw in cases_tables.GOOD.values()
        if table in SHARED and len(raw) < 9999
    ]
)
def tokens(data):
    """The input is a byte that chooses a table, and then a record."""
    table, oracle = READ_TWICE[sum(data[:1]) % len(SHARED)]
    record, expected = outcome(table.decompress, data[1:]), None
    if len(record or b"") < LIMIT:
        with suppress(Corrupt):
            expected = decode_record(oracle, data[1:])
        assert record == expected


@target([*RAW, *(text.encode() for text in texts.SCRIPTS)])
def table_encoders(data):
    table, level = READ_TWICE[len(data) % len(SHARED)][0], 4 + sum(data[:1]) % 6
    assert bpe.decompress(bpe.compress(data, level, table=table), table=table) == data
    assert table.decompress(packed := table.compress(data)) == data and len(packed) <= len(data) + 2


CELLS = [*LINES, ["é" * 9, "a"] * 9, ["a", None, ""] * 7, [None] * 9]


@target([bytes(Column(cells)._stored[:-4]) for cells in CELLS])
def columns(data):
    if column := outcome(Column._of, sealed(data)):
        records = [outcome(column.__getitem__, number) for number in range(len(column))]
        out, ends = bytearray(500), bytearray(8 * len(column))
        assert outcome(column._unpack_all, out, ends) is not None or None in records


TEXT = " ".join(texts.PARTS)
ROBERTA_LIKE = {
    "normalizer": {"type": "Replace", "pattern": {"String": "e"}, "content": "a"},
    "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
    "decoder": {"type": "Metaspace", "replacement": "▁"},
    "post_processor": {"type": "RobertaProcessing", "cls": ["?", 0], "sep": ["a", 1]},
    "model": {"unk_id": 0, "vocab": [["?", 0], ["a", -1.5], ["▁a", -2e-1]]},
}
MANY_STAGES = {
    "normalizer": {
        "type": "Sequence",
        "normalizers": [
            {"type": "Prepend", "prepend": "▁"},
            *({"type": name} for name in ("NFKD", "StripAccents", "Lowercase", "NFC")),
            {"type": "Strip", "strip_left": True, "strip_right": True},
            {"type": "Replace", "pattern": {"Regex": "(a|b){2,}"}, "content": "aa"},
        ],
    },
    "decoder": {
        "type": "Sequence",
        "decoders": [
            {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
            {"type": "ByteFallback"},
            {"type": "Fuse"},
            {"type": "Strip", "content": " ", "start": 1, "stop": 0},
        ],
    },
    "truncation": {"max_length": 9, "strategy": "LongestFirst"},
    "padding": {"strategy": {"Fixed": 12}, "pad_to_multiple_of": 8, "pad_id": 0},
    "added_tokens": [
        {"id": 3 + at, "content": content, "special": False}
        | dict.fromkeys(("normalized", "lstrip", "rstrip"), bool(at))
        for at, content in enumerate(["é", "aa", "aaa"])
    ],
}
TOKENIZERS = [
    *(
        tokenizers.train(["a ab abc"], special_tokens=["<s>"], **options)._json
        for options in [{}, {"model": "wordpiece"}, {"model": "unigram"}, {"end_of_word": True}]
    ),
    json.dumps(ROBERTA_LIKE),
    json.dumps({"model": {"vocab": {"a": 0, "aa": 1}, "merges": ["a a"], "unk_token": "a"}}),
    *(path.read_text("utf-8") for path in sorted(FROZEN.glob("format-2-*.json"))),
    json.dumps(ROBERTA_LIKE | MANY_STAGES),
]


def exercise(json_text, text):
    with suppress(tokenizers.TokenizerError):
        tokenizer = tokenizers.Tokenizer(json_text)
        for allowed in False, True:
            tokenizer.decode(tokenizer.encode(text, allow_special=allowed))
        ids, spans = tokenizer.encode_with_offsets(text)
        assert len(ids) == len(spans)
        tokenizer.prepare([text, "a"], max_length=300)


@target([text.encode() for text in TOKENIZERS])
def tokenizer_json(data):
    exercise(data.decode("utf-8", "ignore"), TEXT[:300] + "a" * 40)


# A trie whose one rule turns "a" into the replacement at offset 0.
TRIE = struct.pack("<4I", 0x60 << 10, 0x61 | 0x100 | 3 << 10, 1 << 31, 0)


@target([struct.pack("<I", len(TRIE)) + TRIE + "é\0x\0".encode() + TEXT[:99].encode()])
def character_map(data):
    charsmap = {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(data).decode()}
    text = data[-200:].decode("utf-8", "ignore") + TEXT[:150]
    exercise(json.dumps(ROBERTA_LIKE | {"normalizer": charsmap}), text)


@target([text.encode() for text in texts.SCRIPTS])
def trainers(data):
    lines = data.decode("utf-8", "ignore").split("\n")
    assert list(Column(lines)) == lines
    model = ("bpe", "unigram", "wordpiece")[len(data) % 3]
    tokenizer = tokenizers.train(lines, model, 9000)
    for line in lines:
        assert tokenizer.decode(tokenizer.encode(line)) == line or model == "wordpiece"
