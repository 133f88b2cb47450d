"""The `bpe-tokenizer` command."""

import argparse
import sys

from bpecompress.cli.terminal import run_command
from bpecompress.cli.tokenizer import pack, texts, train
from bpecompress.cli.tokenizer.files import PROGRAM
from bpecompress.tokenizers.training import MODELS

_TOKENIZER_HELP = "a tokenizer.json, its folder, or the name of a model on the Hugging Face Hub"
_FILES_HELP = "UTF-8 text or JSON Lines, plain or as .bpe, gzip or xz (default: standard input)"


def main() -> int:
    def run() -> int:
        parser, commands = _parsers()
        if command := commands.get(next(iter(sys.argv[1:]), "")):
            # Options may come between the arguments, which only a plain parser can follow.
            parse = command.parse_args if "--" in sys.argv else command.parse_intermixed_args
            args = parse(sys.argv[2:])
        else:
            args = parser.parse_args()
        args.run(args)
        return 0

    return run_command(PROGRAM, run)


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(PROGRAM, description="Train and run subword tokenizers.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: object, help: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=help, description=help.capitalize() + ".")
        added.set_defaults(run=run)
        return added

    def text_source(added: argparse.ArgumentParser, *text_option: str) -> None:
        added.add_argument(*text_option, nargs="?", help="the text (default: standard input)")
        added.add_argument("--file", help="a UTF-8 file, which may be compressed")
        added.add_argument("--exact", action="store_true", help="keep a file's BOM and CRLF")

    def corpus(added: argparse.ArgumentParser) -> None:
        added.add_argument("files", nargs="*", default=["-"], metavar="FILE", help=_FILES_HELP)
        added.add_argument("--field", metavar="NAME", help="of JSON Lines (default: text)")
        added.add_argument(
            "--format",
            choices=["text", "jsonl"],
            help="default: jsonl for *.jsonl, *.ndjson and *.json.gz, and text for other names",
        )
        added.add_argument("-f", "--force", action="store_true", help="replace an OUT that exists")

    def encoding(added: argparse.ArgumentParser) -> None:
        added.add_argument("--no-template", action="store_true", help="add no tokens such as [CLS]")
        added.add_argument(
            "--allow-special", action="store_true", help="read special tokens in text"
        )

    added = command("train", train.run, "learn a tokenizer from text")
    added.add_argument("-o", "--output", metavar="OUT", help="a .json file, or a FOLDER/")
    corpus(added)
    added.add_argument("--model", choices=MODELS, default="bpe", help="default: bpe")
    added.add_argument("--vocab-size", type=int, default=16000, metavar="N", help="default: 16000")
    added.add_argument("--special", action="append", default=[], metavar="TOKEN", help="repeatable")
    added.add_argument(
        "--pattern",
        default="gpt2",
        metavar="NAME_OR_REGEX",
        help="what cuts words: gpt2 (default), gpt4, llama3, o200k or a regular expression",
    )
    added.add_argument("--template", metavar="TEXT", help="tokens around each text: '<s> $A </s>'")
    added.add_argument("--end-of-word", action="store_true", help="classic BPE, not byte-level")
    added.add_argument(
        "--score",
        choices=["likelihood", "ratio", "frequency"],
        help="of WordPiece (default: likelihood)",
    )
    added.add_argument("--lowercase", action="store_true", help="WordPiece: drop case and accents")
    added.add_argument("--trace", action="store_true", help="print the counts and each merge")

    added = command("encode", texts.encode, "turn text into ids")
    added.add_argument("tokenizer", help=_TOKENIZER_HELP)
    text_source(added, "text")
    added.add_argument("--tokens", action="store_true", help="print each id and token on a line")
    encoding(added)

    added = command("pack", pack.run, "turn files into one array of ids")
    added.add_argument("tokenizer", help=_TOKENIZER_HELP)
    added.add_argument("-o", "--output", required=True, metavar="OUT.npy", help="for numpy.load")
    corpus(added)
    added.add_argument("--separator", metavar="TOKEN", help="put this after each document")
    encoding(added)
    added.add_argument(
        "-T", "--threads", type=int, default=0, metavar="N", help="default 0: every core"
    )
    added.add_argument("-q", "--quiet", action="store_true", help="no totals and no progress bar")

    added = command("decode", texts.decode, "turn ids into text")
    added.add_argument("tokenizer", help=_TOKENIZER_HELP)
    added.add_argument("ids", nargs="*", metavar="ID", help="default: standard input")
    added.add_argument("--keep-special", action="store_true", help="print special tokens too")

    added = command("compare", texts.compare, "show how tokenizers split the same text")
    added.add_argument("tokenizers", nargs="+", metavar="TOKENIZER", help=_TOKENIZER_HELP)
    text_source(added, "--text")
    return parser, commands.choices
