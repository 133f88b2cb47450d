"""Lays out a model's input: cuts each row, sets it in the template, and pads it."""

cimport cython
from cpython.buffer cimport PyBUF_F_CONTIGUOUS, PyBUF_FORMAT, PyBUF_ND, PyBUF_STRIDES
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport calloc, free

from bpecompress._core.base.hints cimport prefer_huge_pages
from bpecompress.tokenizers.base._containers cimport NONE, Buffer

from bpecompress.tokenizers.base.errors import TokenizerError


cdef enum:
    SIDES = 2  # A row has a text, and perhaps its pair.
    FIXED = -1


# The ids of one text.
cdef struct Run:
    const uint32_t* ids
    Py_ssize_t count


# The stretches of a text that rows take. Each shares `stride` ids with the one before it.
cdef struct Windows:
    Run text
    Py_ssize_t width
    Py_ssize_t stride
    bint from_end


# One step of a template: a whole text, or if `side` is FIXED, the one id `token`.
cdef struct Step:
    int side
    int64_t token
    int64_t type_id


@cython.final
cdef class Rows:
    """Rows of 64-bit integers, which read as a list of lists.

    If they are of equal length, `numpy.asarray` takes them as a matrix without a copy.
    """

    cdef int64_t* values  # They start as zeros.
    cdef size_t count
    cdef list starts  # Row `n` lies between items `n` and `n + 1` of this.
    cdef Py_ssize_t shape[2]  # The width is -1 if the rows were left without padding.
    cdef Py_ssize_t strides[2]

    def __cinit__(self, list starts not None, Py_ssize_t width):
        self.starts, self.count = starts, starts[len(starts) - 1]
        self.values = <int64_t*>calloc(self.count + 1, sizeof(int64_t))
        if self.values == NULL:
            raise MemoryError
        prefer_huge_pages(self.values, self.count * sizeof(int64_t))
        self.shape[0], self.shape[1] = len(starts) - 1, width
        self.strides[0], self.strides[1] = width * sizeof(int64_t), sizeof(int64_t)

    def __dealloc__(self):
        free(self.values)

    def __getbuffer__(self, Py_buffer* view, int flags):
        if self.shape[1] < 0 or flags & PyBUF_F_CONTIGUOUS == PyBUF_F_CONTIGUOUS:
            raise BufferError("only padded rows are a matrix, which is in row order")
        view.buf, view.len, view.obj = self.values, self.count * sizeof(int64_t), self
        view.readonly, view.itemsize, view.ndim = False, sizeof(int64_t), 2
        # NumPy's int64 is `long` wherever that is wide enough.
        view.format = <char*>b"l" if sizeof(long) == sizeof(int64_t) else <char*>b"q"
        view.shape, view.strides = self.shape, self.strides
        view.suboffsets, view.internal = NULL, NULL
        if not flags & PyBUF_FORMAT:
            view.format = NULL
        if flags & PyBUF_STRIDES != PyBUF_STRIDES:
            view.strides = NULL
        if not flags & PyBUF_ND:
            view.shape, view.ndim = NULL, 1

    def __len__(self):
        return self.shape[0]

    def __getitem__(self, index):
        found = range(self.shape[0])[index]
        return [self.row(n) for n in found] if isinstance(index, slice) else self.row(found)

    def __iter__(self):
        return map(self.__getitem__, range(self.shape[0]))

    def __eq__(self, other):
        return self.tolist() == list(other) if isinstance(other, (Rows, list)) else NotImplemented

    def __repr__(self):
        return f"Rows({self.tolist()})"

    def __reduce__(self):
        return list, (self.tolist(),)

    def tolist(self):
        return list(self)

    cdef list row(self, Py_ssize_t number):
        cdef Py_ssize_t i, start = self.starts[number], end = self.starts[number + 1]
        return [self.values[i] for i in range(start, end)]


