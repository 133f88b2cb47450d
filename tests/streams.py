"""File objects that cannot seek, or that count what is read."""

import io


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
