/* The NEON twins of kernels.pyx. They use intrinsics alone, and no operator or initializer on a
 * vector, because MSVC has neither. */
#ifndef BPE_NEON_H
#define BPE_NEON_H

#include <arm_neon.h>

#include "masks.h"

#define AS_BYTES vreinterpretq_u8_u16
#define AS_WORDS vreinterpretq_u16_u8

/* Byte i has bit i % 8 set. */
static inline uint8x16_t lane_bits(void)
{
    return vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
}

/* Packs 32 results of a comparison into the 16 bytes that two more pairwise sums make a mask of. */
static inline uint8x16_t paired_bits(uint8x16_t low, uint8x16_t high)
{
    return vpaddq_u8(vandq_u8(low, lane_bits()), vandq_u8(high, lane_bits()));
}

/* Gathers 32 results of a comparison into one bit each. */
static inline uint32_t byte_mask(uint8x16_t low, uint8x16_t high)
{
    const uint8x16_t pairs = paired_bits(low, high), fours = vpaddq_u8(pairs, pairs);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(fours, fours)), 0);
}

/* The same for four vectors of words. */
static inline uint32_t word_mask(const uint16x8_t *results)
{
    return byte_mask(vuzp1q_u8(AS_BYTES(results[0]), AS_BYTES(results[1])),
                     vuzp1q_u8(AS_BYTES(results[2]), AS_BYTES(results[3])));
}

/* Each word of `order` holds the indices of two bytes of `table`. */
static inline uint16x8_t shuffle_words(uint16x8_t table, uint16x8_t order)
{
    return AS_WORDS(vqtbl1q_u8(AS_BYTES(table), AS_BYTES(order)));
}

/* Appends the bytes of `v` that the low 16 bits of `keep` mark. Writes up to 8 bytes past the end
 * that it returns. */
static inline uint8_t *append_marked(uint8_t *out, uint8x16_t v, uint32_t keep)
{
    const size_t low = keep & 0xFF, high = keep >> 8 & 0xFF;
    vst1_u8(out, vqtbl1_u8(v, vld1_u8(pack_shuffles[low])));
    out += marked_counts[low];
    vst1_u8(out, vqtbl1_u8(vextq_u8(v, v, 8), vld1_u8(pack_shuffles[high])));
    return out + marked_counts[high];
}

static inline uint8_t *twin_merge(const uint8_t *codes, const uint8_t *hits, size_t count,
                                  uint8_t key, uint8_t *out, uint32_t *swallowed)
{
    uint32_t carry = *swallowed;
    for (size_t i = 0; i < count; i += 32) {
        uint8x16_t matched[2], merged[2];
        for (int half = 0; half < 2; half++) {
            const uint8x16_t hit = vld1q_u8(hits + i + 16 * half);
            matched[half] = vtstq_u8(hit, hit);
            merged[half] = vbslq_u8(matched[half], veorq_u8(hit, vdupq_n_u8(key)),
                                    vld1q_u8(codes + i + 16 * half));
        }
        const uint32_t keep = survivors(byte_mask(matched[0], matched[1]), 32, &carry);
        out = append_marked(append_marked(out, merged[0], keep), merged[1], keep >> 16);
    }
    *swallowed = carry;
    return out;
}

static inline uint8_t *twin_evict(uint8_t *codes, size_t count, const uint8_t *set, uint8_t escape,
                                  uint8_t *out)
{
    const uint8x16_t low_rows = vld1q_u8(set), high_rows = vld1q_u8(set + 16);
    for (size_t i = 0; i < count; i += 32) {
        uint8x16_t v[2], member[2];
        for (int half = 0; half < 2; half++) {
            v[half] = vld1q_u8(codes + i + 16 * half);
            /* A look-up gives zero where the index is over 15, so one of the two answers. */
            const uint8x16_t index = vandq_u8(v[half], vdupq_n_u8(0x8F));
            const uint8x16_t row =
                vorrq_u8(vqtbl1q_u8(low_rows, index),
                         vqtbl1q_u8(high_rows, veorq_u8(index, vdupq_n_u8(0x80))));
            member[half] = vtstq_u8(row, vqtbl1q_u8(lane_bits(), vshrq_n_u8(v[half], 4)));
            vst1q_u8(codes + i + 16 * half, vbslq_u8(member[half], vdupq_n_u8(escape), v[half]));
        }
        const uint32_t keep = byte_mask(member[0], member[1]);
        out = append_marked(append_marked(out, v[0], keep), v[1], keep >> 16);
    }
    return out;
}

