"""`bpe --train`."""

import os

from bpecompress._files.atomic import saved_file
from bpecompress._permissions import Permissions, barriers_to_content
from bpecompress.cli.bpe.actions.action import Action, count
from bpecompress.cli.bpe.plan import STANDARD, identity
from bpecompress.cli.terminal import Refusal
from bpecompress.records import Table


class Train(Action):
    reads_compressed = False

    def _target_of(self, path: str, relative: str) -> str:
        return self._options.output or STANDARD

    def _run_jobs(self) -> tuple[str, int]:
        target = self._target_of("", "")
        self._check_target(target)
        if self._plan.failures:  # A table of only some samples could be taken for the one meant.
            return "no table was written", 0
        samples = []
        barriers: set[Permissions] = set()  # A table holds pieces of its samples.
        for job in self._plan.jobs:
            with self._sources.open(job) as source:
                samples.append(source.read())
            if job.source != STANDARD:
                barriers.update(barriers_to_content(job.source, target))
        if not any(samples):
            raise Refusal("found nothing to train on")
        stored = Table.train(samples).to_bytes()
        with saved_file(target, barriers, overwrite=self._options.force) as file:
            file.write(stored)
        return f"{count(len(samples), 'sample')}, a table of {len(stored):,} bytes", 0

    def _check_target(self, target: str) -> None:
        """This is done first, since training takes a while."""
        if target == STANDARD:
            raise Refusal("--train writes a file, and not standard output")
        if os.path.isfile(target):
            if identity(os.stat(target)) in self._plan.inputs:
                raise Refusal(f"the output, {target}, is also an input")
            if not self._options.force:
                raise Refusal(f"{target} exists; use -f to replace it")
