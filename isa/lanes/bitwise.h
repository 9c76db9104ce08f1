/* Moves, logic, shifts and bit fields in one lane. */
#pragma once

#include "isa/lanes/integer.h"

LANE_FUNCTION(MOV)
{
    return x->a;
}

LANE_FUNCTION(SELP)
{
    return x->c ? x->a : x->b;
}

LANE_FUNCTION(AND)
{
    return x->a & x->b;
}

LANE_FUNCTION(OR)
{
    return x->a | x->b;
}

LANE_FUNCTION(XOR)
{
    return x->a ^ x->b;
}

LANE_FUNCTION(NOT)
{
    return ~x->a;
}

/* Bit `index` of `bits`, in every position. */
ALWAYS_INLINE word spread_bit(word bits, unsigned index)
{
    return -(bits >> index & 1);
}

/* A truth table of b and c, as t0 ^ (c & t1) ^ (b & t2) ^ (b & c & t3), which takes
 * fewest steps. */
ALWAYS_INLINE word logic_of_two(word table, word b, word c)
{
#define TERM(rows, n) -(word)__builtin_parity((rows) & (n))
#define TERMS(n)                                        \
    {                                                   \
        TERM(1, n), TERM(3, n), TERM(5, n), TERM(15, n) \
    }
#define FOUR_TABLES(n) TERMS(n), TERMS(n + 1), TERMS(n + 2), TERMS(n + 3)
    static const word terms[16][4] = {FOUR_TABLES(0), FOUR_TABLES(4), FOUR_TABLES(8),
                                      FOUR_TABLES(12)};
    const word *t = terms[table % 16];
    return t[0] ^ (c & t[1]) ^ (b & (t[2] ^ (c & t[3])));
}

LANE_FUNCTION(LOP3)
{
    return logic_of_two(x->d, x->b, x->c) ^ (x->a & logic_of_two(x->d ^ x->d >> 4, x->b, x->c));
}

LANE_FUNCTION(SHL)
{
    return shift_left(x->a, x->b);
}

LANE_FUNCTION(SHR)
{
    return is_signed(o.type) ? (word)((signed_word)x->a >> smaller(x->b, WORD_BITS - 1))
                             : shift_right(x->a, x->b);
}

ALWAYS_INLINE word wrapped_or_clamped(struct operation o, word amount)
{
    return o.flags & FLAG_WRAP ? amount % 32 : smaller(amount, 32);
}

LANE_FUNCTION(SHF)
{
    word amount = wrapped_or_clamped(o, x->c);
    word right = o.variant == VARIANT_LEFT ? 32 - amount : amount;
    return shift_right(x->a, right) | shift_left(x->b, 32 - right);
}

/* Each named mode of prmt is a choice of four ordinary selectors. */
ALWAYS_INLINE word permute_selector(enum variant mode, word control)
{
    unsigned at = 16 * (control % 4);
    switch (mode) {
    case VARIANT_F4E: return (word)(UINT64_C(0x6543543243213210) >> at);
    case VARIANT_B4E: return (word)(UINT64_C(0x0123701267015670) >> at);
    case VARIANT_RC8: return (word)(UINT64_C(0x3333222211110000) >> at);
    case VARIANT_ECL: return (word)(UINT64_C(0x3333322232113210) >> at);
    case VARIANT_ECR: return (word)(UINT64_C(0x3210221011100000) >> at);
    case VARIANT_RC16: return (word)(UINT64_C(0x3232101032321010) >> at);
    default: return control;
    }
}

LANE_FUNCTION(PRMT)
{
    word selector = permute_selector(o.variant, x->c), result = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        word byte = (selector & 4 ? x->b : x->a) >> 8 * (selector & 3);
        result |= ((selector & 8 ? spread_bit(byte, 7) : byte) & 0xff) << 8 * i;
    }
    return result;
}

/* PTX allows positions and lengths up to 255. The hardware's 64-bit forms read more bits. */
ALWAYS_INLINE word field_bound(struct operation o, word value)
{
    return bits_of(o.type) == 64 ? value : value & 0xff;
}

LANE_FUNCTION(BFE)
{
    word position = field_bound(o, x->b), length = field_bound(o, x->c);
    word field = lane_SHR(o, &(struct lane){x->a, position}) & ones(length);
    word sign =
        is_signed(o.type) && length ? lane_SHR(o, &(struct lane){x->a, position + length - 1}) : 0;
    return field | (spread_bit(sign, 0) & ~ones(length));
}

LANE_FUNCTION(BFI)
{
    word position = field_bound(o, x->c), field = shift_left(ones(field_bound(o, x->d)), position);
    return (x->b & ~field) | (shift_left(x->a, position) & field);
}

LANE_FUNCTION(BMSK)
{
    return shift_left(ones(wrapped_or_clamped(o, x->b)), wrapped_or_clamped(o, x->a));
}

LANE_FUNCTION(SZEXT)
{
    word kept = ones(wrapped_or_clamped(o, x->b)), sign = is_signed(o.type) ? kept ^ kept >> 1 : 0;
    return ((x->a & kept) ^ sign) - sign;
}

/* By shifts and masks, since few hosts count bits in vectors. */
ALWAYS_INLINE word count_ones(word value)
{
    const word all = ~(word)0;
    value = (value & all / 3) + (value >> 1 & all / 3);
    value = (value & all / 5) + (value >> 2 & all / 5);
    value = (value + (value >> 4)) & all / 17;
#pragma GCC unroll 3
    for (unsigned i = 3; i < WORD_BITS_LOG2; i++)
        value += value >> (1 << i);
    return value & 0xff;
}

ALWAYS_INLINE word significant_bits(word value)
{
#pragma GCC unroll 6
    for (unsigned i = 0; i < WORD_BITS_LOG2; i++)
        value |= value >> (1 << i);
    return count_ones(value);
}

LANE_FUNCTION(POPC)
{
    return count_ones(x->a);
}

LANE_FUNCTION(CLZ)
{
    return bits_of(o.type) - significant_bits(x->a);
}

LANE_FUNCTION(BFIND)
{
    word length = significant_bits(integer_is_negative(o.type, x->a) ? ~x->a : x->a);
    return o.flags & FLAG_SHIFTAMT && length ? bits_of(o.type) - length : length - 1;
}

LANE_FUNCTION(FNS)
{
    int32_t offset = (int32_t)x->c;
    if (offset == INT32_MIN) /* as the compiler's sequence has it */
        return 0;
    if (offset == 0)
        return shift_right(x->a, x->b) & 1 ? x->b : UINT32_MAX;
    uint32_t left = offset < 0 ? -(uint32_t)offset : (uint32_t)offset;
    for (word position = x->b; position < 32; position += offset < 0 ? -1 : 1)
        if (x->a >> position & 1 && --left == 0)
            return position;
    return UINT32_MAX;
}

LANE_FUNCTION(BREV)
{
    word value = x->a, lower = ~(word)0;
#pragma GCC unroll 6
    for (unsigned i = 1; i <= WORD_BITS_LOG2; i++) {
        unsigned step = WORD_BITS >> i;
        lower ^= lower << step;
        value = (value >> step & lower) | (value & lower) << step;
    }
    return value >> (WORD_BITS - bits_of(o.type));
}
