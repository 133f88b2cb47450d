"""Builds the everyday corpus from the packages of Debian 12, without installing any."""

import argparse
import gzip
import io
import subprocess
import tarfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.debian import Members, members_of

LARGEST = 12_000_000
# A file's packages, the pattern of the members that it is made from, and how.
Recipe = tuple[str, str, Callable[[Members], bytes]]


def joined(members: Members) -> bytes:
    return b"".join(members.values())


def unzipped(members: Members) -> bytes:
    return gzip.decompress(joined(members))


def archived(members: Members) -> bytes:
    sink = io.BytesIO()
    with tarfile.open(fileobj=sink, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return sink.getvalue()


RECIPES: dict[str, Recipe] = {
    "api.json": ("python3-botocore", "*/service-2.json", joined),
    "gdb.elf": ("gdb", "usr/bin/gdb", joined),
    "geodesy.sqlite": ("proj-data", "*/proj.db", joined),
    "geoid.f32be": ("proj-data", "*/egm96_15.gtx", joined),
    "headers.tar": ("libstdc++-12-dev linux-libc-dev", "usr/include/*", archived),
    "html.tar": ("python3.11-doc", "*/html/library/*", archived),
    "python.tar": ("libpython3.11-minimal libpython3.11-stdlib", "*/python3.11/*[!o]", archived),
    "tests.log": ("gdb", "*/check.log.gz", unzipped),
    "vendors.csv": ("ieee-data", "*/oui.csv", joined),
}


def made_from(recipe: Recipe) -> bytes:
    packages, pattern, combine = recipe
    members: Members = {}
    for package in packages.split():
        members |= members_of(package, pattern)
    return combine(dict(sorted(members.items()))) if members else b""


def save(path: Path, content: bytes) -> None:
    if not content:
        raise SystemExit(f"{path.name}: this system's packages do not have what it is made of")
    path.parent.mkdir(parents=True, exist_ok=True)
    print(path.name, path.write_bytes(content))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="where the files go; run apt-get update first")


def run(args: argparse.Namespace) -> None:
    for name, recipe in RECIPES.items():
        save(args.folder / name, made_from(recipe)[:LARGEST])
    index = subprocess.check_output(["apt-cache", "dumpavail"])
    save(args.folder / "packages.txt", index[:LARGEST])
