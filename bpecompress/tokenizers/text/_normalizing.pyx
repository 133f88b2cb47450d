"""The normalizers that rewrite a character or a short string at a time."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, strlen

from bpecompress._core.base.cursor cimport load32
from bpecompress.tokenizers.base._characters cimport CHINESE, DELETED, SPACE, by_code_point
from bpecompress.tokenizers.base._containers cimport NONE, Buffer, Item, Map
from bpecompress.tokenizers.text._graphemes cimport end_of_grapheme
from bpecompress.tokenizers.base._utf8 cimport char_size, code_point, starts_character
from bpecompress.tokenizers.base._words cimport Stage, Word, Words


cdef enum:
    NOT_PLAIN = 0x80  # In `plain`, this marks a character that does not become one ASCII character.
    LONGEST_WHOLE_CLUSTER = 5  # The reference looks a longer cluster up one character at a time.
    UNIT_SIZE = 4


cdef class Normalizer(Stage):
    def __cinit__(self, *_):
        self.rewrites = True

    cdef int use(self, bytes kinds) except -1:
        self.table, self.kinds = kinds, by_code_point(kinds)
        return 0

    def sources(self, Words words not None):
        """For each byte that `words` become, the position in their text that it came from."""
        cdef Buffer out = Buffer(), pointers = Buffer(), sources = Buffer()
        cdef const uint8_t* text = words.text.data
        cdef const uint8_t* pointer
        cdef Word word
        for word in (<Word*>words.words.data)[:words.count()]:
            if word.start != NONE:
                self.rewrite_all(text, word.start, word.end, out, pointers)
        for pointer in (<const uint8_t**>pointers.data)[:out.size]:
            sources.push(pointer - text)
        return sources

    cdef size_t rewrite(
        self, const uint8_t* text, const uint8_t* end, Buffer out, Buffer sources
    ) except 0 nogil:
        """Append what the first character or cluster becomes, and return its size."""
        put(out, sources, text, 1, text)
        return 1

    cdef int tabulate(self) except -1:
        cdef Buffer out = Buffer()
        cdef uint8_t value
        for value in range(128):
            out.size = 0
            self.rewrite(&value, &value + 1, out, None)
            self.plain[value] = min(out.data[0], NOT_PLAIN) if out.size == 1 else NOT_PLAIN
        self.plain[ord("\r")] = NOT_PLAIN  # It joins a line feed in one cluster.
        return 0

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t first = out.text.size
        self.rewrite_all(text, start, end, out.text, None)
        return out.add(first, out.text.size)

    cdef int rewrite_all(
        self, const uint8_t* text, size_t start, size_t end, Buffer out, Buffer sources
    ) except -1 nogil:
        cdef size_t size
        cdef const uint8_t* plain = self.plain
        cdef uint8_t* place
        while start < end:
            # ASCII before ASCII is a cluster of its own.
            place, size = <uint8_t*>out.reserve(end - start), 0
            while (
                start + 1 < end and text[start] | text[start + 1] < 0x80
                and plain[text[start]] != NOT_PLAIN
            ):
                place[size] = plain[text[start]]
                size, start = size + 1, start + 1
            out.size += size
            note_each(sources, text + start - size, size)
            start += self.rewrite(text + start, text + end, out, sources)
        return 0


cdef class Bert(Normalizer):
    """`folds` maps the code points that lose their case or accents to what is left."""

    cdef uint8_t mask
    cdef Map folds  # It maps a code point to an offset and a size in `folded`.
    cdef Buffer folded

    def __cinit__(self, bytes kinds not None, bint clean, bint pad_chinese, dict folds not None):
        self.use(kinds)
        self.mask = (DELETED | SPACE) * clean | CHINESE * pad_chinese
        self.folds, self.folded = Map(), Buffer()
        cdef bytes text
        for value, fold in folds.items():
            text = fold.encode()
            self.folds.insert(value, self.folded.size).extra = len(text)
            self.folded.append(<const char*>text, len(text))
        self.tabulate()

    cdef size_t rewrite(
        self, const uint8_t* text, const uint8_t* end, Buffer out, Buffer sources
    ) except 0 nogil:
        cdef size_t size = char_size(text, end)
        cdef uint32_t value = code_point(text, size)
        cdef uint8_t kind = self.kinds[value] & self.mask
        if kind & DELETED:
            return size
        if kind & (SPACE | CHINESE):
            put(out, sources, b" ", 1, text)
        if kind & SPACE:
            return size
        cdef const Item* fold = self.folds.find(value)
        if fold.value == NONE:
            put(out, sources, text, size, text)
        else:
            put(out, sources, self.folded.data + fold.value, fold.extra, text)
        if kind & CHINESE:
            put(out, sources, b" ", 1, text)
        return size


cdef class Replace(Normalizer):
    """Writes `new` for each `old`, which is not empty."""

    cdef bytes old_owner, new_owner
    cdef const uint8_t* old
    cdef const uint8_t* new
    cdef size_t old_size, new_size

    def __cinit__(self, bytes old not None, bytes new not None):
        self.old_owner, self.old, self.old_size = old, old, len(old)
        self.new_owner, self.new, self.new_size = new, new, len(new)
        self.tabulate()
        if old[0] < 0x80:
            self.plain[old[0]] = NOT_PLAIN

    @property
    def rule(self):
        return self.old_owner, self.new_owner

    cdef size_t rewrite(
        self, const uint8_t* text, const uint8_t* end, Buffer out, Buffer sources
    ) except 0 nogil:
        cdef size_t size = self.old_size
        if text[0] == self.old[0] and size <= <size_t>(end - text):
            if not memcmp(text, self.old, size):
                put(out, sources, self.new, self.new_size, text + size - 1)
                return size
        size = char_size(text, end)
        put(out, sources, text, size, text)
        return size


cdef class Prepend(Stage):
    cdef bytes owner
    cdef const uint8_t* prefix
    cdef size_t size

    def __cinit__(self, bytes prefix not None):
        self.owner, self.prefix, self.size, self.rewrites = prefix, prefix, len(prefix), True

    def sources(self, Words words not None):
        """As `Normalizer.sources`. The prefix comes from the first byte of its word."""
        cdef Buffer sources = Buffer()
        cdef Word word
        cdef size_t at
        for word in (<Word*>words.words.data)[:words.count()]:
            if word.start != NONE:
                for at in range(self.size + word.end - word.start):
                    sources.push(word.start + max(at, self.size) - self.size)
        return sources

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t first = out.text.size
        out.text.append(self.prefix, self.size)
        out.text.append(text + start, end - start)
        return out.add(first, out.text.size)


cdef class Precompiled(Normalizer):
    """A double-array trie over UTF-8, whose values are offsets of NUL-ended replacements."""

    cdef tuple owners
    cdef const uint8_t* units
    cdef size_t unit_count
    cdef const char* replacements
    cdef size_t replacements_size

    def __cinit__(self, bytes breaks not None, bytes trie not None, bytes replacements not None):
        self.use(breaks)
        self.owners = trie, replacements
        self.units, self.unit_count = trie, len(trie) // UNIT_SIZE
        self.replacements, self.replacements_size = replacements, len(replacements)
        self.tabulate()

    cdef inline uint32_t unit(self, size_t number) noexcept nogil:
        """Outside the trie there is a unit that matches nothing and points nowhere."""
        return load32(self.units + UNIT_SIZE * number) if number < self.unit_count else NONE

    cdef const char* shortest_rule(self, const uint8_t* text, size_t size) noexcept nogil:
        cdef uint32_t value, unit = self.unit(0), node = offset_of(unit)
        cdef size_t i
        for i in range(size):
            node ^= text[i]
            unit = self.unit(node)
            if text[i] == 0 or label_of(unit) != text[i]:
                break
            node ^= offset_of(unit)
            if has_leaf(unit):
                value = value_of(self.unit(node))
                return self.replacements + value if value < self.replacements_size else NULL
        return NULL

    cdef size_t rewrite(
        self, const uint8_t* text, const uint8_t* end, Buffer out, Buffer sources
    ) except 0 nogil:
        cdef size_t step, at = 0, size = end_of_grapheme(self.kinds, text, end) - text
        cdef const char* rule = NULL
        if size <= LONGEST_WHOLE_CLUSTER:
            rule = self.shortest_rule(text, size)
        if rule:  # As in the reference, it replaces the whole cluster, however little it matched.
            put_rule(out, sources, rule, text, size)
            return size
        while at < size:
            step = char_size(text + at, end)
            rule = self.shortest_rule(text + at, step) if step < size else NULL
            if rule:
                put_rule(out, sources, rule, text + at, step)
            else:
                put(out, sources, text + at, step, text + at)
            at += step
        return size


cdef int put_rule(
    Buffer out, Buffer sources, const char* rule, const uint8_t* old, size_t old_size
) except -1 nogil:
    """New and old characters pair off in order, and the last old one is the source of the rest."""
    if sources is None:
        return out.append(rule, strlen(rule))
    cdef const uint8_t* end = old + old_size
    cdef size_t i
    for i in range(strlen(rule)):
        if i and starts_character(rule[i]) and old + char_size(old, end) < end:
            old += char_size(old, end)
        put(out, sources, rule + i, 1, old)
    return 0


# A unit of the trie is a leaf if its top bit is set, and the other 31 bits are then its value.
# Otherwise it has a label in bits 0 to 7, a flag in bit 8, and an offset from bit 9 on.

cdef inline uint32_t value_of(uint32_t leaf) noexcept nogil:
    return leaf & 0x7FFFFFFF


cdef inline uint32_t label_of(uint32_t unit) noexcept nogil:
    """The top bit is kept, so that a leaf matches no byte."""
    return unit & 0x800000FFU


cdef inline bint has_leaf(uint32_t unit) noexcept nogil:
    return unit >> 8 & 1


cdef inline uint32_t offset_of(uint32_t unit) noexcept nogil:
    """The offset is in bits 10 to 31. If bit 9 is set, it counts in steps of 256."""
    return unit >> 10 << (unit >> 6 & 8)
