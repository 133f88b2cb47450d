"""Opens what `bpe-tokenizer` reads, and guards what it writes."""

import argparse
import io
import os
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

from bpecompress._permissions import Permissions, barriers_to_content
from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.sources import Source
from bpecompress.cli.pipes import open_input
from bpecompress.cli.terminal import Refusal
from bpecompress.tokenizers import Tokenizer
from bpecompress.tokenizers.documents import Document, names_json_lines, read_documents, read_text

PROGRAM = "bpe-tokenizer"


def load(name: str) -> Tokenizer:
    if os.path.isdir(name):
        return Tokenizer.from_pretrained(name)
    if os.path.exists(name) or name.endswith(".json"):
        return Tokenizer.from_file(name)
    try:
        return Tokenizer.from_pretrained(name)
    except Exception as error:  # The Hub's client raises those of its HTTP library too.
        cause = str(error).strip().partition("\n")[0]
        raise Refusal(
            f"{name}: no such file, and loading it from the Hub failed: {cause}"
        ) from None


def text_of(path: str, exact: bool = False) -> Iterator[str]:
    with open_input(path) as file:
        yield from read_text(file, _name_of(path), exact)


def documents_of(args: argparse.Namespace, shows_progress: bool) -> Generator[Document, None, None]:
    """Those of all the files. The bar counts the bytes as they are stored."""
    paths: list[str] = args.files
    if args.format == "text" and args.field is not None:
        raise Refusal("--field goes with JSON Lines, and not with --format text")
    is_json = [args.format == "jsonl" if args.format else names_json_lines(p) for p in paths]
    if args.field is not None and not any(is_json):  # The option must be meant for these files.
        is_json = [True] * len(paths)
    field = "text" if args.field is None else args.field
    are_sized = all(path != "-" and os.path.isfile(path) for path in paths)
    total, done = sum(map(os.path.getsize, paths)) if are_sized else None, 0
    with closing(ProgressBar("reading", total, wanted=shows_progress)) as bar:

        def show(count: int) -> None:
            bar.update(done + count)

        for path, has_fields in zip(paths, is_json, strict=True):
            source = Source(0 if path == "-" else path, show)
            file: io.BufferedReader = io.BufferedReader(source)
            with file:
                yield from read_documents(file, _name_of(path), field if has_fields else None)
            done += source.count


def check_output(
    args: argparse.Namespace, output: Path, *other_inputs: str
) -> list[Permissions] | None:
    """Fail before the work if `output` may not be written, and return the barriers that it needs.

    A vocabulary spells out words of its corpus, and ids spell out all of it.
    """
    output.parent.stat()
    if output.is_file():
        status = output.stat()
        inputs = [0 if path == "-" else path for path in [*args.files, *other_inputs]]
        if any(os.path.samestat(status, os.stat(each)) for each in inputs):
            raise Refusal(f"{output} is also an input")
        if status.st_size and not args.force:
            raise Refusal(f"{output} exists; use -f to replace it")
    named = [path for path in args.files if path != "-"]
    return [found for path in named for found in barriers_to_content(path, str(output))] or None


def _name_of(path: str) -> str:
    return "standard input" if path == "-" else path
