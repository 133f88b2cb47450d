/* The AVX2 twins of kernels.pyx. */
#ifndef BPE_AVX2_H
#define BPE_AVX2_H

#include <immintrin.h>

#include "masks.h"

#define AVX2 static inline __attribute__((target("avx2,popcnt")))
#define LOAD64(p) _mm_loadl_epi64((const __m128i *)(p))
#define LOAD128(p) _mm_loadu_si128((const __m128i *)(p))
#define LOAD256(p) _mm256_loadu_si256((const __m256i *)(p))
#define STORE64(p, v) _mm_storel_epi64((__m128i *)(p), v)
#define STORE128(p, v) _mm_storeu_si128((__m128i *)(p), v)
#define STORE256(p, v) _mm256_storeu_si256((__m256i *)(p), v)
/* A pack works within each half of a vector. This order of quarters puts its result in sequence. */
#define UNINTERLEAVE _MM_SHUFFLE(3, 1, 2, 0)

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

/* Gathers the top bits of 32 words. */
AVX2 uint32_t word_mask(__m256i low, __m256i high)
{
    const __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), UNINTERLEAVE);
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

AVX2 uint8_t *twin_merge(const uint8_t *codes, const uint8_t *hits, size_t count, uint8_t key,
                         uint8_t *out, uint32_t *swallowed)
{
    uint32_t carry = *swallowed;
    for (size_t i = 0; i < count; i += 32) {
        const __m256i hit = LOAD256(hits + i);
        const __m256i missed = _mm256_cmpeq_epi8(hit, _mm256_setzero_si256());
        /* A match that is not taken is swallowed, so it does no harm to blend its code in too. */
        const __m256i rule = _mm256_xor_si256(hit, _mm256_set1_epi8((char)key));
        const __m256i merged = _mm256_blendv_epi8(rule, LOAD256(codes + i), missed);
        const uint32_t matches = (uint32_t)~_mm256_movemask_epi8(missed);
        out = append_marked(out, merged, survivors(matches, 32, &carry));
    }
    *swallowed = carry;
    return out;
}

