"""The `bpe` command."""

import sys
from contextlib import closing

from bpecompress._errors import CorruptDataError
from bpecompress._frames.headers import NotBPEError
from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.actions import inspection
from bpecompress.cli.bpe.actions.conversion import Converter
from bpecompress.cli.bpe.options import Options, parse
from bpecompress.cli.bpe.plan import Plan, make_plan
from bpecompress.cli.terminal import FAILURES, describe, run_command, say


def main() -> int:
    return run_command("bpe", lambda: _run(parse(sys.argv[1:])))


def _run(options: Options) -> int:
    plan = make_plan(options)
    with closing(ProgressBar("", None, wanted=not options.quiet)) as bar:
        if options.action in ("test", "list"):
            totals, failed = inspection.run(options, plan, bar)
        else:
            totals, failed = _convert(options, plan, bar)
    for name, cause in plan.failures:
        say("bpe", f"{name}: {cause}")
    failed += len(plan.failures)
    if (options.recursive or len(options.files) > 1) and not (options.quiet or options.json):
        if options.verbose:
            for name, reason in plan.skipped:
                say("bpe", f"{name}: skipped: {reason}")
        say("bpe", totals + (f"; {failed} failed" if failed else "") + _skipped(plan))
    return 1 if failed else 0


def _convert(options: Options, plan: Plan, bar: ProgressBar) -> tuple[str, int]:
    converter = Converter(options, plan, bar)
    done = failed = total_read = total_written = 0
    for job in plan.jobs:
        try:
            read, written = converter.convert(job)
        except BrokenPipeError:
            raise
        except FAILURES as error:
            bar.close()
            say("bpe", f"{job.name}: {describe(error, job.source)}{_advice(error, options)}")
            failed += 1
            continue
        done, total_read, total_written = done + 1, total_read + read, total_written + written
        if options.verbose:
            bar.close()
            say("bpe", f"{job.name}: {_sizes(read, written, options)} to {job.target_name}")
    return f"{inspection.count(done, 'file')}, {_sizes(total_read, total_written, options)}", failed


def _advice(error: BaseException, options: Options) -> str:
    if isinstance(error, NotBPEError):
        return "; for a file in Gage's 1994 format, use --format gage"
    if isinstance(error, CorruptDataError) and options.format == "bpe":
        return "; --recover salvages what is intact"
    return ""


def _sizes(read: int, written: int, options: Options) -> str:
    raw, packed = (read, written) if options.action == "compress" else (written, read)
    return f"{read:,} -> {written:,} bytes (ratio {raw / max(packed, 1):.2f})"


def _skipped(plan: Plan) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in plan.skipped:
        by_reason.setdefault(reason, []).append(name)
    return "".join(
        f"; skipped {len(names)} {reason} ({names[0]}{', ...' if names[1:] else ''})"
        for reason, names in by_reason.items()
    )
