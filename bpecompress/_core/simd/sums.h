/* Widens eight bytes, in the vectors that every CPU of the target has. Compilers do not find this. */
#ifndef BPE_SUMS_H
#define BPE_SUMS_H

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

#elif (defined(__aarch64__) && !defined(__ARM_BIG_ENDIAN)) || defined(_M_ARM64)
#include <arm_neon.h>

static inline void add_eight_bytes(uint32_t *out, uint32_t base, uint64_t bytes)
{
    const uint16x8_t words = vmovl_u8(vcreate_u8(bytes));
    vst1q_u32(out, vaddw_u16(vdupq_n_u32(base), vget_low_u16(words)));
    vst1q_u32(out + 4, vaddw_high_u16(vdupq_n_u32(base), words));
}

#else
static inline void add_eight_bytes(uint32_t *out, uint32_t base, uint64_t bytes)
{
    for (int i = 0; i < 8; i++)
        out[i] = base + (uint8_t)(bytes >> 8 * i);
}
#endif

#endif
