"""Draws some 400 files from the packages of Debian 12, in a half to tune on and a half to report.

No package gives files to both halves, so the second says how the encoder does on unseen data.
"""

import argparse
import hashlib
from collections import defaultdict
from pathlib import Path, PurePosixPath

from benchmarks.debian import in_turns, members_of

SIZES = range(64_000, 6_000_001)
FILES_IN_A_HALF = 200
PACKAGES = {
    "tuning": """
        binutils-x86-64-linux-gnu cmake-data coreutils cracklib-runtime dictionaries-common
        espeak-ng-data fonts-dejavu-core gimp-data git gnome-icon-theme golang-1.19-src groff-base
        iso-codes libc6 libc6-arm64-cross libc6-dev libjs-mathjax libperl5.36 libssl3 locales
        mame-data node-typescript pci.ids perl-modules-5.36 poppler-data postgresql-15
        python3-astropy python3-babel python3-sklearn python3-skimage r-base-core shared-mime-info
        sound-icons tcl8.6-doc timgm6mb-soundfont tzdata unicode-data vim-runtime wamerican
        xplanet-images
    """,
    "reported": """
        alsa-utils aspell-en bash blender-data dict-jargon emacs-common ffmpeg-doc
        fonts-freefont-ttf fonts-lmodern geoip-database gnuplot-data hunspell-de-de inkscape
        kicad-demos libgtk-3-common libjs-pdf libstdc++6-arm64-cross libxml2 mariadb-server
        nmap-common octave-common openjdk-17-jre-headless php8.2-common publicsuffix
        python3-matplotlib python-matplotlib-data python3-nibabel python3-pandas python3-scipy
        python3-statsmodels r-cran-mass libruby3.1 sqlite3-doc stellarium-data systemd usb.ids
        wireshark-common libwireshark-data xkb-data zsh
    """,
}


def draw(packages: list[str]) -> dict[str, bytes]:
    """Files of one extension form a group for each fourfold step in size. Groups take turns."""
    groups = defaultdict(list)
    for package in packages:
        for name, content in members_of(package, "*").items():
            if len(content) in SIZES:
                path = PurePosixPath(name)
                extension = path.suffix if path.suffix[1:2].isalpha() else ""
                group = extension.lower(), len(content).bit_length() // 2
                groups[group].append((f"{package}-{path.name}", content))

    def shuffled(items):
        return sorted(items, key=lambda item: hashlib.sha256(repr(item[0]).encode()).digest())

    drawn = dict(in_turns(shuffled(files) for _, files in shuffled(groups.items())))
    return dict(list(drawn.items())[:FILES_IN_A_HALF])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="where the halves go; run apt-get update first")


def run(args: argparse.Namespace) -> None:
    for half, packages in PACKAGES.items():
        (args.folder / half).mkdir(parents=True, exist_ok=True)
        files = draw(packages.split())
        size = sum((args.folder / half / name).write_bytes(data) for name, data in files.items())
        print(f"{half}: {len(files)} files, {size:,} bytes")
