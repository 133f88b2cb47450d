"""What can go wrong with an archive or a member, and who is told."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from bpecompress._errors import BPEError

if TYPE_CHECKING:
    from bpecompress.archives.members import Member

_MOST_IN_A_MESSAGE = 5


class Problem(NamedTuple):
    """What is wrong with one file."""

    name: str
    reason: str


class ArchiveError(BPEError):
    """The content is not a whole tar file, or only the files in `problems` failed."""

    __module__ = "bpecompress.archives"

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems)


class Watcher:
    """Follows a run. This one only collects the problems, and the command's also prints."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def begin(self, member: "Member") -> None:
        """Work on `member` starts."""

    def advance(self, position: int) -> None:
        """The run has got this far in the tar file."""

    def note(self, name: str, remark: str) -> None:
        """Something was left out or changed on purpose."""

    def problem(self, name: str, reason: str) -> None:
        self.problems.append(Problem(name, reason))

    def failure(self, name: str, error: Exception) -> None:
        self.problem(name, reason_of(error))

    def raise_problems(self) -> None:
        if self.problems:
            shown = [f"{name!r}: {reason}" for name, reason in self.problems[:_MOST_IN_A_MESSAGE]]
            if more := len(self.problems) - len(shown):
                shown.append(f"and {more:,} more")
            raise ArchiveError("; ".join(shown), self.problems)


def reason_of(error: Exception) -> str:
    """It leaves out an `OSError`'s file name, which may be a temporary one."""
    return getattr(error, "strerror", None) or str(error)
