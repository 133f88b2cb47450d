"""Messages of 300 B to 200 kB from the packages of Debian 12, in a half to train on and a rest."""

import gzip
import json
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.debian import unpacked

BANDS = {
    "300 B-1 kB": range(300, 1000),
    "1-4 kB": range(1000, 4000),
    "4-16 kB": range(4000, 16_000),
    "16-64 kB": range(16_000, 64_000),
    "64-200 kB": range(64_000, 200_000),
}
# Fewer of the long ones, so that they are not nearly all of the bytes that are trained on.
MOST_MESSAGES = dict(zip(BANDS, [400, 300, 150, 50, 20], strict=True))
GO_BYTES = re.compile(r"var file\w+ = \[\]byte\{(.*?)\}", re.DOTALL)

# Each message comes after its family. The members of a family, such as the versions of one API,
# are nearly alike, so they all go to the same half.
Messages = Iterator[tuple[str, bytes]]


def json_messages(folder: Path) -> Messages:
    """Descriptions of web services, without white space as on the wire."""
    for name, path in unpacked("python3-botocore", folder).items():
        if found := re.search(r"/data/([a-z0-9]+)[^/]*/.*\.json$", name):
            value = json.loads(path.read_bytes())
            yield found[1], json.dumps(value, separators=(",", ":")).encode()


def html_messages(folder: Path) -> Messages:
    """The pages of a manual, and their sections as fragments, since no page is short."""
    for name, path in unpacked("python3.11-doc", folder).items():
        if name.endswith(".html"):
            page = path.read_bytes()
            sections = re.findall(rb"(?s)<section(?:(?!<section).)*?</section>", page)
            yield from ((name, message) for message in [page, *sections])


def length_delimited(field: int, content: bytes) -> bytes:
    head, length = bytearray([field << 3 | 2]), len(content)
    while length >= 0x80:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + content


def protobuf_messages(folder: Path) -> Messages:
    """The FileDescriptorProtos that generated Go embeds, alone and in FileDescriptorSets.

    Few APIs reach 64 kB, so those with one initial form a family, and share a set as well.
    """
    sets: dict[str, dict[Path, bytes]] = defaultdict(lambda: defaultdict(bytes))
    for name, path in unpacked("golang-google-genproto-dev", folder).items():
        api = re.search(r"/googleapis/(?:cloud/|devtools/)?(\w+)/.*\.pb\.go$", name)
        if api and (found := GO_BYTES.search(path.read_text("utf-8"))):
            literal = bytes.fromhex("".join(re.findall(r"0x(\w\w),", found[1])))
            descriptor = gzip.decompress(literal) if literal.startswith(b"\x1f\x8b") else literal
            sets[api[1]][path.parent] += length_delimited(1, descriptor)
            yield api[1][0], descriptor
    shared: dict[str, bytes] = defaultdict(bytes)
    for api_name, versions in sets.items():
        yield from ((api_name[0], message) for message in versions.values())
        # One version of each, since a second would be nearly a copy.
        shared[api_name[0]] += max(versions.values(), key=len)
    yield from shared.items()


KINDS = {"JSON": json_messages, "HTML": html_messages, "protobuf": protobuf_messages}


def draw(messages: set[bytes]) -> list[bytes]:
    chance, drawn = random.Random(0), []
    for band, sizes in BANDS.items():
        fitting = sorted(message for message in messages if len(message) in sizes)
        drawn += chance.sample(fitting, min(len(fitting), MOST_MESSAGES[band]))
    # zstd's trainer tries its candidates on the last samples, which should be of every size.
    chance.shuffle(drawn)
    return drawn


def halves(kind: str, folder: Path) -> tuple[list[bytes], list[bytes]]:
    """The messages to train on, and those held out. None is in both."""
    training: set[bytes] = set()
    held_out: set[bytes] = set()
    for family, message in KINDS[kind](folder):
        (held_out if zlib.crc32(family.encode()) & 1 else training).add(message)
    return draw(training), draw(held_out - training)
