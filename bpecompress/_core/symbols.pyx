"""What every decoder does: measure the rules, spell each out once, then copy a symbol per code."""

ctypedef fused Code:
    uint8_t
    uint16_t

cdef enum:
    # Codes whose slots are all loaded before any is stored. A store's address depends on every
    # size before it, and a load that follows such a store may be made to wait for it.
    GROUP = 8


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


cdef inline void copy_wide(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    """Copy at least `size` bytes and up to 31 more. `text` may end right before `out`."""
    cdef uint8_t low[16]
    cdef uint8_t high[16]
    cdef size_t done = 0
    while True:
        memcpy(low, text + done, 16)
        memcpy(high, text + done + 16, 16)
        memcpy(out + done, low, 16)
        memcpy(out + done + 16, high, 16)
        done += 32
        if done >= size:
            return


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


cdef inline uint8_t* copy_checked(
    const Slot* slot, const uint8_t* pool, uint8_t* out, uint8_t* out_end
) noexcept nogil:
    """Append any one symbol, however near the end. Returns NULL if it does not fit."""
    cdef size_t room = out_end - out
    cdef uint32_t start, size = slot.size
    cdef const uint8_t* text = &slot.text[0]
    if size == IN_POOL:
        memcpy(&start, slot.text, 4)
        memcpy(&size, slot.text + 4, 4)
        text = pool + start
        if room >= size + POOL_SLACK:
            copy_wide(out, text, size)
            return out + size
    elif room >= sizeof(Slot):
        memcpy(out, slot, sizeof(Slot))
        return out + size
    if size > room:
        return NULL
    memcpy(out, text, size)
    return out + size


cdef inline uint8_t* expand(
    const Code* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end,
) noexcept nogil:
    """Append each code's symbol. Returns the new end, or NULL if that would pass `out_end`.

    A group of short symbols advances by less than a slot each and stores one slot at the last, so
    it needs no further check if there is room for GROUP slots.
    """
    cdef const Code* codes_end = codes + count
    cdef Slot group[GROUP]
    cdef size_t sizes[GROUP]
    cdef size_t i, any_size, step
    while codes < codes_end:
        while codes_end - codes >= GROUP and <size_t>(out_end - out) >= sizeof(group):
            any_size = 0
            for i in range(<size_t>GROUP):
                memcpy(&group[i], &slots[codes[i]], sizeof(Slot))
                sizes[i] = slots[codes[i]].size
                any_size |= sizes[i]
            if any_size & IN_POOL:
                break
            for i in range(<size_t>GROUP):
                memcpy(out, &group[i], sizeof(Slot))
                out += sizes[i]
            codes += GROUP
        step = min(<size_t>(codes_end - codes), <size_t>GROUP)
        for i in range(step):
            out = copy_checked(&slots[codes[i]], pool, out, out_end)
            if out == NULL:
                return NULL
        codes += step
    return out


cdef uint8_t* expand_bytes(
    const uint8_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end,
) noexcept nogil:
    return expand(codes, count, slots, pool, out, out_end)


cdef uint8_t* expand_words(
    const uint16_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end,
) noexcept nogil:
    return expand(codes, count, slots, pool, out, out_end)
