/* The AVX2 twin of parity/field.pyx. */
#ifndef BPE_AVX2_FIELD_H
#define BPE_AVX2_FIELD_H

#include "avx2.h"

/* A product is the sum of those with a byte's two halves, and a shuffle looks up 32 of either. */
AVX2 void twin_add_multiple(uint8_t *out, const uint8_t *row, size_t size,
                            const uint8_t *low_products, const uint8_t *high_products)
{
    const __m256i low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)low_products));
    const __m256i high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)high_products));
    const __m256i half = _mm256_set1_epi8(0x0F);
    for (size_t i = 0; i < size; i += 32) {
        const __m256i bytes = _mm256_loadu_si256((const void *)(row + i));
        const __m256i product = _mm256_xor_si256(
            _mm256_shuffle_epi8(low, _mm256_and_si256(bytes, half)),
            _mm256_shuffle_epi8(high, _mm256_and_si256(_mm256_srli_epi16(bytes, 4), half)));
        const __m256i sum = _mm256_loadu_si256((const void *)(out + i));
        _mm256_storeu_si256((void *)(out + i), _mm256_xor_si256(sum, product));
    }
}

#endif
