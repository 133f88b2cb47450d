"""Extraction by the rules of tarfile's `data` filter, for `shutil.unpack_archive`.

We use the filter only to refuse members. Our own steps keep the writes inside the folder, since
Python has no filter before 3.11.4, and `tarfile` writes through a hard link that is there already.
"""

import stat
import tarfile
from typing import Any

from bpecompress.archives.extraction import Extraction
from bpecompress.archives.members import FOLDER, Member
from bpecompress.archives.names import Parts, Selection, split
from bpecompress.archives.problems import Watcher
from bpecompress.archives.reader import Reader


class DataExtraction(Extraction):
    def __init__(self, reader: Reader, watcher: Watcher) -> None:
        super().__init__(reader, Selection(), watcher, owners=False)

    def run(self, folder: str) -> None:
        self._target = folder
        super().run(folder)

    def _take(self, member: Member) -> None:
        if hasattr(tarfile, "data_filter"):
            info = tarfile.TarInfo(member.name)
            info.type, info.linkname = member.kind.encode(), member.link
            tarfile.data_filter(info, self._target)
        super()._take(member)

    def _make_folder(self, parts: Parts, member: Member) -> None:
        """One that is there already, such as the target itself, is left as it is."""
        self._tree.folder(parts, self._make_parent)

    def _give_traits(self, name: str, member: Member, file: int | str, **where: Any) -> None:
        if member.kind == FOLDER:  # It gets the usual mode, less what the member denies to others.
            mode = self._parents[split(name)] & (member.mode | ~0o077)
        else:
            mode = member.mode & (0o755 if member.mode & stat.S_IXUSR else 0o644) | 0o600
        super()._give_traits(name, member._replace(mode=mode), file, **where)
