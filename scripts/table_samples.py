"""Draws the samples that the shipped table is trained on, from the packages in table_packages.txt.

The same packages always give the same samples.
"""

import gzip
import json
import lzma
import pickle
import random
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.debian import in_turns, is_text, unpacked
from scripts.table_privacy import FILES_ABOUT_PEOPLE, without_ip_addresses, without_people
from scripts.table_prose import prose

PACKAGES = Path(__file__).with_name("table_packages.txt")


class Draw(NamedTuple):
    sizes: range
    one_in: int  # Each category gives only this share of its samples.
    # More would let one project's own vocabulary into the table. It holds for each category.
    most_from_a_package: int
    # Short files are mostly beginnings, but a table of beginnings alone would be all licences.
    share_from_the_start: float


SHORT = Draw(range(200, 4097), 1, 70, 0.6)
LONG = Draw(range(6000, 65537), 12, 5, 1)
# Of a longer file, only this many bytes are read.
LONGEST_READ = 1 << 20

# For each category: the most samples that it gives, and how the names of its files end.
CATEGORIES = {
    "c": (520, r"\.[ch]"),
    "c++": (400, r"\.(cc|cpp|h|hpp)"),
    "c#": (80, r"\.cs"),
    "cmake": (90, r"\.cmake|CMakeLists\.txt"),
    "go": (340, r"\.go"),
    "java": (280, r"\.java"),
    "javascript": (500, r"(?<!\.min)\.[cm]?js"),
    "lisp": (50, r"\.(el|lisp)"),
    "lua": (60, r"\.lua"),
    "make": (70, r"Makefile|Kbuild|\.(am|mk)"),
    "perl": (170, r"\.p[lm]"),
    "php": (240, r"\.php"),
    "python": (680, r"\.pyi?"),
    "r": (25, r"\.[Rr]"),
    "ruby": (190, r"\.(rb|gemspec)"),
    "rust": (300, r"\.rs"),
    "schema": (40, r"\.proto"),
    "shell": (320, r"\.(ba)?sh"),
    "sql": (100, r"\.sql"),
    "typescript": (280, r"\.tsx?"),
    "css": (150, r"(?<!\.min)\.(s?css|less)"),
    "html": (360, r"\.html"),
    "man": (170, r"/man/man\d/.*"),
    "markdown": (340, r"\.md"),
    "rest": (140, r"\.rst"),
    "svg": (130, r"\.svg"),
    "tex": (50, r"\.(tex|sty|cls)"),
    "xml": (290, r"\.(xml|xsl|xsd|pom|ui|policy|targets)|/conf\.avail/.*"),
    "json": (520, r"\.json"),
    "yaml": (300, r"\.ya?ml"),
    "toml": (40, r"\.toml(\.orig)?"),
    "config": (300, r"\.(conf|cfg|cnf|ini|properties|rules)|^etc/default/.*"),
    "systemd": (100, r"\.(service|socket|timer|target|desktop)"),
    "csv": (70, r"\.[ct]sv"),
    "log": (190, r"\.log"),
    "minified": (60, r"\.min\.(js|css)"),
    "pem": (70, r"\.crt"),
    "checksums": (70, r"go\.sum|Cargo\.lock|RECORD"),
    "pickle": (190, r"\.json"),
    "binary": (400, r"\.(class|o)|/(zoneinfo|terminfo)/.*"),
}
# Scripts that are commands have no extension.
INTERPRETERS = {"shell": rb"#! ?\S*/(env )?(ba)?sh\b", "perl": rb"#! ?\S*/(env )?perl\b"}
PROSE_SAMPLES = {
    "en": 520, "zh": 190, "es": 140, "ru": 130, "ja": 130, "de": 120, "fr": 120, "pt": 110,
    "ar": 90, "hi": 70, "ko": 80, "it": 35, "id": 30, "tr": 30, "vi": 30,
}  # fmt: skip

Files = dict[str, Callable[[], bytes]]


def read(path: Path) -> bytes:
    opener = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix, open)
    with opener(path, "rb") as file:
        return file.read(LONGEST_READ)


def files_of(package: str, folder: Path) -> Files:
    """A way to read each file, by name. Java's sources and classes come in zip files."""
    files: Files = {}
    for name, path in unpacked(package, folder).items():
        if name.endswith(("src.zip", ".jar")):
            archive = zipfile.ZipFile(path)
            files |= {member: partial(archive.read, member) for member in archive.namelist()}
        else:
            files[name.removesuffix(".gz")] = partial(read, path)
    return {name: files[name] for name in sorted(files) if not FILES_ABOUT_PEOPLE.search(name)}


