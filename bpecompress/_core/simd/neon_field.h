/* The NEON twin of parity/field.pyx. */
#ifndef BPE_NEON_FIELD_H
#define BPE_NEON_FIELD_H

#include "neon.h"

/* A product is the sum of those with a byte's two halves, and a shuffle looks up 16 of either. */
static inline void twin_add_multiple(uint8_t *out, const uint8_t *row, size_t size,
                                     const uint8_t *low_products, const uint8_t *high_products)
{
    const uint8x16_t low = vld1q_u8(low_products), high = vld1q_u8(high_products);
    for (size_t i = 0; i < size; i += 16) {
        const uint8x16_t bytes = vld1q_u8(row + i);
        const uint8x16_t product = veorq_u8(vqtbl1q_u8(low, vandq_u8(bytes, vdupq_n_u8(0x0F))),
                                            vqtbl1q_u8(high, vshrq_n_u8(bytes, 4)));
        vst1q_u8(out + i, veorq_u8(vld1q_u8(out + i), product));
    }
}

#endif
