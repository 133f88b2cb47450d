"""Measures rules, and spells each out once."""


cdef void measure_literals(Spellings* spellings) noexcept nogil:
    cdef uint32_t value
    for value in range(<size_t>LITERALS):
        spellings.starts[value] = value
        spellings.depths[value] = 0
    spellings.starts[LITERALS] = LITERALS


cdef const char* measure_rules(
    Spellings* spellings, const Rule* rules, size_t count, size_t max_size, size_t budget
) noexcept nogil:
    """Fill in `starts` and `depths`. Returns the limit that the rules break, or NULL.

    Each rule must name earlier symbols only. `budget` bounds the sum of their sizes.
    """
    cdef uint32_t* starts = spellings.starts
    cdef uint8_t* depths = spellings.depths
    cdef size_t i, left, right, size, depth, end = LITERALS
    for i in range(count):
        left, right = rules[i].left, rules[i].right
        size = starts[left + 1] - starts[left] + starts[right + 1] - starts[right]
        depth = 1 + max(depths[left], depths[right])
        end += size
        if size > max_size:
            return "a rule makes a symbol that is too long"
        if depth > MAX_DEPTH:
            return "rules are nested more than 255 deep"
        if end > LITERALS + budget:
            return "the rules spell out too much for the data that they serve"
        starts[LITERALS + i + 1] = end
        depths[LITERALS + i] = depth
    return NULL


cdef void spell_literals(Spellings* spellings) noexcept nogil:
    cdef size_t value
    for value in range(<size_t>LITERALS):
        spellings.pool[value] = value


cdef void spell_rules(Spellings* spellings, const Rule* rules, size_t count) noexcept nogil:
    """Fill the pool for measured rules. A rule's halves are spelled already: no recursion."""
    cdef const uint32_t* starts = spellings.starts
    cdef uint8_t* pool = spellings.pool
    cdef size_t i, left, right, left_size, right_size, start
    for i in range(count):
        left, right = starts[rules[i].left], starts[rules[i].right]
        left_size = starts[rules[i].left + 1] - left
        right_size = starts[rules[i].right + 1] - right
        start = starts[LITERALS + i]
        copy_wide(pool + start, pool + left, left_size)
        copy_wide(pool + start + left_size, pool + right, right_size)
