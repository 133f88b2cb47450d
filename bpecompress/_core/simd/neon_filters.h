/* The NEON twins of filter_kernels.pyx. */
#ifndef BPE_NEON_FILTERS_H
#define BPE_NEON_FILTERS_H

#include "neon.h"

static inline uint8x16_t find_opcodes(const uint8_t *code)
{
    const uint8x16_t first = vld1q_u8(code), second = vld1q_u8(code + 1);
    const uint8x16_t loads =
        vandq_u8(vorrq_u8(vceqq_u8(first, vdupq_n_u8(0x8B)), vceqq_u8(first, vdupq_n_u8(0x8D))),
                 vceqq_u8(vandq_u8(second, vdupq_n_u8(0xC7)), vdupq_n_u8(0x05)));
    return vorrq_u8(loads, vceqq_u8(first, vdupq_n_u8(0xE8)));
}

static inline uint16_t *twin_list_opcodes(const uint8_t *code, size_t count, uint16_t *out)
{
    for (size_t at = 0; at < count; at += 64) {
        const uint8x16_t fours =
            vpaddq_u8(paired_bits(find_opcodes(code + at), find_opcodes(code + at + 16)),
                      paired_bits(find_opcodes(code + at + 32), find_opcodes(code + at + 48)));
        const uint8x8_t mask = vget_low_u8(vpaddq_u8(fours, fours));
        list_positions(out, at, vget_lane_u64(vreinterpret_u64_u8(mask), 0));
        out += vaddv_u8(vcnt_u8(mask));
    }
    return out;
}

/* Applies an intrinsic to two vectors of bytes, taken as elements of another type. */
#define AS(type, operation, a, b)                                                                  \
    vreinterpretq_u8_##type(operation##_##type(vreinterpretq_##type##_u8(a),                       \
                                               vreinterpretq_##type##_u8(b)))
/* The same for elements of `width` bytes. Functions that take a width are always inlined, so that
 * it is a constant by the time they are compiled. */
#define BY_WIDTH(operation, a, b, width)                                                           \
    ((width) == 1   ? operation##_u8(a, b)                                                         \
     : (width) == 2 ? AS(u16, operation, a, b)                                                     \
     : (width) == 4 ? AS(u32, operation, a, b)                                                     \
                    : AS(u64, operation, a, b))

ALWAYS_INLINE uint8x16_t add(uint8x16_t a, uint8x16_t b, size_t width)
{
    return BY_WIDTH(vaddq, a, b, width);
}

ALWAYS_INLINE uint8x16_t subtract(uint8x16_t a, uint8x16_t b, size_t width)
{
    return BY_WIDTH(vsubq, a, b, width);
}

ALWAYS_INLINE uint8x16_t unzigzag(uint8x16_t v, size_t width)
{
    const uint8x16_t zero = vdupq_n_u8(0), ones = subtract(zero, vdupq_n_u8(0xFF), width);
    return veorq_u8(BY_WIDTH(vtstq, v, ones, width),
                    /* With the odd bits gone, one shift serves every width. */
                    vreinterpretq_u8_u64(vshrq_n_u64(vreinterpretq_u64_u8(vbicq_u8(v, ones)), 1)));
}

static inline uint8x16_t counting(void)
{
    return vcombine_u8(vcreate_u8(0x0706050403020100), vcreate_u8(0x0F0E0D0C0B0A0908));
}

/* A running sum that adds to each element the one `lag` bytes before it, for a lag of up to 16. */
typedef struct {
    uint8x16_t shifts[4]; /* Move a vector up by 1, 2, 4 and 8 lags. */
    uint8x16_t spread;    /* Repeats the last `lag` bytes of a vector over the whole of it. */
    uint8x16_t before;    /* The 16 bytes of sums that precede the next vector. */
} RunningSum;

static inline RunningSum start_sum(size_t lag, uint8x16_t before)
{
    uint8_t spread[16];
    RunningSum sum;
    for (size_t i = 0, phase = 0; i < sizeof spread; i++, phase = phase + 1 < lag ? phase + 1 : 0)
        spread[i] = (uint8_t)(16 - lag + phase);
    for (int i = 0; i < 4; i++) /* A negative index gives zero. */
        sum.shifts[i] = vsubq_u8(counting(), vdupq_n_u8((uint8_t)(lag << i)));
    sum.spread = vld1q_u8(spread);
    sum.before = before;
    return sum;
}

ALWAYS_INLINE uint8x16_t run_sum(RunningSum *sum, size_t lag, uint8x16_t v, size_t width)
{
    for (int i = 0; width << i < 16; i++)
        if (lag << i < 16)
            v = add(v, vqtbl1q_u8(v, sum->shifts[i]), width);
    return sum->before = add(v, vqtbl1q_u8(sum->before, sum->spread), width);
}

ALWAYS_INLINE void add_differences_of(uint8_t *data, size_t size, size_t width, int high_first,
                                      size_t near, size_t far)
{
    /* This shuffle turns the stored numbers into little-endian ones, and back. */
    const uint8x16_t order =
        veorq_u8(counting(), vdupq_n_u8((uint8_t)(high_first ? width - 1 : 0)));
    const uint8x16_t before = vqtbl1q_u8(vld1q_u8(data - 16), order);
    RunningSum first =
        start_sum(near, subtract(before, vqtbl1q_u8(vld1q_u8(data - far - 16), order), width));
    RunningSum second = start_sum(far, before);
    for (uint8_t *const end = data + size; data < end; data += 16) {
        uint8x16_t v = unzigzag(vld1q_u8(data), width);
        if (near)
            v = run_sum(&first, near, v, width);
        v = far <= 16 ? run_sum(&second, far, v, width)
                      : add(v, vqtbl1q_u8(vld1q_u8(data - far), order), width);
        vst1q_u8(data, vqtbl1q_u8(v, order));
    }
}

#endif
