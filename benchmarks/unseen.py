"""Builds tables, logs, JSON files and tars from the packages of Debian 12, for reporting only.

They were chosen by kind and size, before any was compressed. Do not tune the encoder on them.
"""

import argparse
from pathlib import Path

from benchmarks.corpus import Recipe, archived, joined, made_from, save, unzipped

LARGEST_TABLE = 6_000_000

TABLES: dict[str, Recipe] = {
    "addresses.csv": ("tor-geoipdb", "*/tor/geoip", joined),
    "atoms.txt": ("lammps-examples", "*/mscg/dump.meoh", joined),
    "baskets.arff": ("weka", "*/supermarket.arff", joined),
    "nouns.csv": ("mecab-ipadic", "*/Noun.csv", joined),
    "stars.txt": ("kstars-data", "*/kstars/stars.dat", joined),
    "java.log": ("openjdk-17-jdk", "*/jtreg_output-hotspot.log.gz", unzipped),
    "phonons.log": ("lammps-examples", "*/3-3D-FCC-Cu-EAM/CuPhonon.log", joined),
    "processes.log": ("pcp-testsuite", "*/testsuite/1987.out", joined),
    "python.log": ("python3.11-dev", "*/test_results.gz", unzipped),
    "asteroids.json": ("kstars-data", "*/kstars/asteroids.dat", joined),
    "climate.json": ("cmor-tables", "*/CMIP6/CMIP6_CV.json", joined),
    "crystals.json": ("python3-pymatgen", "*/aflow_prototypes.json", joined),
    "standards.json": ("node-mdn-browser-compat-data", "*/browser-specs/index.json", joined),
}
FOLDERS: dict[str, Recipe] = {
    "programs.tar": ("libgs10 pypy3 qemu-system-x86", "*", archived),
    "site.tar": ("libvigraimpex-doc", "*", archived),
    # The pattern takes the folders `compiler` and `library`.
    "source.tar": ("rust-src", "usr/src/rustc-1.63.0/[cl]*/*", archived),
    "versions.tar": ("llvm-14-dev llvm-15-dev", "usr/include/*", archived),
}


def cut_at_line_end(content: bytes) -> bytes:
    if len(content) <= LARGEST_TABLE:
        return content
    return content[: content.rindex(b"\n", 0, LARGEST_TABLE) + 1]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="where the sets go; run apt-get update first")


def run(args: argparse.Namespace) -> None:
    for name, recipe in TABLES.items():
        save(args.folder / "tables" / name, cut_at_line_end(made_from(recipe)))
    for name, recipe in FOLDERS.items():
        save(args.folder / "folders" / name, made_from(recipe))
