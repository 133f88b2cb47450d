/* Compares 32 bytes at once, with instructions that every CPU of the target has. So this is chosen
 * when it is compiled, and can be inlined anywhere. */
#ifndef BPE_COMPARE_H
#define BPE_COMPARE_H

#include <stdint.h>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>

static inline uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    uint32_t mask = 0;
    for (int at = 0; at < 32; at += 16)
        mask |= (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(
                    _mm_loadu_si128((const __m128i *)(a + at)),
                    _mm_loadu_si128((const __m128i *)(b + at))))
                << at;
    return mask;
}

#elif (defined(__aarch64__) && !defined(__ARM_BIG_ENDIAN)) || defined(_M_ARM64)
#include <arm_neon.h>

static inline uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t sums = vpaddq_u8(vandq_u8(vceqq_u8(vld1q_u8(a), vld1q_u8(b)), bits),
                                vandq_u8(vceqq_u8(vld1q_u8(a + 16), vld1q_u8(b + 16)), bits));
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

#else
static inline uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    uint32_t mask = 0;
    for (int at = 0; at < 32; at++)
        mask |= (uint32_t)(a[at] == b[at]) << at;
    return mask;
}
#endif

#endif
