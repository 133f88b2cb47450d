"""What flows through a tokenizer: pieces of UTF-8 text, with finished ids between them."""

cdef class Words:
    """Made from a list of `bytes` and `int`, which `items` gives back."""

    def __cinit__(self, items=()):
        self.text, self.words = Buffer(), Buffer()
        cdef bytes piece
        for item in items:
            if type(item) is bytes:
                piece = item
                self.add(self.text.size, self.text.size + len(piece))
                self.text.append(<const char*>piece, len(piece))
                (<uint8_t*>self.text.extend(1))[0] = BETWEEN_TEXTS
            else:
                self.add(NONE, <uint32_t>item)

    @property
    def extent(self):
        """The number of bytes in the text, and the number of words and ids."""
        return self.text.size, self.count()

    def items(self):
        cdef Word* words = <Word*>self.words.data
        cdef char* text = <char*>self.text.data
        cdef size_t i
        return [
            words[i].end if words[i].start == NONE else text[words[i].start:words[i].end]
            for i in range(self.count())
        ]

    cdef int refuse_size(self) except -1 nogil:
        with gil:
            raise ValueError("a text of 4 GiB or more cannot be tokenized at once; split it")


cdef class Stage:
    """A normalizer or a pre-tokenizer. It is immutable, so threads may share it."""

    def __call__(self, Words words not None):
        cdef Words out = Words()
        cdef const uint8_t* text = words.text.data
        cdef Word word
        cdef size_t i
        if self.rewrites:
            out.text.reserve(words.text.size)
        else:
            out.text = words.text
            # A word seldom averages under three bytes, so this room is enough as a rule.
            out.words.reserve(words.text.size // 3 * sizeof(Word))
        with nogil:
            for i in range(words.count()):
                word = words.at(i)
                if word.start == NONE:
                    out.add(NONE, word.end)
                else:
                    self.take(text, word.start, word.end, out)
        return out

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        """Add to `out` what becomes of one word."""
        return out.add(start, end)
