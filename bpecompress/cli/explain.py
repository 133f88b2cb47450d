"""The `bpe-explain` command. It imports the pages and the server only on use, to start sooner."""

import argparse
import codecs
import json
import os
import sys
import threading
import unicodedata
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.text import Text

from bpecompress._files.atomic import saved_file
from bpecompress._files.locks import turn_at_standard_output
from bpecompress._permissions import barriers_to_content
from bpecompress.cli.pipes import is_terminal, open_input
from bpecompress.cli.terminal import Refusal, describe, run_command, say
from bpecompress.explain import (
    MAX_SIZE,
    MAX_SUMMARY_SIZE,
    comparison,
    decode,
    dump,
    notation,
    summarize,
    terminal,
    trace,
    undo,
)

_PROGRAM = "bpe-explain"
# The output grows with the square of the text. Past this many bytes it fills dozens of screens.
_LONG_INPUT = 256
_HOST, _PORT = "127.0.0.1", 8000
_FIRST_TEXT = "how much wood would a woodchuck chuck if a woodchuck could chuck wood"

_OPTIONS = (
    *("steps", "summary", "compare", "characters", "merges"),
    *("pairs", "tree", "json", "html", "save"),
)
# No option is ignored: each of these rules out the options that would have no effect beside it.
_GOES_ONLY_WITH = {
    "dump": (),
    "serve": ("characters",),
    "compare": ("html",),
    "decode": ("characters", "tree", "json", "html"),
    "summary": ("characters", "merges", "json"),
}
_CLASHES = (
    ("tree", "html"),
    ("tree", "json"),
    ("characters", "save"),
    *(("serve", source) for source in ("file", "decode", "dump")),
)


def main() -> int:
    return run_command(_PROGRAM, lambda: _run(_parse()))


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        _PROGRAM,
        description="Show byte pair encoding step by step.",
        epilog=r"Type a byte as \xNN, \n, \r, \t or \\ in --pairs, --decode and --rules.",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="the text to explain")
    source.add_argument("--file", help="explain this file's bytes; - is standard input")
    source.add_argument("--decode", metavar="CODES", help="expand these by --rules")
    source.add_argument("--dump", metavar="FILE.bpe", help="annotate a file field by field")
    for name, meaning in {
        "--steps": f"show every step, for up to {MAX_SIZE:,} bytes",
        "--summary": f"one screen, for up to 1 MiB (default past {_LONG_INPUT} bytes)",
        "--compare": "run-length, Huffman, LZ77, LZW and pair coding side by side",
        "--characters": "start from characters instead of bytes",
        "--serve": "serve the page, where students type a text and choose the pairs",
        "--json": "print the steps or the summary as JSON",
    }.items():
        parser.add_argument(name, action="store_true", help=meaning)
    parser.add_argument("--rules", metavar="Z=aa,Y=ab", help="the table for --decode")
    parser.add_argument("--merges", type=int, metavar="N", help="stop after N merges")
    parser.add_argument("--pairs", metavar="aa,ab", help="replay and mark these choices")
    parser.add_argument("--tree", metavar="CODE", help="the code to draw (default: the last)")
    parser.add_argument("--html", metavar="OUT", help="write a page; - is standard output")
    parser.add_argument("--save", metavar="OUT.bpe", help="write a file with the traced rules")
    parser.add_argument("-f", "--force", action="store_true", help="replace an OUT that exists")
    parser.add_argument("--host", help=f"where --serve listens (default {_HOST})")
    parser.add_argument("--port", type=int, help=f"its port (default {_PORT}); 0 takes a free one")
    args = parser.parse_args()
    if (args.decode is None) != (args.rules is None):
        parser.error("--decode and --rules go together")
    given = {name for name, value in vars(args).items() if value is not parser.get_default(name)}
    if not given & {"text", "file", "decode", "dump", "serve"}:
        parser.error("one of TEXT, --file, --decode, --dump and --serve is required")
    if given & {"host", "port"} and not args.serve:
        parser.error("--host and --port go with --serve")
    if not 0 <= (args.port or 0) <= 0xFFFF:
        parser.error("--port takes a number from 0 to 65535")
    clashes = [
        (name, mode)
        for mode, allowed in _GOES_ONLY_WITH.items()
        for name in _OPTIONS
        if name not in (mode, *allowed)
    ]
    for one, other in (*clashes, *_CLASHES):
        if {one, other} <= given:
            parser.error(f"--{one} does not go with --{other}")
    if [args.html, args.save].count("-") + args.json > 1:
        parser.error("only one of --json, --html - and --save - can have standard output")
    if args.save == "-" and (args.steps or args.tree is not None):
        parser.error("--save - leaves no room on standard output for --steps or --tree")
    return args


def _run(args: argparse.Namespace) -> int:
    if args.serve:
        _serve(args)
    elif args.dump is not None:
        dump.dump(_read(args.dump, dump.MAX_FILE_SIZE), print)
    elif args.decode is not None:
        _decode(args)
    else:
        data = _input(args)
        if args.characters and not unicodedata.is_normalized("NFC", notation.to_text(data)):
            say(_PROGRAM, "the text is not composed (NFC), so an accent may count as a character")
        if args.compare:
            _compare(data, args)
        elif args.summary or (len(data) > _LONG_INPUT and not _wants_steps(args, len(data))):
            _summarize(data, args)
        else:
            _trace(data, args)
    return 0


