"""The names of members: how paths become them, and which of them a user means."""

import fnmatch
import os
import re
from collections.abc import Iterable

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Paths = Path | Iterable[Path]
Parts = tuple[str, ...]


def as_list(paths: Paths) -> list[str]:
    """One path counts as a list of one, and not of its letters."""
    if isinstance(paths, str | bytes | os.PathLike):
        return [os.fsdecode(paths)]
    return [os.fsdecode(path) for path in paths]


def split(name: str) -> Parts:
    """All the spellings of one name give the same parts. A leading slash has no meaning."""
    return tuple(part for part in name.split("/") if part not in ("", "."))


def stored_name(path: str) -> str:
    """As tar does, this drops a leading slash, and everything up to the last `..`."""
    name = os.path.splitdrive(path)[1].replace(os.sep, "/")
    return re.sub(r"(?s)^(.*/)?\.\.(/|\Z)", "", name).strip("/")


class Selection:
    """The members at or below some names, less those that match a pattern to exclude."""

    def __init__(self, names: Paths | None = None, exclude: Paths = ()) -> None:
        self._names = None if names is None else {split(name): name for name in as_list(names)}
        self._found: set[Parts] = set()
        patterns = [_expression(each) for each in as_list(exclude) if each.strip("/")]
        self._excluded = re.compile("|".join(patterns)) if patterns else None

    def takes(self, name: str) -> bool:
        if self._names is not None:
            parts = split(name)
            found = {parts[:depth] for depth in range(len(parts) + 1)} & self._names.keys()
            if not found:
                return False
            self._found |= found
        return not (self._excluded and self._excluded.match(f"/{_without_dots(name.lstrip('/'))}/"))

    def unmatched(self) -> list[str]:
        """The names that no member has had so far."""
        return [name for parts, name in (self._names or {}).items() if parts not in self._found]


def _expression(pattern: str) -> str:
    """As in GNU tar, a pattern may match any run of whole parts, and `*` matches slashes."""
    start = "" if pattern.startswith("/") else "*/"
    return fnmatch.translate(f"{start}{_without_dots(pattern.rstrip('/'))}/*")


def _without_dots(name: str) -> str:
    """Disguise a leading `./` or `../`, through which the pattern `.*` would exclude everything."""
    return re.sub(r"^(\.\.?(/|\Z))+", lambda start: start[0].replace(".", "\0"), name)