def belongs(name: str, files: Files, category: str) -> bool:
    if re.search(f"(?:{CATEGORIES[category][1]})$", name):
        return True
    is_command = category in INTERPRETERS and not Path(name).suffix
    return is_command and re.match(INTERPRETERS[category], files[name]()) is not None


def whole_lines(content: bytes, size: int) -> bytes:
    """As many lines from the start as fit in `size` bytes, or else part of a long one."""
    end = content.rfind(b"\n", 0, size) + 1
    return content if len(content) <= size else content[: end if end > size // 4 else size]


def excerpt(content: bytes, size: int, chance: random.Random, from_start: bool) -> str:
    """Enough lines to fill a sample after some are dropped, or none if this is not text."""
    spare = len(content) - size
    if spare > 0 and not from_start:
        content = content[chance.randrange(spare) :].partition(b"\n")[2]
    lines = whole_lines(content, size * 5 // 4)
    return lines.decode() if is_text(lines) else ""


def text_samples(files: Files, draw: Draw, chance: random.Random) -> Iterator[bytes]:
    for content in files.values():
        from_start = chance.random() < draw.share_from_the_start
        text = excerpt(content(), draw.sizes[-1], chance, from_start)
        yield whole_lines(without_people(text, chance).encode(), draw.sizes[-1])


def log_samples(files: Files, draw: Draw, chance: random.Random) -> Iterator[bytes]:
    for content in files.values():
        # The comments in sample logs are the expected results of tests.
        log = re.sub(rb"(?m)^#.*\n", b"", content())
        text = without_people(excerpt(log, draw.sizes[-1], chance, from_start=False), chance)
        yield whole_lines(without_ip_addresses(text, chance).encode(), draw.sizes[-1])


def pickle_samples(files: Files, draw: Draw, chance: random.Random) -> Iterator[bytes]:
    for content in files.values():
        text = content().decode(errors="replace")
        # Dropping lines would break the JSON, so a file that names anyone is left out.
        if len(text) < 2 * draw.sizes[-1] and without_people(text, chance) == text:
            try:
                value = json.loads(text)
            except ValueError:
                continue
            yield pickle.dumps(value, chance.choice([3, 4, 5]))


def binary_samples(files: Files, draw: Draw, chance: random.Random) -> Iterator[bytes]:
    return (content() for content in files.values())


def prose_samples(
    files: Files, draw: Draw, chance: random.Random, language: str
) -> Iterator[bytes]:
    """The files' paragraphs are run together, since many pages have only a few."""
    pending = b""
    for name, content in files.items():
        text = prose(name, content(), language)[: 20 * draw.sizes[-1]]
        pending += without_people(text, chance).encode()
        while len(pending) > draw.sizes[-1]:
            sample = whole_lines(pending, draw.sizes[-1])
            yield sample
            pending = pending[len(sample) :]


def package_samples(
    package: str, files: Files, category: str, patterns: list[str], draw: Draw
) -> Iterator[bytes]:
    # A generator for each pair, so that a change to one package leaves the others' samples alone.
    chance = random.Random(f"{package} {category}")
    if patterns:
        names = [name for name in files if any(fnmatchcase(name, each) for each in patterns)]
    else:
        names = [name for name in files if belongs(name, files, category)]
    chance.shuffle(names)
    if category.startswith("prose-"):
        make = partial(prose_samples, language=category.removeprefix("prose-"))
    else:
        makers = {"log": log_samples, "pickle": pickle_samples, "binary": binary_samples}
        make = makers.get(category, text_samples)
    made = make({name: files[name] for name in names}, draw, chance)
    fitting = (sample for sample in made if len(sample) in draw.sizes)
    return islice(fitting, draw.most_from_a_package)


def listed_packages() -> dict[str, dict[str, list[str]]]:
    """For each category, its packages, each with the patterns that the list gives for it."""
    listed: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for line in PACKAGES.read_text().splitlines():
        if line and not line.startswith("#"):
            package, *entries = line.split()
            for entry in entries:
                category, *pattern = entry.split(":")
                listed[category].setdefault(package, []).extend(pattern)
    return {**listed, "pickle": listed["json"]}


def distinct(items: Iterator[bytes]) -> Iterator[bytes]:
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item


def samples(folder: Path, draw: Draw) -> list[bytes]:
    """Packages that `folder` lacks are downloaded into it."""
    counts = {category: count for category, (count, _) in CATEGORIES.items()}
    counts |= {f"prose-{language}": count for language, count in PROSE_SAMPLES.items()}
    files = cache(partial(files_of, folder=folder))
    drawn = []
    for category, packages in sorted(listed_packages().items()):
        turns = in_turns(
            package_samples(package, files(package), category, patterns, draw)
            for package, patterns in packages.items()
        )
        drawn += islice(distinct(turns), counts[category] // draw.one_in)
    return drawn
