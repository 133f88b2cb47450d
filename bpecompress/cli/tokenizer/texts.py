"""The subcommands that print what becomes of one text: `encode`, `decode` and `compare`."""

import argparse
import itertools
import math
import re
import sys

from bpecompress._progress import harmless
from bpecompress.cli.terminal import Refusal
from bpecompress.cli.tokenizer.files import load, text_of

_TOKENS_COMPARED = 60
_LONGEST_ID = 20


def encode(args: argparse.Namespace) -> None:
    tokenizer = load(args.tokenizer)
    ids = tokenizer.encode(
        _text(args), add_special_tokens=not args.no_template, allow_special=args.allow_special
    )
    if args.tokens:
        tokens = {number: token for token, number in tokenizer.vocab.items()}
        sys.stdout.writelines(f"{number}\t{harmless(tokens[number])}\n" for number in ids)
    else:
        print(" ".join(map(str, ids)))


def decode(args: argparse.Namespace) -> None:
    decoder = load(args.tokenizer).stream_decoder(skip_special_tokens=not args.keep_special)

    def write(text: str) -> None:
        if sys.stdout.isatty():
            text = "".join(c if c in "\n\t" else harmless(c) for c in text)
        sys.stdout.buffer.write(text.encode())

    held = ""  # A piece of the input may end in the middle of a number.
    for part in itertools.chain([" ".join(args.ids)] if args.ids else text_of("-"), [" "]):
        *words, held = re.split(r"[\s\[\],]+", held + part)
        for word in words + [held] * (len(held) > _LONGEST_ID):
            if word and not (len(word) <= _LONGEST_ID and word.removeprefix("-").isdecimal()):
                raise Refusal(f"{word[:_LONGEST_ID]!r} is not an id")
        write(decoder.decode(map(int, filter(None, words))))
    write(decoder.flush() + "\n" * sys.stdout.isatty())


def compare(args: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    tokenizers, text = list(map(load, args.tokenizers)), _text(args)
    columns = [["", "model", "vocabulary", "tokens", "bytes/token", "ratio", "lossless", "split"]]
    for name, tokenizer in zip(args.tokenizers, tokenizers, strict=True):
        tokens, vocab_size = tokenizer.tokenize(text), len(tokenizer.vocab)
        per_token = len(text.encode()) / max(len(tokens), 1)
        ratio = 8 * per_token / math.log2(max(vocab_size, 2))
        shown = [token.replace(" ", "␣") for token in tokens[:_TOKENS_COMPARED]]
        split = " ".join(shown + ["..."] * (len(shown) < len(tokens)))
        figures = f"{vocab_size:,}", f"{len(tokens):,}", f"{per_token:.2f}", f"{ratio:.2f}"
        is_exact = tokenizer.decode(tokenizer.encode(text)) == text  # Losing text flatters a ratio.
        columns.append([name, tokenizer.model, *figures, "yes" if is_exact else "NO", split])
    header, *rows = ([Text(harmless(cell)) for cell in row] for row in zip(*columns, strict=True))
    table = Table(box=None, pad_edge=False)
    for cell in header:
        table.add_column(cell, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = Console()
    with console.capture() as captured:  # Left to print, rich would hide a closed pipe.
        console.print(table)
    sys.stdout.write(captured.get())


def _text(args: argparse.Namespace) -> str:
    if args.text is not None and args.file:
        raise Refusal("give either a text or --file")
    return "".join(text_of(args.file or "-", args.exact)) if args.text is None else str(args.text)
