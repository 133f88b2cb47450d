"""`bpe -l`."""

from bpecompress._files.streams import random_access
from bpecompress._format import hash32, u32
from bpecompress._frames.index import read_frames
from bpecompress._frames.scanning import is_parity
from bpecompress._progress import harmless
from bpecompress.cli.bpe.actions.inspection import Inspection, Report
from bpecompress.cli.bpe.plan import Job
from bpecompress.cli.bpe.sources import Source

_ROW = "{:>15} {:>15} {:>8} {:>7} {:>7}  {:8}  {}"
_HEADING = _ROW.format("compressed", "size", "ratio", "frames", "blocks", "checksum", "file")


class List(Inspection):
    verb, outcome = "list", "listed"

    def run(self) -> int:
        if self._plan.jobs and not self._options.json:
            print(_HEADING)
        return super().run()

    def _inspect(self, source: Source) -> Report:
        with random_access(source) as window:
            frames = read_frames(window.read_at, window.size)
            entries = [entry for frame in frames for entry in frame.entries]
            parity = [entry for entry in entries if is_parity(window.read_at, entry)]
        size = sum(entry.raw_size for entry in entries)
        checksums = b"".join(u32(frame.content_checksum) for frame in frames)
        return {
            "compressed_size": window.size,
            "size": size,
            "ratio": size / window.size,
            "frames": len(frames),
            "blocks": sum(entry.raw_size > 0 for entry in entries),
            "parity_size": sum(entry.end - entry.offset for entry in parity),
            "content_checksum": (hash32(checksums) if frames[1:] else checksums)[::-1].hex(),
        }

    def _show_success(self, job: Job, report: Report) -> None:
        self._bar.close()
        sizes = f"{report['compressed_size']:,}", f"{report['size']:,}", f"{report['ratio']:.2f}"
        counts = report["frames"], report["blocks"], report["content_checksum"]
        print(_ROW.format(*sizes, *counts, harmless(job.name)))
