"""The small prefix codes in which a table of wide rules is written.

A token gives a tag and a number's bucket, which is its bit length. The number's lower bits follow.
"""

from libc.string cimport memset

from bpecompress._core.base.cursor cimport fail, read_bytes, read_u8


cdef enum:
    INVALID = 1 << 30


cdef size_t huffman_lengths(const uint32_t* counts, size_t shrink, uint8_t* lengths) noexcept nogil:
    """Huffman's method on counts divided by 2**shrink. Returns the greatest length."""
    cdef uint32_t weights[MAX_TOKENS]  # Of each tree, kept at one of its tokens; 0 at the others.
    cdef uint8_t trees[MAX_TOKENS]
    cdef size_t i, longest = 1
    cdef int lightest, second
    for i in range(<size_t>MAX_TOKENS):
        weights[i], trees[i], lengths[i] = ((counts[i] - 1) >> shrink) + 1 if counts[i] else 0, i, 0
    while True:
        lightest = second = -1
        for i in range(<size_t>MAX_TOKENS):
            if weights[i] and (lightest < 0 or weights[i] < weights[lightest]):
                lightest, second = i, lightest
            elif weights[i] and (second < 0 or weights[i] < weights[second]):
                second = i
        if second < 0:
            break
        weights[lightest], weights[second] = weights[lightest] + weights[second], 0
        for i in range(<size_t>MAX_TOKENS):
            if trees[i] == lightest or trees[i] == second:
                trees[i] = lightest
                lengths[i] += 1
                longest = max(longest, lengths[i])
    if lightest >= 0 and lengths[lightest] == 0:
        lengths[lightest] = 1
    return longest


cdef bint assign_patterns(const uint8_t* lengths, uint16_t* patterns) noexcept nogil:
    """Canonical patterns, first bit lowest. Returns whether the lengths leave room for them."""
    cdef size_t length, token, bit, word = 0
    for length in range(1, <size_t>MAX_LENGTH + 1):
        word *= 2
        for token in range(<size_t>MAX_TOKENS):
            if lengths[token] == length:
                patterns[token] = 0
                for bit in range(length):
                    patterns[token] = patterns[token] << 1 | word >> bit & 1
                word += 1
    return word <= 1 << MAX_LENGTH


cdef uint8_t* write_code(uint8_t* out, Encoding* code) noexcept nogil:
    """Make the code for `code.counts`, and write its lengths."""
    cdef size_t i, shrink = 0, count = MAX_TOKENS
    while huffman_lengths(code.counts, shrink, code.lengths) > MAX_LENGTH:
        shrink += 1
    assign_patterns(code.lengths, code.patterns)
    while count and code.lengths[count - 1] == code.lengths[count - 2] == 0:
        count -= 2
    out[0] = count // 2
    for i in range(count // 2):
        out[1 + i] = code.lengths[2 * i] | code.lengths[2 * i + 1] << 4
    return out + 1 + count // 2


cdef bint read_code(Reader* reader, size_t tags, Decoding* code) noexcept nogil:
    cdef uint8_t lengths[MAX_TOKENS]
    cdef uint16_t patterns[MAX_TOKENS]
    cdef Token token
    cdef size_t i, bucket, extra, bits, size = read_u8(reader)
    cdef const uint8_t* field = read_bytes(reader, size)
    if reader.fault or 2 * size > BUCKETS * tags:
        return fail(reader, "a prefix code has too many tokens")
    memset(lengths, 0, sizeof(lengths))
    for i in range(2 * size):
        lengths[i] = field[i // 2] >> 4 * (i % 2) & 15
        if lengths[i] > MAX_LENGTH:
            return fail(reader, "a prefix code is longer than 10 bits")
    if not assign_patterns(lengths, patterns):
        return fail(reader, "a prefix code has more tokens than patterns")
    for bits in range(<size_t>1 << MAX_LENGTH):
        code.tokens[bits] = Token(0, 0, 0, 0, INVALID)
    for i in range(2 * size):
        if lengths[i]:
            bucket, bits = i // tags, patterns[i]
            extra = bucket - (bucket > 0)
            token = Token(
                lengths[i] + extra, lengths[i], i % tags, (1 << extra) - 1, 1 << bucket >> 1
            )
            while bits < 1 << MAX_LENGTH:
                code.tokens[bits] = token
                bits += 1 << lengths[i]
    return True
