# A program names a function by its distance, which differs in every call. As an absolute position,
# it is the same bytes each time. Only operands change, so undoing finds the same instructions.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.cursor cimport load32, store32
from bpecompress._core.base.hints cimport select
from bpecompress._core.simd.filter_kernels cimport OPCODE_RUN, OPCODE_SLACK, X86_CALL, list_opcodes


cdef enum:
    APPLY = 1
    UNDO = -1

    X86_OPERAND_SIZE = 4
    X86_LONGEST = 2 + X86_OPERAND_SIZE
    # An operand beyond this distance is more likely some other bytes, and is left alone.
    X86_REACH = 1 << 24


cdef inline bint is_within_reach(uint32_t operand) noexcept nogil:
    return <uint32_t>(operand + X86_REACH) < 2 * X86_REACH


cdef inline size_t x86_operand_at(const uint8_t* code, size_t opcode_at) noexcept nogil:
    return opcode_at + 1 + (code[opcode_at] != X86_CALL)


cdef inline void move_x86_targets(
    uint8_t* block, size_t start, size_t end, int direction
) noexcept nogil:
    cdef uint16_t opcodes[OPCODE_RUN + OPCODE_SLACK]
    cdef size_t i, run, at, after = start
    cdef uint32_t operand, moved
    while start + X86_LONGEST <= end:
        run = min(end - start - X86_LONGEST + 1, <size_t>OPCODE_RUN)
        for i in range(list_opcodes(block + start, run, opcodes)):
            at = start + opcodes[i]
            if at < after:  # It is part of the previous operand.
                continue
            at = x86_operand_at(block, at)
            after = at + X86_OPERAND_SIZE
            operand = load32(block + at)
            moved = ((operand + direction * after + X86_REACH) & (2 * X86_REACH - 1)) - X86_REACH
            store32(block + at, select(is_within_reach(operand), moved, operand))
        start += run


cdef inline bint is_arm_call(uint32_t word) noexcept nogil:
    """The instruction BL, which counts in words."""
    return word & 0xFC000000U == 0x94000000U


cdef inline bint is_arm_page(uint32_t word) noexcept nogil:
    """The instruction ADRP, which counts in pages of 4 KiB."""
    return word & 0x9F000000U == 0x90000000U


cdef inline void move_arm_targets(
    uint8_t* block, size_t start, size_t end, int direction
) noexcept nogil:
    """The inner loop has no branch and stays within one page, so compilers make vectors of it."""
    cdef uint32_t word, page, call, pages, index
    cdef size_t i, count
    while start + 4 <= end:
        count = min(end - start, 4096 - start % 4096) // 4
        pages, index = direction * (start // 4096), direction * (start // 4)
        for i in range(count):
            word = load32(block + start + 4 * i)
            call = (word ^ (word + index)) & 0x03FFFFFFU
            page = (word >> 29 & 3U | word >> 3 & ~3U) + pages
            page = (word ^ (page << 29 | page << 3 & 0x00FFFFE0U)) & 0x60FFFFE0U
            word ^= call & -<uint32_t>is_arm_call(word) | page & -<uint32_t>is_arm_page(word)
            store32(block + start + 4 * i, word)
            index += direction
        start += 4 * count
