"""`bpe-tokenizer train`."""

import argparse
import itertools
from pathlib import Path

from bpecompress._progress import harmless
from bpecompress.cli.terminal import Refusal, say
from bpecompress.cli.tokenizer.files import PROGRAM, check_output, documents_of
from bpecompress.tokenizers import Merge, train
from bpecompress.tokenizers.files import folders
from bpecompress.tokenizers.training.corpus import texts_in


def run(args: argparse.Namespace) -> None:
    if not (args.output or args.trace):
        raise Refusal("name the file to write with -o")
    if args.output == "-":
        raise Refusal("a tokenizer cannot go to standard output; name a file with -o")
    barriers = check_output(args, _file_at(args.output)) if args.output else None
    numbers = itertools.count(1)

    def show(token: str) -> str:
        return harmless(token).replace(" ", "</w>")  # Only classic BPE has a space in a token.

    def trace(merge: Merge) -> None:
        if (number := next(numbers)) == 1:
            print("Ties go to the first pair in code point order: by left symbol, then right.")
        pairs = (
            f"({show(left)},{show(right)}) {count}" + f" scores {score:.4g}" * (score != count)
            for left, right, count, score in merge.best_pairs
        )
        print(f"counts: {', '.join(pairs)}")
        print(f"merge {number}: {show(merge.left)} + {show(merge.right)} -> {show(merge.token)}")

    tokenizer = train(
        texts_in(documents_of(args, shows_progress=False)),
        args.model,
        args.vocab_size,
        special_tokens=args.special,
        pattern=args.pattern,
        template=args.template,
        end_of_word=args.end_of_word,
        score=args.score,
        lowercase=args.lowercase,
        on_merge=trace if args.trace else None,
        progress=not args.trace,
    )
    if args.output:
        tokenizer._save(args.output, barriers)
        short = ", since the corpus offers no more" * (len(tokenizer.vocab) < args.vocab_size)
        say(PROGRAM, f"wrote {args.output} with {len(tokenizer.vocab):,} tokens{short}")


def _file_at(output: str) -> Path:
    """Where the vocabulary will be. A folder is made now, so that a failure costs no training."""
    if not folders.names_a_folder(output):
        return Path(output)
    Path(output).mkdir(exist_ok=True)
    return Path(output, folders.FILE_NAME)