AVX2 uint8_t *twin_evict(uint8_t *codes, size_t count, const uint8_t *set, uint8_t escape,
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

AVX2 const uint8_t *twin_widen(const uint8_t *codes, size_t count, uint8_t escape,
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

AVX2 uint16_t *twin_merge_symbols(const uint16_t *symbols, const uint32_t *hits, size_t count,
                                  uint16_t *out, uint32_t *swallowed)
{
    const __m256i low_words = _mm256_set1_epi32(0xFFFF);
    uint32_t carry = *swallowed;
    for (size_t i = 0; i < count; i += 32) {
        __m256i matched[2], merged[2];
        for (int half = 0; half < 2; half++) {
            const __m256i plain = LOAD256(symbols + i + 16 * half);
            const __m256i a = LOAD256(hits + i + 16 * half), b = LOAD256(hits + i + 16 * half + 8);
            const __m256i lefts = _mm256_permute4x64_epi64(
                _mm256_packus_epi32(_mm256_and_si256(a, low_words), _mm256_and_si256(b, low_words)),
                UNINTERLEAVE);
            const __m256i made = _mm256_permute4x64_epi64(
                _mm256_packus_epi32(_mm256_srli_epi32(a, 16), _mm256_srli_epi32(b, 16)),
                UNINTERLEAVE);
            matched[half] = _mm256_andnot_si256(_mm256_cmpeq_epi16(made, _mm256_setzero_si256()),
                                                _mm256_cmpeq_epi16(lefts, plain));
            merged[half] = _mm256_blendv_epi8(plain, made, matched[half]);
        }
        const uint32_t keep = survivors(word_mask(matched[0], matched[1]), 32, &carry);
        __m128i packed[4];
        for (int j = 0; j < 4; j++)
            packed[j] = _mm_shuffle_epi8(j & 1 ? _mm256_extracti128_si256(merged[j >> 1], 1)
                                               : _mm256_castsi256_si128(merged[j >> 1]),
                                         LOAD128(pack_word_shuffles[keep >> 8 * j & 0xFF]));
        for (int j = 0; j < 4; j++) {
            STORE128(out, packed[j]);
            out += _mm_popcnt_u32(keep >> 8 * j & 0xFF);
        }
    }
    *swallowed = carry;
    return out;
}

AVX2 uint32_t *twin_list_pairs(const uint16_t *symbols, size_t count, uint16_t first, uint16_t span,
                               uint32_t *out)
{
    const __m256i start = _mm256_set1_epi16((short)first), most = _mm256_set1_epi16((short)span);
    for (size_t i = 0; i < count; i += 32) {
        __m256i wanted[2], packed[4];
        for (int half = 0; half < 2; half++) {
            const uint16_t *at = symbols + i + 16 * half;
            const __m256i nearest = _mm256_min_epu16(_mm256_sub_epi16(LOAD256(at), start),
                                                     _mm256_sub_epi16(LOAD256(at + 1), start));
            wanted[half] = _mm256_cmpeq_epi16(_mm256_min_epu16(nearest, most), nearest);
        }
        const uint32_t keep = word_mask(wanted[0], wanted[1]);
        for (int j = 0; j < 4; j++) {
            const __m128i order = LOAD128(pack_word_shuffles[keep >> 8 * j & 0xFF]);
            const __m128i lefts = _mm_shuffle_epi8(LOAD128(symbols + i + 8 * j), order);
            const __m128i rights = _mm_shuffle_epi8(LOAD128(symbols + i + 8 * j + 1), order);
            packed[j] = _mm256_set_m128i(_mm_unpackhi_epi16(lefts, rights),
                                         _mm_unpacklo_epi16(lefts, rights));
        }
        for (int j = 0; j < 4; j++) {
            STORE256(out, packed[j]);
            out += _mm_popcnt_u32(keep >> 8 * j & 0xFF);
        }
    }
    return out;
}

/* Loads 16 bytes from `low` and 16 from `high`. */
AVX2 __m256i load_halves(const void *low, const void *high)
{
    return _mm256_set_m128i(LOAD128(high), LOAD128(low));
}

/* Makes four values into a table for a byte shuffle that looks up words. */
AVX2 __m256i word_table(const uint32_t *values)
{
    const __m128i words = _mm_and_si128(LOAD128(values), _mm_set1_epi32(0xFFFF));
    return _mm256_broadcastsi128_si256(_mm_packus_epi32(words, words));
}

/* Each half of a vector takes eight codes. An offset lies in three bytes: the first is shifted down
 * and the other two up, both by multiplying. Reads up to 17 bytes past the last offset. Each class
 * byte is read once, so a caller that changes it meanwhile cannot get an unchecked rank. */
AVX2 int twin_unpack(const uint8_t *class_bytes, size_t count, const uint8_t *data,
                     size_t *position, const uint32_t *counts, const uint32_t *widths,
                     const uint32_t *first_ranks, const uint8_t *sizes, uint16_t *out)
{
    uint32_t masks[4], lasts[4], empties[4];
    for (int i = 0; i < 4; i++) {
        masks[i] = (1u << widths[i]) - 1;
        lasts[i] = counts[i] - 1;
        empties[i] = counts[i] == 0;
    }
    const __m256i width_of = word_table(widths), mask_of = word_table(masks);
    const __m256i first_of = word_table(first_ranks), last_of = word_table(lasts);
    const __m256i is_empty = word_table(empties);
    const __m256i scales =
        _mm256_broadcastsi128_si256(_mm_setr_epi16(256, 128, 64, 32, 16, 8, 4, 2));
    const __m256i to_top =
        _mm256_broadcastsi128_si256(_mm_setr_epi16(1 << 14, 1 << 12, 1 << 10, 256, 64, 16, 4, 1));
    const __m256i two_words = _mm256_set_m128i(_mm_set1_epi16(0x0302), _mm_set1_epi16(0x0100));
    const __m256i fourth_word = _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0706070607060706, -1));
    const __m256i twice = _mm256_set1_epi16(0x0202), next = _mm256_set1_epi16(0x0100);
    __m256i excess = _mm256_setzero_si256();
    size_t at = *position;
    for (const uint16_t *end = out + count; out < end; out += 16, class_bytes += 4) {
        uint32_t four;
        memcpy(&four, class_bytes, 4);
        const size_t middle = at + sizes[four & 0xFF] + sizes[four >> 8 & 0xFF];
        const __m256i packed = _mm256_shuffle_epi8(_mm256_set1_epi32((int)four), two_words);
        const __m256i classes = _mm256_srli_epi16(_mm256_mullo_epi16(packed, to_top), 14);
        const __m256i by_class = _mm256_add_epi16(_mm256_mullo_epi16(classes, twice), next);

        /* A running sum of the widths gives the bit at which each offset starts. */
        const __m256i own = _mm256_shuffle_epi8(width_of, by_class);
        __m256i ends = _mm256_add_epi16(own, _mm256_slli_epi64(own, 16));
        ends = _mm256_add_epi16(ends, _mm256_slli_epi64(ends, 32));
        ends = _mm256_add_epi16(ends, _mm256_shuffle_epi8(ends, fourth_word));
        const __m256i skipped = _mm256_shuffle_epi8(
            _mm256_set1_epi32((int)((at % 8 | middle << 16) & 0x70007)), two_words);
        const __m256i bit = _mm256_add_epi16(_mm256_sub_epi16(ends, own), skipped);

        /* Each word fetches the bytes that hold its offset, and shifts the offset into place. */
        const __m256i byte = _mm256_add_epi16(
            _mm256_mullo_epi16(_mm256_srli_epi16(bit, 3), _mm256_set1_epi16(0x0101)), next);
        const __m256i scale = _mm256_shuffle_epi8(
            scales,
            _mm256_add_epi16(_mm256_mullo_epi16(_mm256_and_si256(bit, _mm256_set1_epi16(7)), twice),
                             next));
        const __m256i low =
            _mm256_shuffle_epi8(load_halves(data + at / 8, data + middle / 8), byte);
        const __m256i high =
            _mm256_shuffle_epi8(load_halves(data + at / 8 + 1, data + middle / 8 + 1), byte);
        const __m256i offsets =
            _mm256_and_si256(_mm256_or_si256(_mm256_mulhi_epu16(_mm256_slli_epi16(low, 8), scale),
                                             _mm256_mullo_epi16(high, scale)),
                             _mm256_shuffle_epi8(mask_of, by_class));

        /* A bit of `excess` is set by an offset past its class's last, or by an empty class. */
        excess = _mm256_or_si256(
            excess, _mm256_subs_epu16(offsets, _mm256_shuffle_epi8(last_of, by_class)));
        excess = _mm256_or_si256(excess, _mm256_shuffle_epi8(is_empty, by_class));
        STORE256(out, _mm256_add_epi16(offsets, _mm256_shuffle_epi8(first_of, by_class)));
        at = middle + sizes[four >> 16 & 0xFF] + sizes[four >> 24];
    }
    *position = at;
    return _mm256_testz_si256(excess, excess);
}

#endif
