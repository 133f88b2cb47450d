/* The AVX2 twins of filter_kernels.pyx. */
#ifndef BPE_AVX2_FILTERS_H
#define BPE_AVX2_FILTERS_H

#include "avx2.h"

/* For code that takes the elements' width, which must be a constant by the time it is compiled. */
#define BY_WIDTH AVX2 __attribute__((always_inline))
#define BYTES(value) _mm256_set1_epi8((char)(value))

AVX2 uint64_t opcode_mask(const uint8_t *code)
{
    const __m256i first = LOAD256(code), second = LOAD256(code + 1);
    const __m256i loads = _mm256_and_si256(
        _mm256_or_si256(_mm256_cmpeq_epi8(first, BYTES(0x8B)),
                        _mm256_cmpeq_epi8(first, BYTES(0x8D))),
        _mm256_cmpeq_epi8(_mm256_and_si256(second, BYTES(0xC7)), BYTES(0x05)));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_or_si256(loads, _mm256_cmpeq_epi8(first, BYTES(0xE8))));
}

AVX2 uint16_t *twin_list_opcodes(const uint8_t *code, size_t count, uint16_t *out)
{
    for (size_t at = 0; at < count; at += 64) {
        const uint64_t mask = opcode_mask(code + at) | opcode_mask(code + at + 32) << 32;
        uint16_t *const end = out + _mm_popcnt_u64(mask);
        list_positions(out, at, mask);
        out = end;
    }
    return out;
}

BY_WIDTH __m256i add(__m256i a, __m256i b, size_t width)
{
    return width == 1   ? _mm256_add_epi8(a, b)
           : width == 2 ? _mm256_add_epi16(a, b)
           : width == 4 ? _mm256_add_epi32(a, b)
                        : _mm256_add_epi64(a, b);
}

BY_WIDTH __m256i subtract(__m256i a, __m256i b, size_t width)
{
    return width == 1   ? _mm256_sub_epi8(a, b)
           : width == 2 ? _mm256_sub_epi16(a, b)
           : width == 4 ? _mm256_sub_epi32(a, b)
                        : _mm256_sub_epi64(a, b);
}

BY_WIDTH __m256i unzigzag(__m256i v, size_t width)
{
    const __m256i zero = _mm256_setzero_si256();
    const __m256i odd = _mm256_and_si256(v, subtract(zero, BYTES(0xFF), width));
    /* With the odd bits gone, one shift serves every width. */
    return _mm256_xor_si256(_mm256_srli_epi64(_mm256_xor_si256(v, odd), 1),
                            subtract(zero, odd, width));
}

/* A running sum that adds to each element the one `lag` bytes before it, for a lag of up to 16. */
typedef struct {
    __m256i shifts[4]; /* Move each half up by 1, 2, 4 and 8 lags. */
    __m256i spread;    /* Repeats the last `lag` bytes of a half over the bytes that follow it. */
    __m256i across;    /* The same, for the upper half alone. */
    __m256i advance;   /* Takes such a repeating pattern 32 bytes further. */
    __m256i carry;     /* What all earlier vectors add to each element of the next. */
} RunningSum;

/* Both halves of `before` hold the 16 bytes of sums that precede the first vector. */
AVX2 RunningSum start_sum(size_t lag, __m256i before)
{
    static const uint8_t counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint8_t phases[48];
    RunningSum sum;
    for (size_t i = 0, phase = 0; i < sizeof phases; i++, phase = phase + 1 < lag ? phase + 1 : 0)
        phases[i] = (uint8_t)phase;
    for (int i = 0; i < 4; i++) /* A negative index gives zero. */
        sum.shifts[i] =
            _mm256_sub_epi8(_mm256_broadcastsi128_si256(LOAD128(counting)), BYTES(lag << i));
    sum.spread = _mm256_add_epi8(LOAD256(phases), BYTES(16 - lag));
    sum.across = _mm256_inserti128_si256(BYTES(0x80), _mm256_castsi256_si128(sum.spread), 1);
    sum.advance = _mm256_broadcastsi128_si256(LOAD128(phases + 32));
    sum.carry = _mm256_shuffle_epi8(before, sum.spread);
    return sum;
}

/* The carry is kept apart from the vector's own sums, so only two steps wait for the last vector. */
BY_WIDTH __m256i run_sum(RunningSum *sum, size_t lag, __m256i v, size_t width)
{
    for (int i = 0; width << i < 16; i++)
        if (lag << i < 16)
            v = add(v, _mm256_shuffle_epi8(v, sum->shifts[i]), width);
    v = add(v, _mm256_shuffle_epi8(_mm256_permute4x64_epi64(v, 0x44), sum->across), width);
    const __m256i carry = sum->carry;
    sum->carry = add(_mm256_shuffle_epi8(carry, sum->advance),
                     _mm256_shuffle_epi8(_mm256_permute4x64_epi64(v, 0xEE), sum->spread), width);
    return add(v, carry, width);
}

/* The 16 bytes before `end` in both halves, as little-endian numbers. */
AVX2 __m256i numbers_before(const uint8_t *end, __m256i order)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(LOAD128(end - 16)), order);
}

BY_WIDTH void add_differences_of(uint8_t *data, size_t size, size_t width, int high_first,
                                 size_t near, size_t far)
{
    const __m256i order = _mm256_xor_si256(
        _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0F0E0D0C0B0A0908, 0x0706050403020100)),
        BYTES(high_first ? width - 1 : 0));
    const __m256i before = numbers_before(data, order);
    RunningSum first =
        start_sum(near, subtract(before, numbers_before(data - far, order), width));
    RunningSum second = start_sum(far, before);
    for (uint8_t *const end = data + size; data < end; data += 32) {
        __m256i v = unzigzag(LOAD256(data), width);
        if (near)
            v = run_sum(&first, near, v, width);
        v = far <= 16 ? run_sum(&second, far, v, width)
                      : add(v, _mm256_shuffle_epi8(LOAD256(data - far), order), width);
        STORE256(data, _mm256_shuffle_epi8(v, order));
    }
}

#endif
