"""The `bpe-explain` command."""

import argparse
import codecs
import json
import os
import sys
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from bpecompress._atomic import saved_file
from bpecompress._progress import harmless
from bpecompress.cli.pipes import open_input
from bpecompress.cli.terminal import Refusal, run_command, say
from bpecompress.explain import MAX_SIZE, Trace, decode, decoding, dump, notation, trace, undo
from bpecompress.explain.notation import visible

_PROGRAM = "bpe-explain"
_INDENT = "  "


def main() -> int:
    return run_command(_PROGRAM, lambda: _run(_parse()))


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        _PROGRAM,
        description="Show byte pair encoding step by step.",
        epilog=r"Type a byte as \xNN, \n, \r, \t or \\ in --pairs, --decode and --rules.",
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help=f"at most {MAX_SIZE:,} bytes")
    source.add_argument("--file", help="trace this file's bytes; - is standard input")
    source.add_argument("--decode", metavar="CODES", help="expand these by --rules")
    source.add_argument("--dump", metavar="FILE.bpe", help="annotate a file field by field")
    parser.add_argument("--rules", metavar="Z=aa,Y=ab", help="the table for --decode")
    parser.add_argument("--merges", type=int, metavar="N", help="stop after N merges")
    parser.add_argument("--pairs", metavar="aa,ab", help="replay and mark these choices")
    parser.add_argument("--tree", metavar="CODE", help="the code to draw (default: the last)")
    parser.add_argument("--json", action="store_true", help="print the steps as JSON")
    parser.add_argument("--html", metavar="OUT", help="write a page to click through")
    parser.add_argument("--save", metavar="OUT.bpe", help="write a file with the traced rules")
    parser.add_argument("-f", "--force", action="store_true", help="replace an OUT that exists")
    args = parser.parse_args()
    if (args.decode is None) != (args.rules is None):
        parser.error("--decode and --rules go together")
    if args.text is args.file is None:
        allowed = ("json", "tree") if args.dump is None else ()
        for name in ("merges", "pairs", "tree", "json", "html", "save"):
            if name not in allowed and getattr(args, name) is not parser.get_default(name):
                parser.error(f"--{name} needs TEXT or --file")
    return args


def _run(args: argparse.Namespace) -> int:
    if args.dump is not None:
        dump.dump(_read(args.dump, dump.MAX_FILE_SIZE), print)
        return 0
    console = Console(soft_wrap=True)
    if args.decode is not None:
        text = notation.spell_bytes(decode(args.decode, args.rules))
        report = {"steps": undo(args.decode, args.rules), "text": text}
        lines = [*_decompression(args.decode, args.rules, args.tree), Text(f"Text: {text}", "bold")]
    else:
        traced = trace(_input(args), merges=args.merges, pairs=args.pairs)
        report, lines = traced.to_dict(), []
        if not (args.json or args.html):
            lines = list(_lesson(traced, args.tree, console.width - len(_INDENT)))
        _save(traced, args)
    if args.json:
        print(json.dumps(report, indent=2))
    elif lines:
        with console.capture() as captured:
            console.print(Text("\n").join(lines))
        sys.stdout.write(captured.get())
    return 0


def _read(path: str, most: int) -> bytes:
    """One byte more than `most`, so that the limit is found without reading everything."""
    with open_input(path) as file:
        return file.read(most + 1)


def _input(args: argparse.Namespace) -> bytes:
    if args.file is None:
        return os.fsencode(args.text)
    data = _read(args.file, MAX_SIZE)
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        say(_PROGRAM, f"{args.file} starts with a byte order mark, which is traced as bytes too")
    if b"\r\n" in data:
        say(_PROGRAM, f"{args.file} has CRLF line ends, and each counts as two bytes")
    return data


def _save(traced: Trace, args: argparse.Namespace) -> None:
    outputs = []
    if args.html is not None:
        outputs.append((args.html, traced.to_html().encode()))
    if args.save is not None:
        outputs.append((args.save, traced.to_bpe()))
    paths = [os.path.realpath(path) for path in (args.file, args.html, args.save) if path]
    if len(set(paths)) < len(paths):
        raise Refusal("--file, --html and --save must name different files")
    for path, _ in outputs:
        if os.path.isfile(path) and os.path.getsize(path) and not args.force:
            raise Refusal(f"{path} exists; use -f to replace it")
    for path, content in outputs:
        with saved_file(path) as file:
            file.write(content)
        say(_PROGRAM, f"wrote {path}, {len(content):,} bytes")


def _lesson(traced: Trace, tree: str | None, width: int) -> Iterator[Text]:
    symbols = [notation.literal(value) for value in traced.data]
    yield Text.assemble(("Text: ", "bold"), visible(notation.spell(symbols)))
    for step in traced.steps:
        rule = f"{step.code} = {visible(step.pair)}"
        top = ", ".join(f"{visible(pair)} ({count})" for pair, count in step.top_pairs)
        yield Text(f"\nStep {step.number}: {rule}", "bold cyan")
        yield Text(f"{_INDENT}Top pairs: {top}")
        yield Text(_INDENT + step.reason, "" if step.is_most_frequent else "bold red")
        yield from _highlighted(symbols, step.matches, width)
        yield Text(_INDENT + visible(step.encoded))
        yield Text(
            f"{_INDENT}{step.code} stands for {visible(step.expansion)}. Size: {step.data_size}"
            f" of data + {step.table_size} of table = {step.total_size}"
        )
        symbols = notation.read_symbols(step.encoded)
    yield Text.assemble(("\nResult: ", "bold"), visible(traced.encoded))
    yield from (Text(_INDENT + sentence) for sentence in traced.summary)
    if traced.steps or tree:
        yield Text()
        yield from _decompression(traced.encoded, traced.rules, tree)


def _highlighted(symbols: list[str], matches: list[int], width: int) -> Iterator[Text]:
    """The text, with marks beneath it for those who see no colour."""
    marks = dict.fromkeys(matches, "^") | {start + 1: "~" for start in matches}
    line, under = Text(), ""
    for position, symbol in enumerate(map(visible, notation.disambiguate(symbols))):
        if len(under) + len(symbol) > width:
            yield Text(_INDENT) + line
            yield Text(_INDENT + under.rstrip(), "yellow")
            line, under = Text(), ""
        line.append(symbol, "bold black on yellow" if position in marks else None)
        under += marks.get(position, " ") * len(symbol)
    yield Text(_INDENT) + line
    yield Text(_INDENT + under.rstrip(), "yellow")


def _decompression(encoded: str, rules: decoding.Rules, tree: str | None) -> Iterator[Text]:
    yield Text("Decompression, last rule first:", "bold")
    undone = [(*rule.split(" = ", 1), text) for rule, text in undo(encoded, rules)]
    for code, pair, text in undone:
        yield Text(f"{_INDENT}{visible(code)} = {visible(pair)}  gives  {visible(text)}")
    if tree or undone:
        code = tree or undone[0][0]
        yield Text(f"\nThe tree under {harmless(code)}:", "bold")
        yield from (Text(_INDENT + line) for line in decoding.tree(code, rules))