static inline const uint8_t *twin_widen(const uint8_t *codes, size_t count, uint8_t escape,
                                        const uint8_t *escaped, uint16_t *out)
{
    for (size_t i = 0; i < count; i += 16) {
        const uint8x16_t v = vld1q_u8(codes + i), zero = vdupq_n_u8(0);
        const uint8x16_t is_escape = vceqq_u8(v, vdupq_n_u8(escape));
        const uint8x16_t high = vshrq_n_u8(is_escape, 7);
        /* A running count of the escapes says which escaped byte each of them takes. */
        uint8x16_t seen = vaddq_u8(high, vextq_u8(zero, high, 15));
        seen = vaddq_u8(seen, vextq_u8(zero, seen, 14));
        seen = vaddq_u8(seen, vextq_u8(zero, seen, 12));
        seen = vaddq_u8(seen, vextq_u8(zero, seen, 8));
        const uint8x16_t taken = vqtbl1q_u8(vld1q_u8(escaped), vsubq_u8(seen, high));
        const uint8x16_t low = vbslq_u8(is_escape, taken, v);
        vst1q_u16(out + i, AS_WORDS(vzip1q_u8(low, high)));
        vst1q_u16(out + i + 8, AS_WORDS(vzip2q_u8(low, high)));
        escaped += vgetq_lane_u8(seen, 15);
    }
    return escaped;
}

static inline uint16_t *twin_merge_symbols(const uint16_t *symbols, const uint32_t *hits,
                                           size_t count, uint16_t *out, uint32_t *swallowed)
{
    uint32_t carry = *swallowed;
    for (size_t i = 0; i < count; i += 32) {
        uint16x8_t matched[4], merged[4];
        for (int j = 0; j < 4; j++) {
            const uint16x8_t plain = vld1q_u16(symbols + i + 8 * j);
            const uint16x8_t a = vreinterpretq_u16_u32(vld1q_u32(hits + i + 8 * j));
            const uint16x8_t b = vreinterpretq_u16_u32(vld1q_u32(hits + i + 8 * j + 4));
            const uint16x8_t lefts = vuzp1q_u16(a, b), made = vuzp2q_u16(a, b);
            matched[j] = vtstq_u16(vceqq_u16(lefts, plain), made);
            merged[j] = vbslq_u16(matched[j], made, plain);
        }
        uint32_t keep = survivors(word_mask(matched), 32, &carry);
        for (int j = 0; j < 4; j++, keep >>= 8) {
            vst1q_u16(out, shuffle_words(merged[j], vld1q_u16(pack_word_shuffles[keep & 0xFF])));
            out += marked_counts[keep & 0xFF];
        }
    }
    *swallowed = carry;
    return out;
}

static inline uint32_t *twin_list_pairs(const uint16_t *symbols, size_t count, uint16_t first,
                                        uint16_t span, uint32_t *out)
{
    const uint16x8_t start = vdupq_n_u16(first), most = vdupq_n_u16(span);
    for (size_t i = 0; i < count; i += 32) {
        uint16x8_t lefts[4], rights[4], wanted[4];
        for (int j = 0; j < 4; j++) {
            lefts[j] = vld1q_u16(symbols + i + 8 * j);
            rights[j] = vld1q_u16(symbols + i + 8 * j + 1);
            wanted[j] =
                vcleq_u16(vminq_u16(vsubq_u16(lefts[j], start), vsubq_u16(rights[j], start)), most);
        }
        uint32_t keep = word_mask(wanted);
        for (int j = 0; j < 4; j++, keep >>= 8) {
            const uint16x8_t order = vld1q_u16(pack_word_shuffles[keep & 0xFF]);
            const uint16x8_t left = shuffle_words(lefts[j], order);
            const uint16x8_t right = shuffle_words(rights[j], order);
            vst1q_u32(out, vreinterpretq_u32_u16(vzip1q_u16(left, right)));
            vst1q_u32(out + 4, vreinterpretq_u32_u16(vzip2q_u16(left, right)));
            out += marked_counts[keep & 0xFF];
        }
    }
    return out;
}

