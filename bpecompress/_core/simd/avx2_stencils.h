/* Prints a number by one shuffle of its 16 digits. transforms/columns/patterns.pxd says what a
 * stencil is, and `print_number` is the portable twin. None may be called without AVX2. */
#ifndef BPE_AVX2_STENCILS_H
#define BPE_AVX2_STENCILS_H

#include <stdint.h>

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#define FOR_STENCILS __attribute__((target("avx2"), unused)) static inline

FOR_STENCILS __m256i in_both_halves(const uint8_t *digits)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)digits));
}

/* A bit for each digit that is not 0: in the low half from the first on, and in the high half from
 * the last back. Counting low zero bits is much quicker than counting high ones on some CPUs. */
FOR_STENCILS uint32_t nonzero_digits(const uint8_t *digits)
{
    const __m256i both_ways = _mm256_setr_epi8(
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
        15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    __m256i ordered = _mm256_shuffle_epi8(in_both_halves(digits), both_ways);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(ordered, _mm256_set1_epi8('0')));
}

/* Writes 32 bytes, from the marks of `lead` as far as it has any, and then those of `rest`. The
 * shuffle gives 0 for text, and flipping the top bit makes a digit's index negative, so the larger
 * of the two is always the byte that is wanted. */
FOR_STENCILS void fill_stencil(uint8_t *out, const uint8_t *lead, const uint8_t *rest,
                               const uint8_t *digits)
{
    __m256i first = _mm256_setr_m128i(_mm_loadu_si128((const __m128i *)lead), _mm_setzero_si128());
    __m256i marks = _mm256_blendv_epi8(_mm256_loadu_si256((const __m256i *)rest), first, first);
    __m256i placed = _mm256_shuffle_epi8(in_both_halves(digits), marks);
    __m256i text = _mm256_xor_si256(marks, _mm256_set1_epi8(-128));
    _mm256_storeu_si256((__m256i *)out, _mm256_max_epi8(placed, text));
}

#else /* No pattern gets a stencil on this target, so these are never reached. */
#define nonzero_digits(digits) 0
#define fill_stencil(out, lead, rest, digits) ((void)(rest))
#endif

#endif
