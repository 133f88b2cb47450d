/* Sums over bytes that compilers make slow vectors of, or none. Like compare.h, this uses only what
 * every CPU of the target has. The last form of each function states what it does. */
#ifndef BPE_SUMS_H
#define BPE_SUMS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>

static inline void add_eight_bytes(uint32_t *out, uint32_t base, uint64_t bytes)
{
    const __m128i zero = _mm_setzero_si128(), bases = _mm_set1_epi32((int)base);
    const __m128i words = _mm_unpacklo_epi8(_mm_cvtsi64_si128((long long)bytes), zero);
    _mm_storeu_si128((__m128i *)out, _mm_add_epi32(bases, _mm_unpacklo_epi16(words, zero)));
    _mm_storeu_si128((__m128i *)out + 1, _mm_add_epi32(bases, _mm_unpackhi_epi16(words, zero)));
}

static inline uint32_t sum_nearness(const uint8_t *a, const uint8_t *b, size_t size)
{
    __m128i sums = _mm_setzero_si128();
    for (size_t i = 0; i < size; i += 64)
        for (size_t at = i; at < i + 64; at += 16) {
            const __m128i steps = _mm_sub_epi8(_mm_loadu_si128((const __m128i *)(a + at)),
                                               _mm_loadu_si128((const __m128i *)(b + at)));
            sums = _mm_add_epi32(
                sums, _mm_sad_epu8(_mm_and_si128(steps, _mm_set1_epi8(127)), _mm_set1_epi8(64)));
        }
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_srli_si128(sums, 8)));
}

#elif (defined(__aarch64__) && !defined(__ARM_BIG_ENDIAN)) || defined(_M_ARM64)
#include <arm_neon.h>

static inline void add_eight_bytes(uint32_t *out, uint32_t base, uint64_t bytes)
{
    const uint16x8_t words = vmovl_u8(vcreate_u8(bytes));
    vst1q_u32(out, vaddw_u16(vdupq_n_u32(base), vget_low_u16(words)));
    vst1q_u32(out + 4, vaddw_high_u16(vdupq_n_u32(base), words));
}

static inline uint32_t sum_nearness(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint16x8_t sums = vdupq_n_u16(0);
    for (size_t at = 0; at < size; at += 16) {
        const uint8x16_t steps = vsubq_u8(vld1q_u8(a + at), vld1q_u8(b + at));
        sums = vpadalq_u8(sums, vabdq_u8(vandq_u8(steps, vdupq_n_u8(127)), vdupq_n_u8(64)));
    }
    return vaddlvq_u16(sums);
}

#else
static inline void add_eight_bytes(uint32_t *out, uint32_t base, uint64_t bytes)
{
    for (int i = 0; i < 8; i++)
        out[i] = base + (uint8_t)(bytes >> 8 * i);
}

/* On a circle of 128 values, equal bytes count 64, and opposite ones 0. `size` is a multiple of
 * 64, and below 8,192. */
static inline uint32_t sum_nearness(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint32_t sum = 0;
    for (size_t at = 0; at < size; at++) {
        const int step = (a[at] - b[at]) & 127;
        sum += (uint32_t)(step < 64 ? 64 - step : step - 64);
    }
    return sum;
}
#endif

#endif