/* Makes four values into a table for `shuffle_words`. */
static inline uint16x8_t word_table(uint32x4_t values)
{
    return vcombine_u16(vmovn_u32(values), vdup_n_u16(0));
}

/* A vector takes eight codes. An offset lies in three bytes, which are fetched as two overlapping
 * words. Reads up to 17 bytes past the last offset. Each class byte is read once, so a caller that
 * changes it meanwhile cannot get an unchecked rank. */
static inline int twin_unpack(const uint8_t *class_bytes, size_t count, const uint8_t *data,
                              size_t *position, const uint32_t *counts, const uint32_t *widths,
                              const uint32_t *first_ranks, const uint8_t *sizes, uint16_t *out)
{
    static const int16_t class_shifts[8] = {0, -2, -4, -6, -8, -10, -12, -14};
    const int16x8_t to_bottom = vld1q_s16(class_shifts);
    const uint16x8_t width_of = word_table(vld1q_u32(widths));
    const uint16x8_t first_of = word_table(vld1q_u32(first_ranks));
    const uint16x8_t last_of = word_table(vsubq_u32(vld1q_u32(counts), vdupq_n_u32(1)));
    const uint16x8_t is_empty = word_table(vceqzq_u32(vld1q_u32(counts)));
    const uint16x8_t zero = vdupq_n_u16(0), next = vdupq_n_u16(0x0100);
    uint16x8_t excess = zero;
    size_t at = *position;
    for (const uint16_t *end = out + count; out < end; out += 8, class_bytes += 2) {
        uint16_t two;
        memcpy(&two, class_bytes, 2);
        const uint16x8_t classes =
            vandq_u16(vshlq_u16(vdupq_n_u16(two), to_bottom), vdupq_n_u16(3));
        const uint16x8_t by_class = vmlaq_n_u16(next, classes, 0x0202);

        /* A running sum of the widths gives the bit at which each offset starts. */
        const uint16x8_t own = shuffle_words(width_of, by_class);
        uint16x8_t bit = vextq_u16(vdupq_n_u16((uint16_t)(at % 8)), own, 7);
        bit = vaddq_u16(bit, vextq_u16(zero, bit, 7));
        bit = vaddq_u16(bit, vextq_u16(zero, bit, 6));
        bit = vaddq_u16(bit, vextq_u16(zero, bit, 4));

        /* Each word fetches the bytes that hold its offset. A negative shift is to the right. */
        const uint16x8_t byte = vmlaq_n_u16(next, vshrq_n_u16(bit, 3), 0x0101);
        const uint16x8_t low = shuffle_words(AS_WORDS(vld1q_u8(data + at / 8)), byte);
        const uint16x8_t high = shuffle_words(AS_WORDS(vld1q_u8(data + at / 8 + 1)), byte);
        const int16x8_t skipped = vreinterpretq_s16_u16(vandq_u16(bit, vdupq_n_u16(7)));
        const uint16x8_t offsets =
            vbicq_u16(vorrq_u16(vshlq_u16(low, vnegq_s16(skipped)),
                                vshlq_u16(high, vsubq_s16(vdupq_n_s16(8), skipped))),
                      vshlq_u16(vdupq_n_u16(0xFFFF), vreinterpretq_s16_u16(own)));

        /* A bit of `excess` is set by an offset past its class's last, or by an empty class. */
        excess = vorrq_u16(excess, vorrq_u16(vqsubq_u16(offsets, shuffle_words(last_of, by_class)),
                                             shuffle_words(is_empty, by_class)));
        vst1q_u16(out, vaddq_u16(offsets, shuffle_words(first_of, by_class)));
        at += (size_t)sizes[two & 0xFF] + sizes[two >> 8];
    }
    *position = at;
    return vmaxvq_u16(excess) == 0;
}

#endif
