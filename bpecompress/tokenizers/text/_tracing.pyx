"""Follows a text through the stages, and keeps the origin of each byte beside it."""

cimport cython
from libc.string cimport memcmp, memset

from bpecompress.tokenizers.base._containers cimport NONE
from bpecompress.tokenizers.base._utf8 cimport char_size, starts_character
from bpecompress.tokenizers.base._words cimport Stage

from bpecompress.tokenizers.text._cutting import Cutter
from bpecompress.tokenizers.text._splitting import MarkSpaces


@cython.final
cdef class Trace:
    def __cinit__(self, bytes text not None):
        self.words, self.origins = Words([text]), Buffer()
        self.added, self.owners = Buffer(), []
        cdef const uint8_t* data = text
        cdef size_t at, size = len(text)
        cdef uint32_t* origins = <uint32_t*>self.origins.extend((size + 1) * sizeof(uint32_t))
        cdef uint32_t characters = 0
        for at in range(size):
            characters += starts_character(data[at])
            origins[at] = characters - 1
        origins[size] = NONE

    def follow(self, stage, Words words not None):
        """Return what `stage` makes of `words`, which are the latest."""
        cdef Words out = stage(words)
        if isinstance(stage, Cutter):
            note_added(self, out, stage.places(words))
        elif out.text is not words.text:
            self.origins = origins_of(out, sources_of(stage, words, out), self.origins)
        self.words = out
        return out


cdef int note_added(Trace trace, Words cut, Words places) except -1:
    cdef Word* words = <Word*>cut.words.data
    cdef Added added
    cdef size_t i
    trace.owners += cut.text, trace.origins
    for i in range(cut.count()):
        if words[i].start == NONE and places.at(i).start != NONE:
            added.token, added.source, added.place = words[i].end, trace.current(), places.at(i)
            words[i].end = trace.added.size // sizeof(Added)
            trace.added.append(&added, sizeof(added))
    return 0


cdef Buffer sources_of(stage, Words words, Words out):
    """For each byte of the words in `out`, the position in the text of `words` that it is from."""
    if isinstance(stage, MarkSpaces):
        return sources_of_marked(words, out.text)
    if isinstance(stage, Stage):
        return stage.sources(words)
    # A regular expression runs in Python. Unless it tells the sources, it only splits the words.
    cdef Buffer sources = Buffer()
    cdef Word word
    cdef size_t at
    tell = getattr(stage, "sources", None)
    for word in (<Word*>words.words.data)[:words.count()]:
        if word.start != NONE and tell is None:
            for at in range(word.start, word.end):
                sources.push(at)
        elif word.start != NONE:
            for at in tell(words.text.data[word.start:word.end]):
                sources.push(word.start + at)
    return sources


cdef Buffer sources_of_marked(Words words, Buffer marked):
    """Each space has become a mark, and a word that began with neither may have gained one."""
    cdef Buffer sources = Buffer()
    cdef uint32_t* found = <uint32_t*>sources.extend(marked.size * sizeof(uint32_t))
    cdef const uint8_t* text = words.text.data
    cdef const uint8_t* new = marked.data
    cdef size_t at, size, done = 0, total = marked.size
    cdef Word word
    for word in (<Word*>words.words.data)[:words.count()]:
        if word.start == NONE or done == total:
            continue
        size = char_size(new + done, new + total)
        if text[word.start] != ord(" ") and memcmp(text + word.start, new + done, size):
            done = repeat(found, done, size, word.start)
        for at in range(word.start, word.end):
            if done < total:
                size = char_size(new + done, new + total) if text[at] == ord(" ") else 1
                done = repeat(found, done, size, at)
    sources.size = done * sizeof(uint32_t)
    return sources


cdef inline size_t repeat(uint32_t* sources, size_t done, size_t count, uint32_t source) noexcept:
    cdef size_t i
    for i in range(done, done + count):
        sources[i] = source
    return done + count


cdef Buffer origins_of(Words out, Buffer sources, Buffer old_origins):
    cdef Buffer origins = Buffer()
    cdef size_t nbytes = (out.text.size + 1) * sizeof(uint32_t)
    cdef uint32_t* new = <uint32_t*>memset(origins.extend(nbytes), 0xFF, nbytes)
    cdef const uint32_t* old = <uint32_t*>old_origins.data
    cdef const uint32_t* source = <uint32_t*>sources.data
    cdef const uint32_t* end = source + sources.size // sizeof(uint32_t)
    cdef uint32_t origin = 0
    cdef Word word
    cdef size_t at
    for word in (<Word*>out.words.data)[:out.count()]:
        if word.start != NONE:
            for at in range(word.start, word.end):
                if source < end:  # They run out if a pattern wrote U+FFFD for a broken character.
                    origin = old[source[0]]
                    source += 1
                new[at] = origin
    return origins
