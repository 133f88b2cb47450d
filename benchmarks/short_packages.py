"""Draws text files of 200 B to 64 kB from the packages of Debian 12, for `short_files`.

The shipped table was trained on no package here, nor on another from the same project. No project
gives files to both the half to tune on and the half to report.
"""

import argparse
import gzip
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from benchmarks.debian import in_turns, is_text, unpacked

BANDS = {
    "200 B-1 kB": range(200, 1000),
    "1-4 kB": range(1000, 4000),
    "4-16 kB": range(4000, 16_000),
    "16-64 kB": range(16_000, 64_000),
}
FILES_IN_A_BAND = 150
# Debian's packaging, licences and Sphinx's assets are much the same in every package.
NOT_THE_PROJECTS_OWN = re.compile(
    r"(?i)copyright|copying|licen[cs]e|changelog|\.debian|/lintian/|/doc-base/|/_static/"
)
PACKAGES = {
    "tuning": """
        bats cockpit-ws cups-daemon dokuwiki elpa-company exim4-config fish-common
        golang-etcd-server-dev golang-github-gorilla-mux-dev golang-github-miekg-dns-dev junit4
        libarchive-dev libdatetime-perl libfreetype-dev libpng-dev librust-image-dev
        librust-itertools-dev librust-nom-dev libtbb-dev libtemplate-perl libyaml-cpp-dev lighttpd
        lua-luassert mkdocs mocha munin-plugins-core netdata-core node-commander node-marked
        node-yargs php-guzzlehttp-psr7 php-monolog python-attr-doc python3-celery
        python3-openstacksdk python3-paramiko python3-tornado ruby-nokogiri ruby-sinatra
        tango-icon-theme tuned valgrind w3m yamllint
    """,
    "reported": """
        elpa-projectile geany-common glances-doc gnupg-l10n gnuplot-doc
        golang-github-go-git-go-git-dev golang-github-labstack-echo-dev golang-go.uber-zap-dev
        libcereal-dev libgit2-dev liblog4j2-java libmoose-perl librust-petgraph-dev librust-ring-dev
        librust-winit-dev libskinlf-java-demo libsodium-dev libxerces-c-dev lua-ldoc mariadb-server
        mc-data mpv nagios4-common node-js-yaml node-sinon node-typanion node-ws octave-common
        pelican php-doctrine-orm phpmyadmin python-h5py-doc python3-dulwich python3-mypy
        python3-scrapy rspamd rsyslog ruby-faraday ruby-sequel sddm shorewall smarty4 tlp zsh-common
    """,
}


def text_files(package: str, folder: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    for name, path in unpacked(package, folder).items():
        if not NOT_THE_PROJECTS_OWN.search(name):
            content = path.read_bytes()
            if name.endswith(".gz"):
                name, content = name.removesuffix(".gz"), gzip.decompress(content)
            if is_text(content):
                yield PurePosixPath(name), content


def draw(packages: list[str], folder: Path) -> dict[str, bytes]:
    """In each band the packages take turns, and so do the extensions within a package."""
    groups = defaultdict(list)
    for package in packages:
        files = list(text_files(package, folder))
        random.Random(package).shuffle(files)
        for band, sizes in BANDS.items():
            by_extension = defaultdict(list)
            for path, data in files:
                if len(data) in sizes:
                    name = "-".join([package, *path.parts])
                    by_extension[path.suffix].append((name, data))
            groups[band].append(in_turns(by_extension.values()))
    return dict(file for band in BANDS for file in islice(in_turns(groups[band]), FILES_IN_A_BAND))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="where the halves go; run apt-get update first")


def run(args: argparse.Namespace) -> None:
    for half, packages in PACKAGES.items():
        (args.folder / half).mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory() as scratch:
            files = draw(packages.split(), Path(scratch))
        size = sum((args.folder / half / name).write_bytes(data) for name, data in files.items())
        print(f"{half}: {len(files)} files, {size:,} bytes")
