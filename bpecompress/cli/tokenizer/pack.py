"""`bpe-tokenizer pack`."""

import argparse
import os
from contextlib import closing
from pathlib import Path

from bpecompress._files.atomic import saved_file
from bpecompress._files.streams import is_seekable
from bpecompress.cli.terminal import Refusal, say
from bpecompress.cli.tokenizer.files import PROGRAM, check_output, documents_of, load
from bpecompress.tokenizers.files import folders
from bpecompress.tokenizers.packing import Packer

_NO_PIPE = "an .npy file starts with its length, so it cannot go to a pipe; name a file with -o"


def run(args: argparse.Namespace) -> None:
    if args.threads < 0:
        raise Refusal("-T must not be negative")
    if args.output == "-" or Path(args.output).is_fifo():  # Opening one would wait for a reader.
        raise Refusal(_NO_PIPE)
    own_files = args.tokenizer, os.path.join(args.tokenizer, folders.FILE_NAME)
    barriers = check_output(args, Path(args.output), *filter(os.path.isfile, own_files))
    packer = Packer(
        load(args.tokenizer),
        args.separator,
        add_special_tokens=not args.no_template,
        allow_special=args.allow_special,
    )
    documents = documents_of(args, shows_progress=not args.quiet)
    with saved_file(args.output, barriers) as file, closing(documents):
        if not is_seekable(file):
            raise Refusal(_NO_PIPE)
        totals = packer.write(documents, file, args.threads)
    if not args.quiet:
        source = f"{totals.documents:,} document" + "s" * (totals.documents != 1)
        kind = f"uint{8 * packer.width}"
        say(PROGRAM, f"wrote {args.output} with {totals.ids:,} ids of {kind}, from {source}")
