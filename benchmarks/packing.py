"""Speed of `bpe-tokenizer pack` from file to file, beside tiktoken's batch encoding in memory."""

import argparse
import json
import tempfile
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.encoding import GPT4_PATTERN, rank_loaders
from benchmarks.timing import best_seconds, check, markdown_table
from bpecompress._files.atomic import saved_file
from bpecompress.tokenizers import Tokenizer
from bpecompress.tokenizers.documents import read_documents
from bpecompress.tokenizers.packing import Packer

# The characters in a document of JSON Lines. None stands for the text file itself.
DOCUMENT_SIZES = 200, 4000, 100_000, None
# The peer shares out whole texts among its threads, so it gets the text file cut to this size.
PEER_SIZE = 100_000


def race(text: str, size: int | None, threads: int, rounds: int, folder: Path) -> list[str]:
    """Ours starts each run with an empty cache. Only ours reads, parses and writes a file."""
    ranks, source, output = folder / "ranks", folder / "source", folder / "out.npy"
    peer = rank_loaders(ranks, GPT4_PATTERN)["tiktoken"]().__self__  # type: ignore[attr-defined]
    step = size or PEER_SIZE
    texts = [text[at : at + step] for at in range(0, len(text), step)]
    lines = (json.dumps({"text": each}, ensure_ascii=False) + "\n" for each in texts)
    source.write_bytes(("".join(lines) if size else text).encode())

    def load() -> Packer:
        return Packer(Tokenizer.from_tiktoken(ranks, GPT4_PATTERN, {}))

    def ours(packer: Packer) -> None:
        with source.open("rb") as file, saved_file(output) as array:
            packer.write(read_documents(file, "", "text" if size else None), array, threads)

    def theirs(given: list[str]) -> list[list[int]]:
        return peer.encode_ordinary_batch(given, num_threads=threads)  # type: ignore[no-any-return]

    seconds = best_seconds(
        {"ours": ours, "theirs": theirs}, rounds, prepare={"ours": load, "theirs": lambda: texts}
    )
    expected = chain.from_iterable(map(peer.encode_ordinary, texts if size else [text]))
    check(np.load(output).tolist() == list(expected), "the ids differ")
    megabytes = len(text.encode()) / 1e6
    return [
        f"JSON Lines of {size:,} characters" if size else "One text file",
        str(threads),
        *(f"{megabytes / each:.1f}" for each in seconds.values()),
        f"{seconds['theirs'] / seconds['ours']:.2f}",
    ]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="they are joined into one text")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2], help="default: 1 2")


def run(args: argparse.Namespace) -> None:
    text = "".join(path.read_text("utf-8", "ignore") for path in args.paths)
    if not text:
        raise SystemExit("the files hold no text")
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            race(text, size, threads, args.rounds, Path(folder))
            for size in DOCUMENT_SIZES
            for threads in args.threads
        ]
    print(markdown_table(["Input", "Threads", "Our MB/s", "tiktoken", "Ratio"], rows))
