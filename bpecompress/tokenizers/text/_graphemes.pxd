# Extended grapheme clusters, by the rules of Unicode Standard Annex 29.

from libc.stdint cimport uint8_t

from bpecompress.tokenizers.base._utf8 cimport char_size, code_point


# Each byte of `unicode.breaks()` is one of the sixteen classes, plus at most one of the flags.
cdef enum:
    OTHER
    CR
    LF
    CONTROL
    EXTEND
    ZWJ
    REGIONAL
    PREPEND
    SPACING_MARK
    L
    V
    T
    LV
    LVT
    PICTOGRAPHIC
    CONSONANT
    CLASS_MASK = 15
    CONJUNCT_EXTEND = 16
    CONJUNCT_LINKER = 32


cdef inline bint always_joins(uint8_t before, uint8_t after) noexcept nogil:
    if before in (CR, LF, CONTROL) or after in (CR, LF, CONTROL):
        return before == CR and after == LF
    return (
        after in (EXTEND, ZWJ, SPACING_MARK) or before == PREPEND
        or (before == L and after in (L, V, LV, LVT))
        or (before in (LV, V) and after in (V, T))
        or (before in (LVT, T) and after == T)
    )


cdef inline const uint8_t* end_of_grapheme(
    const uint8_t* breaks, const uint8_t* text, const uint8_t* end
) noexcept nogil:
    cdef bint in_emoji = False  # The text so far ends in a pictograph and its extenders.
    cdef bint emoji_joined = False  # It ends in those and then a joiner.
    cdef bint in_conjunct = False  # It ends in a consonant and its extenders.
    cdef bint linked = False  # One of those extenders is a linker.
    cdef bint half_flag = False  # It ends in a regional indicator that has no partner yet.
    cdef const uint8_t* at = text
    cdef uint8_t flags, after, before = OTHER
    cdef size_t size
    while at < end:
        size = char_size(at, end)
        flags = breaks[code_point(at, size)]
        after = flags & CLASS_MASK
        if at > text and not (
            always_joins(before, after) or (emoji_joined and after == PICTOGRAPHIC)
            or (linked and after == CONSONANT) or (half_flag and after == REGIONAL)
        ):
            break
        emoji_joined = in_emoji and after == ZWJ
        in_emoji = after == PICTOGRAPHIC or (in_emoji and after == EXTEND)
        in_conjunct = in_conjunct and flags >= CONJUNCT_EXTEND
        linked = in_conjunct and (linked or flags >= CONJUNCT_LINKER)
        in_conjunct = in_conjunct or after == CONSONANT
        half_flag = after == REGIONAL and not half_flag
        before = after
        at += size
    return at