def assemble(list sides not None, template, shape, room):
    """Returns the ids, the mask, the type ids, and if there is a stride, the text of each row.

    Each of `sides` is an `array("I")` of texts' ids, with END_OF_TEXT after each text. `room` is
    what `shape.room` gives.
    """
    cdef Buffer step_owner = steps_of(template), run_owner = runs_of(sides)
    cdef const Step* steps = <Step*>step_owner.data
    cdef Py_ssize_t added = sum([len(part.ids) for part in template])
    samples = []
    if room is not None:
        run_owner = cut_rows(run_owner, min(room, NONE), shape, samples)
    cdef const Run* runs = <Run*>run_owner.data
    cdef Py_ssize_t row, count = run_owner.size // (SIDES * sizeof(Run))

    cdef Py_ssize_t longest = 0
    for row in range(count):
        longest = max(longest, added + ids_in(runs, row))
    cdef Py_ssize_t width = shape.width(longest) if shape.pads else -1
    starts = [0]
    for row in range(count):
        starts.append(starts[row] + max(width, added + ids_in(runs, row)))
    cdef Rows ids = Rows(starts, width), mask = Rows(starts, width), types = Rows(starts, width)

    cdef Cursor at = Cursor(ids.values, mask.values, types.values)
    cdef int64_t pad_id = shape.pad_id, pad_type = shape.pad_type
    cdef bint pads_left = shape.pads_left
    cdef Py_ssize_t padding
    for row in range(count):
        padding = max(width - added - ids_in(runs, row), 0)
        write(&at, NULL, pad_id, padding if pads_left else 0, 0, pad_type)
        write_row(&at, steps, step_owner.size // sizeof(Step), runs + SIDES * row)
        write(&at, NULL, pad_id, 0 if pads_left else padding, 0, pad_type)
    return ids, mask, types, samples


cdef inline Py_ssize_t ids_in(const Run* runs, Py_ssize_t row) noexcept:
    return runs[SIDES * row].count + runs[SIDES * row + 1].count


def lengths_of(side):
    """The number of ids of each text in one of the `sides` of `assemble`."""
    cdef Buffer runs = runs_of([side])
    cdef size_t row, count = runs.size // (SIDES * sizeof(Run))
    return [ids_in(<Run*>runs.data, row) for row in range(count)]


cdef Buffer steps_of(template):
    cdef Buffer steps = Buffer()
    for part in template:
        for token in part.ids if part.side is None else [0]:
            side = FIXED if part.side is None else part.side
            (<Step*>steps.extend(sizeof(Step)))[0] = Step(side, token, part.type_id)
    return steps


cdef Buffer runs_of(list sides):
    """Two for each row, which point into `sides`. The second is empty if there are no pairs."""
    cdef Buffer runs = Buffer()
    cdef const uint32_t[::1] ids
    cdef Py_ssize_t side, start, end, row
    cdef Run* pair
    counts = []
    for side in range(len(sides)):
        ids, start, row = sides[side], 0, 0
        for end in range(len(ids)):
            if ids[end] == NONE:
                if <size_t>row * SIDES * sizeof(Run) == runs.size:
                    pair = <Run*>runs.extend(SIDES * sizeof(Run))
                    pair[0] = pair[1] = Run(&ids[0], 0)
                (<Run*>runs.data)[SIDES * row + side] = Run(&ids[start], end - start)
                start, row = end + 1, row + 1
        counts.append(row)
    if min(counts) != max(counts):
        raise ValueError(f"there are {counts[0]} texts but {counts[1]} pairs")
    return runs


cdef Buffer cut_rows(Buffer runs, Py_ssize_t room, shape, list samples):
    """Each text's first window, and with a stride, all others. `samples` gets each one's row."""
    cdef Buffer out = Buffer()
    cdef bint cuts_left = shape.cuts_left, shares = shape.strategy == "LongestFirst"
    cdef bint slides = shape.stride is not None
    cdef int side, cut, only = shape.strategy == "OnlySecond"
    cdef Py_ssize_t row, stride = min(shape.stride or 0, NONE)
    cdef Windows windows[SIDES]
    cdef const Run* pair
    for row in range(<Py_ssize_t>(runs.size // (SIDES * sizeof(Run)))):
        pair = <Run*>runs.data + SIDES * row
        for side in range(SIDES):
            windows[side] = Windows(pair[side], pair[side].count, stride, cuts_left)
        if pair[0].count + pair[1].count > room:
            cut = pair[1].count >= pair[0].count if shares else only
            if shares:  # The shorter text gets up to half of the room.
                windows[1 - cut].width = min(pair[1 - cut].count, room // 2)
            elif pair[1 - cut].count >= room:
                raise TokenizerError(
                    f"row {row} does not fit in {shape.max_length} ids, "
                    f"since the file's truncation is {shape.strategy}"
                )
            windows[cut].width = room - windows[1 - cut].width
        add_row(out, windows, 0, 0)
        if slides:
            samples += [row] * (1 + add_overflow(out, windows, row))
    return out


cdef Py_ssize_t add_overflow(Buffer out, const Windows* windows, Py_ssize_t row) except -1:
    """Add every other combination of two windows, in the reference's order, and count them."""
    cdef Py_ssize_t i, j
    cdef Py_ssize_t firsts = count_of(windows[0], row), seconds = count_of(windows[1], row)
    for i in range(1, firsts):
        for j in range(seconds):
            add_row(out, windows, i, j)
    for j in range(1, seconds):
        add_row(out, windows, 0, j)
    return firsts * seconds - 1


cdef Py_ssize_t count_of(Windows windows, Py_ssize_t row) except -1:
    cdef Py_ssize_t rest = windows.text.count - windows.width, step = windows.width - windows.stride
    if rest == 0:
        return 1
    if step < 1:
        raise ValueError(
            f"stride is {windows.stride}, but pair {row} leaves a window of {windows.width} ids "
            "for one of its texts, so it cannot advance"
        )
    return 1 + (rest + step - 1) // step


cdef inline int add_row(Buffer out, const Windows* windows, Py_ssize_t i, Py_ssize_t j) except -1:
    cdef Run* pair = <Run*>out.extend(SIDES * sizeof(Run))
    pair[0], pair[1] = window(windows[0], i), window(windows[1], j)
    return 0


cdef inline Run window(Windows windows, Py_ssize_t number) noexcept:
    cdef Py_ssize_t passed = number * (windows.width - windows.stride)
    cdef Py_ssize_t left = windows.text.count - passed, count = min(windows.width, left)
    return Run(windows.text.ids + (left - count if windows.from_end else passed), count)


cdef struct Cursor:
    int64_t* ids
    int64_t* mask
    int64_t* types


cdef void write_row(Cursor* at, const Step* steps, size_t count, const Run* pair) noexcept:
    cdef Step step
    for step in steps[:count]:
        if step.side == FIXED:
            write(at, NULL, step.token, 1, 1, step.type_id)
        else:
            write(at, pair[step.side].ids, 0, pair[step.side].count, 1, step.type_id)


cdef inline void write(
    Cursor* at, const uint32_t* ids, int64_t token, Py_ssize_t count, int64_t mask, int64_t type_id
) noexcept:
    """Write `count` of `ids`, or if that is NULL, as many copies of `token`."""
    cdef Py_ssize_t i
    for i in range(count if ids else 0):
        at.ids[i] = ids[i]
    fill(at.ids, token, 0 if ids else count)
    fill(at.mask, mask, count)
    fill(at.types, type_id, count)
    at[0] = Cursor(at.ids + count, at.mask + count, at.types + count)


cdef inline void fill(int64_t* out, int64_t value, Py_ssize_t count) noexcept:
    """Most of a padded batch is zeros, which are there already."""
    cdef Py_ssize_t i
    for i in range(count if value else 0):
        out[i] = value
