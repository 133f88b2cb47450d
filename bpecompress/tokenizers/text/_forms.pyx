"""Unicode's normal forms: decompose, put the marks in order, and for NFC and NFKC compose again."""

from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free, malloc, qsort

from bpecompress._core.base.cursor cimport load64
from bpecompress.tokenizers.base._characters cimport CODE_POINTS
from bpecompress.tokenizers.base._containers cimport NONE, Buffer, Item, Map, key_of
from bpecompress.tokenizers.text._normalizing cimport Normalizer, note_each, put
from bpecompress.tokenizers.base._utf8 cimport (
    char_size, code_point, starts_character, write_character
)
from bpecompress.tokenizers.base._words cimport Word, Words


cdef struct Character:
    uint32_t value
    uint8_t combining_class  # Marks sort by it. A character of class 0 is called a starter.
    uint8_t replaces  # It takes the place of this many characters of the input.
    size_t order  # This keeps the sort stable.


cdef class NormalForm(Normalizer):
    """`classes` has each code point's combining class. NFD and NFKD have no `compositions`."""

    cdef Map decompositions  # It maps a code point to an offset and a count in `parts`.
    cdef Buffer parts
    cdef Map compositions
    # Other characters are starters that are normal as they stand and never join the one before
    # them, so the text can be normalized in segments that begin at each of those.
    cdef uint8_t is_active[CODE_POINTS]

    def __cinit__(
        self, bytes classes not None, dict decompositions not None, dict compositions not None
    ):
        self.use(classes)
        self.decompositions, self.parts, self.compositions = Map(), Buffer(), Map()
        cdef size_t value
        for value in range(<size_t>CODE_POINTS):
            self.is_active[value] = self.kinds[value] != 0
        for (first, second), whole in compositions.items():
            self.is_active[ord(second)] = True
            self.compositions.insert(key_of(ord(first), ord(second)), ord(whole))
        for whole, parts in decompositions.items():
            self.decompositions.insert(ord(whole), self.parts.size).extra = len(parts)
            for part in parts:
                self.parts.push(ord(part))
            self.is_active[ord(whole)] |= not self.comes_back(whole.encode(), ord(parts[0]))
        self.tabulate()

    cdef bint comes_back(self, bytes whole, uint32_t first_part) except -1:
        """Whether its parts compose to it again, as those of most accented letters do in NFC."""
        if self.is_active[first_part] or not self.compositions.count:
            return False
        cdef Buffer out = Buffer()
        self.normalize(whole, <const uint8_t*>whole + len(whole), out, None)
        return out.to_bytes() == whole

    def __call__(self, Words words not None):
        """Text with nothing to normalize is common, and is passed on without a copy."""
        cdef const uint8_t* text = words.text.data
        cdef Word word
        cdef size_t i
        with nogil:
            for i in range(words.count()):
                word = words.at(i)
                if word.start != NONE and (
                    self.first_active(text + word.start, text + word.end) < text + word.end
                ):
                    break
            else:
                with gil:
                    return words
        return Normalizer.__call__(self, words)

    cdef const uint8_t* first_active(self, const uint8_t* text, const uint8_t* end) noexcept nogil:
        """It is `end` if there is none."""
        while text < end:
            if end - text >= 8 and not load64(text) & 0x8080808080808080ULL:  # They are all ASCII.
                text += 8
            elif self.is_active[value_at(text, end)]:
                break
            else:
                text += char_size(text, end)
        return text

    cdef size_t rewrite(
        self, const uint8_t* text, const uint8_t* end, Buffer out, Buffer sources
    ) except 0 nogil:
        cdef const uint8_t* kept = self.first_active(text, end)
        if text < kept < end:  # The character before an active one starts that one's segment.
            kept -= 1
            while kept > text and not starts_character(kept[0]):
                kept -= 1
        if kept > text:
            out.append(text, kept - text)
            note_each(sources, text, kept - text)
            return kept - text
        cdef size_t first = char_size(text, end), size = first
        while text + size < end and self.is_active[value_at(text + size, end)]:
            size += char_size(text + size, end)
        if size == first and not self.is_active[value_at(text, end)]:
            put(out, sources, text, size, text)
        else:
            self.normalize(text, text + size, out, sources)
        return size

    cdef int normalize(
        self, const uint8_t* text, const uint8_t* end, Buffer out, Buffer sources
    ) except -1 nogil:
        """Append the normal form of one segment."""
        cdef size_t count = self.decompose(text, end, NULL)
        cdef Character* characters = <Character*>malloc(count * sizeof(Character))
        if characters == NULL:
            raise MemoryError
        try:
            self.decompose(text, end, characters)
            sort_marks(characters, count)
            if self.compositions.count:
                count = self.compose(characters, count)
            write(characters, count, text, end, out, sources)
        finally:
            free(characters)
        return 0

    cdef size_t decompose(
        self, const uint8_t* text, const uint8_t* end, Character* out
    ) noexcept nogil:
        """Returns the number of characters. If `out` is NULL, it only counts them."""
        cdef size_t i, count = 0
        cdef uint32_t value
        cdef const Item* found
        while text < end:
            value = value_at(text, end)
            found = self.decompositions.find(value)
            for i in range(<size_t>(1 if found.value == NONE else found.extra)):
                if found.value != NONE:
                    value = (<uint32_t*>(self.parts.data + found.value))[i]
                if out:
                    out[count] = Character(value, self.kinds[value], i == 0, count)
                count += 1
            text += char_size(text, end)
        return count

    cdef size_t compose(self, Character* characters, size_t count) noexcept nogil:
        """A character may join the last starter, unless one of its own class or higher is between.

        Returns the number that are left.
        """
        cdef Character* starter = NULL
        cdef Character* kept = characters
        cdef Character* last
        cdef Character new
        cdef uint32_t whole
        cdef size_t i
        for i in range(count):
            new = characters[i]
            last = kept - 1
            if starter and (last == starter or last.combining_class < new.combining_class):
                whole = self.compositions.find(key_of(starter.value, new.value)).value
                if whole != NONE:
                    starter.value = whole
                    starter.replaces += new.replaces
                    continue
            if new.combining_class == 0:
                starter = kept
            kept[0] = new
            kept += 1
        return kept - characters


cdef inline uint32_t value_at(const uint8_t* text, const uint8_t* end) noexcept nogil:
    return code_point(text, char_size(text, end))


cdef int compare_marks(const void* first, const void* second) noexcept nogil:
    cdef const Character* a = <const Character*>first
    cdef const Character* b = <const Character*>second
    if a.combining_class != b.combining_class:
        return a.combining_class - b.combining_class
    return (a.order > b.order) - (a.order < b.order)


cdef void sort_marks(Character* characters, size_t count) noexcept nogil:
    cdef size_t end, start = 0
    for end in range(count + 1):
        if end == count or characters[end].combining_class == 0:
            if end - start > 1:
                qsort(characters + start, end - start, sizeof(Character), compare_marks)
            start = end + 1


cdef int write(
    const Character* characters, size_t count, const uint8_t* text, const uint8_t* end, Buffer out,
    Buffer sources,
) except -1 nogil:
    """Each character's source is the first that it replaces, or else the last one replaced."""
    cdef const uint8_t* last = text
    cdef uint8_t spelled[4]
    cdef size_t i, _
    for i in range(count):
        put(
            out, sources, spelled, write_character(spelled, characters[i].value),
            text if characters[i].replaces else last,
        )
        for _ in range(characters[i].replaces):
            last = text
            text += char_size(text, end)
    return 0
