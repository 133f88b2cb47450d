# Guesses what absolute targets save in machine code. In an object file they save nothing, since its
# operands are all 0 until it is linked.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.cursor cimport load32
from bpecompress._core.filters.filter cimport ARM_CODE
from bpecompress._core.filters.machine_code cimport (
    X86_LONGEST, is_arm_call, is_within_reach, x86_operand_at
)
from bpecompress._core.planning.sampling cimport hash_of, slice_start
from bpecompress._core.simd.filter_kernels cimport OPCODE_RUN, OPCODE_SLACK, list_opcodes


cdef enum:
    TARGET_HASH_BITS = 11
    CODE_SHARE = 8  # One byte in this many is sampled, up to MOST_CODE_SLICES slices.
    MOST_CODE_SLICES = 16
    # Bytes saved for each target that the sample has seen before. The whole block has seen more.
    TARGET_SAVING = 3


cdef struct Operands:
    uint32_t latest[1 << TARGET_HASH_BITS]
    size_t known_count


cdef inline void note_operand(Operands* operands, uint32_t operand) noexcept nogil:
    cdef uint32_t* slot = operands.latest + hash_of(operand, TARGET_HASH_BITS)
    operands.known_count += slot[0] == operand
    slot[0] = operand


cdef inline size_t guess_code_saving(uint8_t kind, const uint8_t* code, size_t size) noexcept nogil:
    """In bytes, from how many more operands recur once they are absolute. `code` starts on an
    instruction, and is longer than one."""
    cdef Operands relative, absolute
    cdef uint16_t opcodes[OPCODE_RUN + OPCODE_SLACK]
    cdef size_t i, j, start, at, whole = size - X86_LONGEST
    cdef size_t slice_size = min(whole, <size_t>OPCODE_RUN)
    cdef size_t slice_count = min(whole // (CODE_SHARE * OPCODE_RUN) + 1, <size_t>MOST_CODE_SLICES)
    cdef uint32_t word
    memset(&relative, 0, sizeof(relative))
    memset(&absolute, 0, sizeof(absolute))
    for i in range(slice_count):
        start = slice_start(i, slice_count, slice_size, whole)
        if kind == ARM_CODE:
            for j in range(start // 4, (start + slice_size) // 4):
                word = load32(code + 4 * j)
                if is_arm_call(word):
                    note_operand(&relative, word)
                    note_operand(&absolute, (word + j) << 6)  # The shift drops the opcode.
        else:
            for j in range(list_opcodes(code + start, slice_size, opcodes)):
                at = x86_operand_at(code, start + opcodes[j])
                word = load32(code + at)
                if is_within_reach(word):
                    note_operand(&relative, word)
                    note_operand(&absolute, word + at)
    cdef uint64_t gained = absolute.known_count - min(absolute.known_count, relative.known_count)
    return gained * TARGET_SAVING * size // (slice_count * slice_size)
