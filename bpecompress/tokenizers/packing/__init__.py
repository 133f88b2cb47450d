"""Encodes documents into one flat `.npy` array."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import IO, NamedTuple

from bpecompress._frames.threads import OrderedPool
from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.documents import Document
from bpecompress.tokenizers.packing import npy
from bpecompress.tokenizers.packing._narrowing import narrowed
from bpecompress.tokenizers.packing.parts import PART_SIZE, Part, parts_of
from bpecompress.tokenizers.tokenizer import Tokenizer

# A document counts for this many more characters, so that a job of empty ones stays small too.
_DOCUMENT_COST = 64


class Totals(NamedTuple):
    documents: int
    ids: int


class _Job(NamedTuple):
    """Only its first part can continue a document, and only its last can leave one unfinished."""

    parts: list[Part]
    places: list[str]


class Packer:
    """A document becomes the ids that `encode` gives it, and then that of `separator`."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        separator: str | None = None,
        *,
        add_special_tokens: bool = True,
        allow_special: bool = False,
    ) -> None:
        if separator is not None and separator not in tokenizer.vocab:
            raise TokenizerError(f"the separator {separator!r} is not a token of this tokenizer")
        self._tokenizer, self._allow_special = tokenizer, allow_special
        self._encode = partial(
            tokenizer.encode, add_special_tokens=False, allow_special=allow_special
        )
        self.width = npy.width_for(max(tokenizer.vocab.values(), default=0))
        before, after = tokenizer._around if add_special_tokens else ([], [])
        last = [] if separator is None else [tokenizer.vocab[separator]]
        self._opening, self._closing = (
            b"".join(number.to_bytes(self.width, "little") for number in ids)
            for ids in (before, [*after, *last])
        )

    def write(self, documents: Iterable[Document], file: IO[bytes], threads: int = 0) -> Totals:
        """`file` is empty and can seek. The bytes do not depend on the number of threads."""
        count = size = 0

        def deliver(pieces: list[bytes]) -> None:
            nonlocal size
            size += sum(map(file.write, pieces))

        file.write(npy.header(self.width, 0))
        with closing(OrderedPool(threads, deliver)) as pool:
            for job in self._jobs(documents):
                count += sum(part.is_last for part in job.parts)
                pool.submit(partial(self._run, job))
            pool.drain()
        totals = Totals(count, size // self.width)
        file.seek(0)
        file.write(npy.header(self.width, totals.ids))
        return totals

    def _jobs(self, documents: Iterable[Document]) -> Iterator[_Job]:
        job, size = _Job([], []), 0
        for place, pieces in documents:
            for part in parts_of(pieces, partial(self._ids_of, place)):
                job.parts.append(part)
                job.places.append(place)
                size += len(part.text) + _DOCUMENT_COST
                if size >= PART_SIZE:  # This holds after every part but a document's last.
                    yield job
                    job, size = _Job([], []), 0
        if job.parts:
            yield job

    def _run(self, job: _Job) -> list[bytes]:
        texts, ids = [part.text for part in job.parts], array("I")
        try:
            self._tokenizer._encode(texts, False, self._allow_special).extend(ids)
        except TokenizerError:
            for place, text in zip(job.places, texts, strict=True):
                self._ids_of(place, text)  # The document at fault fails again, now by name.
            raise
        first, last = job.parts[0], job.parts[-1]
        inner = memoryview(ids)[first.lead_ids : -1]  # The last one is END_OF_TEXT.
        return [
            self._opening * first.is_first,
            narrowed(inner, self.width, self._closing + self._opening),
            self._closing * last.is_last,
        ]

    def _ids_of(self, place: str, text: str) -> list[int]:
        try:
            return self._encode(text)
        except TokenizerError as error:
            raise TokenizerError(f"{place}: {error}") from None
