"""File objects that cannot seek, or that count what is read, and a file written by flushes."""

import io

import bpecompress as bpe


class Pipe(io.RawIOBase):
    def __init__(self, data, most=1 << 30):
        self.source, self.most = io.BytesIO(data), most

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.source.readinto(memoryview(buffer)[: self.most])


class Counting(io.BytesIO):
    count = 0

    def read(self, size=-1):
        data = super().read(size)
        self.count += len(data)
        return data


def flushed(*parts):
    with bpe.open(sink := io.BytesIO(), "wb") as file:
        for part in parts:
            file.write(part)
            file.flush()
    return sink.getvalue()
