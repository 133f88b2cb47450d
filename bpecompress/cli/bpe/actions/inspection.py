"""`bpe -t` and `bpe -l`."""

from typing import Any

from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._files.streams import Window
from bpecompress._format import hash32
from bpecompress._frames.index import read_frames
from bpecompress._progress import ProgressBar, harmless
from bpecompress.cli.bpe import formats
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import Job, Plan
from bpecompress.cli.bpe.resources import choose_threads
from bpecompress.cli.bpe.sources import Source, Sources, whole_window
from bpecompress.cli.terminal import FAILURES, Refusal, describe, say

Report = dict[str, Any]

_ROW = "{:>15} {:>15} {:>8} {:>7} {:>7}  {:8}  {}"
_MOST_RANGES_SHOWN = 20


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def run(options: Options, plan: Plan, bar: ProgressBar) -> tuple[str, int]:
    """Returns the totals in words, and how many files failed."""
    sources, threads = Sources(bar, plan.jobs, compressed=True), choose_threads(options)
    if options.action == "list" and plan.jobs and not options.json:
        print(_ROW.format("compressed", "size", "ratio", "frames", "blocks", "checksum", "file"))
    reports = []
    for job in plan.jobs:
        report: Report = {"file": job.source, "status": "ok"}
        try:
            with sources.open(job) as source:
                if options.action == "list":
                    report |= _list(source)
                else:
                    report |= _test(source, options, threads)
                if source.has_changed():
                    report = {"file": job.source}
                    raise Refusal("changed while it was read")
        except CorruptDataError as error:
            report |= {"status": "damaged", "error": str(error)}
        except UnsupportedFormatError as error:
            report |= {"status": "unsupported", "error": str(error)}
        except FAILURES as error:
            report |= {"status": "unreadable", "error": describe(error, job.source)}
        reports.append(report)
        if not options.json:
            _show(job, report, options, bar)

    good = [report for report in reports if report["status"] == "ok"]
    failed = len(reports) - len(good)
    if options.json:
        import json

        missed = [{"file": n, "status": "unreadable", "error": e} for n, e in plan.failures]
        print(json.dumps(reports + missed, indent=2))
    if not (reports or plan.failures):
        say("bpe", f"found no {options.suffix} file to {options.action}")
        failed = 1
    packed, size = (sum(report[key] for report in good) for key in ("compressed_size", "size"))
    verb = "ok" if options.action == "test" else "listed"
    return f"{count(len(good), 'file')} {verb}, {packed:,} bytes that hold {size:,}", failed


def _list(source: Source) -> Report:
    with whole_window(source) as window:
        frames = read_frames(window.read_at, window.size)
    size = sum(entry.raw_size for frame in frames for entry in frame.entries)
    checksums = b"".join(frame.content_checksum for frame in frames)
    return {
        "compressed_size": window.size,
        "size": size,
        "ratio": size / window.size,
        "frames": len(frames),
        "blocks": sum(len(frame.entries) for frame in frames),
        "content_checksum": (hash32(checksums) if frames[1:] else checksums)[::-1].hex(),
    }


def _test(source: Source, options: Options, threads: int) -> Report:
    start = source.tell() if source.seekable() else None
    sink = formats.Sink(len)
    try:
        formats.unpack(source, sink, options, threads)
    except CorruptDataError as error:
        from bpecompress._recovery.damage import Damage
        from bpecompress._recovery.walk import recover_blocks

        ranges: list[list[int]] = []
        for piece in () if start is None else recover_blocks(Window(source, start)):
            if isinstance(piece, Damage):
                if ranges and piece.start <= ranges[-1][1]:
                    ranges[-1][1] = max(piece.end, ranges[-1][1])
                else:
                    ranges.append([piece.start, piece.end])
        # A pipe cannot be searched again, so only the first damage is known.
        ranges = ranges or [[error.offset, source.count]]
        return {"status": "damaged", "error": str(error), "ranges": ranges}
    return {"compressed_size": source.count, "size": sink.count}


def _show(job: Job, report: Report, options: Options, bar: ProgressBar) -> None:
    if report["status"] != "ok":
        ranges = [f"{start}-{end}" for start, end in report.get("ranges", [])]
        if len(ranges) > _MOST_RANGES_SHOWN:
            ranges[_MOST_RANGES_SHOWN:] = ["... (--json lists all)"]
        where = f"; bad bytes: {', '.join(ranges)}" if ranges else ""
        bar.close()
        say("bpe", f"{job.name}: {report['status']}: {report['error']}{where}")
    elif options.action == "list":
        bar.close()
        sizes = f"{report['compressed_size']:,}", f"{report['size']:,}", f"{report['ratio']:.2f}"
        counts = report["frames"], report["blocks"], report["content_checksum"]
        print(_ROW.format(*sizes, *counts, harmless(job.name)))
    elif options.verbose:
        bar.close()
        say("bpe", f"{job.name}: ok")