def _wants_steps(args: argparse.Namespace, size: int) -> bool:
    """`--merges` and `--json` serve a summary too, and ask for steps only if those can be had."""
    if args.steps or any(v is not None for v in (args.pairs, args.tree, args.html, args.save)):
        return True
    return size <= MAX_SIZE and (args.json or args.merges is not None)


def _serve(args: argparse.Namespace) -> None:
    import webbrowser

    from bpecompress.explain.server import Server

    host, port = args.host or _HOST, _PORT if args.port is None else args.port
    text = _FIRST_TEXT if args.text is None else os.fsencode(args.text).decode(errors="replace")
    try:
        server = Server(host, port, text, args.characters)
    except OSError as error:
        raise Refusal(
            f"cannot listen on {host}, port {port}: {describe(error)}; try another --host or --port"
        ) from None
    with server:
        print(server.url, flush=True)
        audience = "this computer only" if server.is_local else "anyone who can reach this computer"
        say(_PROGRAM, f"serving {audience}; Ctrl-C stops it")
        if server.is_local and is_terminal(1) and _has_desktop():
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()


def _has_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    displays = os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    return sys.platform in ("darwin", "win32") or bool(displays)


def _decode(args: argparse.Namespace) -> None:
    data = decode(args.decode, args.rules, characters=args.characters)
    text = notation.spell(notation.literals(data, args.characters))
    if args.html is not None:
        from bpecompress.explain import decoding_page

        _save(args, page=decoding_page.render(args.decode, args.rules, args.characters))
    if args.json:
        steps = undo(args.decode, args.rules, characters=args.characters)
        _print_json({"steps": steps, "text": text})
    elif args.html is None:
        lines = terminal.decompression(args.decode, args.rules, args.tree, args.characters)
        _print([*lines, Text(f"Text: {notation.readable(text)}", "bold")])


def _compare(data: bytes, args: argparse.Namespace) -> None:
    if args.html is None:
        print(comparison.report(data).rstrip("\n"))
    else:
        from bpecompress.explain.comparison import chart

        _save(args, page=chart.to_html(data))


def _summarize(data: bytes, args: argparse.Namespace) -> None:
    summary = summarize(data, merges=args.merges, characters=args.characters)
    if args.json:
        _print_json(summary.to_dict())
        return
    hint = "To see each step, use --steps or --html"
    hint += "." if len(data) <= MAX_SIZE else f" on an excerpt of up to {MAX_SIZE:,} bytes."
    _print([*terminal.overview(summary, Console().width), Text(hint, "italic")])


def _trace(data: bytes, args: argparse.Namespace) -> None:
    traced = trace(data, merges=args.merges, pairs=args.pairs, characters=args.characters)
    lines = []
    if not args.json and args.save != "-" and args.html is None:
        lines = list(terminal.lesson(traced, args.tree, Console().width))
    page = None if args.html is None else traced.to_html()
    frame = None if args.save is None else traced.to_bpe()
    _save(args, page, frame)  # Only now, since a mistake in --tree must leave no file behind.
    if args.json:
        _print_json(traced.to_dict())
    elif lines:
        _print(lines)


def _print(lines: Iterable[Text]) -> None:
    console = Console(soft_wrap=True)
    with console.capture() as captured:
        console.print(Text("\n").join(lines))
    sys.stdout.write(captured.get())


def _print_json(report: dict[str, Any]) -> None:
    print(json.dumps(report, indent=2))


def _read(path: str, most: int) -> bytes:
    """One byte more than `most`, so that the limit is found without reading everything."""
    with open_input(path) as file:
        return file.read(most + 1)


def _input(args: argparse.Namespace) -> bytes:
    if args.file is None:
        return os.fsencode(args.text)
    data = _read(args.file, MAX_SUMMARY_SIZE)
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        say(
            _PROGRAM, f"{args.file} starts with a byte order mark, which counts as part of the text"
        )
    if b"\r\n" in data and b"\0" not in data:  # Binary data holds the pair by chance.
        unit = "characters" if args.characters else "bytes"
        say(_PROGRAM, f"{args.file} has CRLF line ends, and each counts as two {unit}")
    return data


def _save(args: argparse.Namespace, page: str | None, frame: bytes | None = None) -> None:
    outputs = []
    if page is not None:
        outputs.append((args.html, page.encode()))
    if frame is not None:
        outputs.append((args.save, frame))
    if args.save == "-" and is_terminal(1):
        raise Refusal("--save - would write compressed data to a terminal; redirect it")
    named = [path for path in (args.file, args.html, args.save) if path not in (None, "-")]
    if len(set(map(os.path.realpath, named))) < len(named):
        raise Refusal("--file, --html and --save must name different files")
    for path, _ in outputs:
        if path != "-" and os.path.isfile(path) and os.path.getsize(path) and not args.force:
            raise Refusal(f"{path} exists; use -f to replace it")
    for path, content in outputs:
        if path == "-":
            with turn_at_standard_output(wait=args.save == "-"):
                sys.stdout.buffer.write(content)
                sys.stdout.buffer.flush()
            continue
        barriers = None if args.file in (None, "-") else barriers_to_content(args.file, path)
        with saved_file(path, barriers) as file:
            file.write(content)
        say(_PROGRAM, f"wrote {path}, {len(content):,} bytes")
