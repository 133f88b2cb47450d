/* CPU detection and the AVX2 kernels. kernels.pyx states each kernel's contract beside its portable
 * twin. A kernel here takes whole vectors only; the twin finishes what is left. */
#ifndef BPE_AVX2_H
#define BPE_AVX2_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#define AVX2 static inline __attribute__((target("avx2,popcnt")))
#define LOAD64(p) _mm_loadl_epi64((const __m128i *)(p))
#define LOAD128(p) _mm_loadu_si128((const __m128i *)(p))
#define LOAD256(p) _mm256_loadu_si256((const __m256i *)(p))
#define STORE64(p, v) _mm_storel_epi64((__m128i *)(p), v)
#define STORE128(p, v) _mm_storeu_si128((__m128i *)(p), v)
#define STORE256(p, v) _mm256_storeu_si256((__m256i *)(p), v)

/* Byte shuffles, by an 8-bit mask. `pack` moves the marked bytes to the front; `spread` undoes that
 * and leaves zeros between them. */
static uint8_t pack_shuffles[256][8], spread_shuffles[256][8];

/* Returns whether the kernels below may be called. */
static int avx2_prepare(void)
{
    for (int mask = 0; mask < 256; mask++) {
        uint8_t marked = 0;
        for (uint8_t bit = 0; bit < 8; bit++) {
            spread_shuffles[mask][bit] = mask >> bit & 1 ? marked : 0x80;
            if (mask >> bit & 1)
                pack_shuffles[mask][marked++] = bit;
        }
    }
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
}

/* Appends the bytes of `v` that `keep` marks. Writes up to 8 bytes past the end that it returns. */
AVX2 uint8_t *append_marked(uint8_t *out, __m256i v, uint32_t keep)
{
    const __m128i low = _mm256_castsi256_si128(v), high = _mm256_extracti128_si256(v, 1);
    const __m128i quarters[4] = {low, _mm_srli_si128(low, 8), high, _mm_srli_si128(high, 8)};
    for (int i = 0; i < 4; i++, keep >>= 8) {
        STORE64(out, _mm_shuffle_epi8(quarters[i], LOAD64(pack_shuffles[keep & 0xFF])));
        out += _mm_popcnt_u32(keep & 0xFF);
    }
    return out;
}

AVX2 uint8_t *avx2_merge(const uint8_t *codes, const uint8_t *hits, size_t count, uint8_t key,
                         uint8_t *out, uint32_t *swallowed)
{
    const uint64_t even = 0x55555555;
    uint64_t carry = *swallowed;
    for (size_t i = 0; i < count; i += 32) {
        const __m256i hit = LOAD256(hits + i);
        const __m256i missed = _mm256_cmpeq_epi8(hit, _mm256_setzero_si256());
        const uint64_t matches = (uint32_t)~_mm256_movemask_epi8(missed) & ~carry;
        /* Neighbouring matches overlap, so every second one of a run is taken. Adding a run's
         * lowest bit clears the run, which picks out the runs that start on an even position. */
        const uint64_t starts = matches & ~(matches << 1);
        const uint64_t even_runs = matches & ~(matches + (starts & even));
        const uint64_t taken = matches & (even_runs ^ ~even);
        /* A match that is not taken is swallowed, so it does no harm to blend its code in too. */
        const __m256i rule = _mm256_xor_si256(hit, _mm256_set1_epi8((char)key));
        const __m256i merged = _mm256_blendv_epi8(rule, LOAD256(codes + i), missed);
        out = append_marked(out, merged, (uint32_t)~(taken << 1 | carry));
        carry = taken >> 31;
    }
    *swallowed = (uint32_t)carry;
    return out;
}

AVX2 uint8_t *avx2_evict(uint8_t *codes, size_t count, const uint8_t *set, uint8_t escape,
                         uint8_t *out)
{
    const __m256i low_rows = _mm256_broadcastsi128_si256(LOAD128(set));
    const __m256i high_rows = _mm256_broadcastsi128_si256(LOAD128(set + 16));
    const __m256i bits = _mm256_set1_epi64x((long long)0x8040201008040201);
    for (size_t i = 0; i < count; i += 32) {
        const __m256i v = LOAD256(codes + i);
        /* A shuffle gives zero where the index has its top bit set, so one of the two answers. */
        const __m256i row = _mm256_or_si256(
            _mm256_shuffle_epi8(low_rows, v),
            _mm256_shuffle_epi8(high_rows, _mm256_xor_si256(v, _mm256_set1_epi8(-128))));
        const __m256i bit = _mm256_shuffle_epi8(
            bits, _mm256_and_si256(_mm256_srli_epi16(v, 4), _mm256_set1_epi8(7)));
        const __m256i member = _mm256_cmpeq_epi8(_mm256_and_si256(row, bit), bit);
        STORE256(codes + i, _mm256_blendv_epi8(v, _mm256_set1_epi8((char)escape), member));
        out = append_marked(out, v, (uint32_t)_mm256_movemask_epi8(member));
    }
    return out;
}

AVX2 const uint8_t *avx2_widen(const uint8_t *codes, size_t count, uint8_t escape,
                               const uint8_t *escaped, uint16_t *out)
{
    for (size_t i = 0; i < count; i += 16) {
        const __m128i v = LOAD128(codes + i);
        const __m128i is_escape = _mm_cmpeq_epi8(v, _mm_set1_epi8((char)escape));
        uint32_t mask = (uint32_t)_mm_movemask_epi8(is_escape);
        __m128i halves[2];
        for (int half = 0; half < 2; half++, mask >>= 8) {
            halves[half] = _mm_shuffle_epi8(LOAD64(escaped), LOAD64(spread_shuffles[mask & 0xFF]));
            escaped += _mm_popcnt_u32(mask & 0xFF);
        }
        const __m128i low = _mm_blendv_epi8(v, _mm_unpacklo_epi64(halves[0], halves[1]), is_escape);
        const __m128i high = _mm_abs_epi8(is_escape);
        STORE128(out + i, _mm_unpacklo_epi8(low, high));
        STORE128(out + i + 8, _mm_unpackhi_epi8(low, high));
    }
    return escaped;
}

#else /* No AVX2 on this target: avx2_prepare says so, and the rest is never reached. */
#define avx2_prepare() 0
#define avx2_merge(...) NULL
#define avx2_evict(...) NULL
#define avx2_widen(...) NULL
#endif

#endif
