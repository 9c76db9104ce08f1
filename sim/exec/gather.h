/* Moving values between a warp's registers and memory. `memory` is at the shape's anchor. */
#pragma once

#include "sim/exec/coalesce.h"

enum { FEW_LANES = 8 }; /* a loop over just those is quicker */

/* Each lane's word number `index`. Every lane has an offset that is in bounds. */
ALWAYS_INLINE row gather_word(const char *memory, const struct shape *shape, unsigned index)
{
    row words;
#ifdef __AVX512F__
    if (shape->layout == LAYOUT_NEAR) {
        row near = load_lanes(memory + shape->start, shape->words);
        VECTOR_LANES (lane)
            words.lane[lane] = (uint32_t)(shape->offsets[lane] - shape->start) / 4 + index;
        return lanes_from(&near, &words);
    }
    for (unsigned lane = 0; lane < WARP_LANES; lane += 16)
        _mm512_store_si512(words.lane + lane,
                           _mm512_i32gather_epi32(_mm512_load_si512(shape->offsets + lane),
                                                  memory + index * sizeof(uint32_t), 1));
#else
    VECTOR_LANES (lane)
        words.lane[lane] = ((const uint32_t *)(memory + shape->offsets[lane]))[index];
#endif
    return words;
}

/* Each lane's `units` words follow each other in `words`. */
ALWAYS_INLINE void deal_words(const struct core *core, const place *data, unsigned units,
                              const uint32_t *words, uint32_t lanes)
{
    row rows[4];
    VECTOR_LANES (lane)
        for (unsigned i = 0; i < units; i++)
            rows[i].lane[lane] = words[lane * units + i];
    for (unsigned i = 0; i < units; i++)
        write_row((row *)lanes_at(core, data[i]), &rows[i], lanes);
}

ALWAYS_INLINE void gather_vectors(const struct core *core, const place *data, unsigned units,
                                  const char *memory, const struct shape *shape)
{
    if (shape->layout == LAYOUT_DENSE && shape->lanes == UINT32_MAX) {
        deal_words(core, data, units, (const uint32_t *)(memory + shape->start), UINT32_MAX);
        return;
    }
    uint32_t words[WARP_LANES * 4];
    EACH_LANE (lane)
        memcpy(&words[lane * units], memory + shape->offsets[lane], units * sizeof *words);
    deal_words(core, data, units, words, shape->lanes);
}

static __attribute__((noinline)) void gather_any(const struct core *core,
                                                 const struct transfer *transfer, const place *data,
                                                 unsigned units, const char *memory,
                                                 const struct shape *shape)
{
    unsigned unit = transfer->unit;
    uint32_t lanes = shape->lanes;
    bool words = unit == sizeof(uint32_t), many = words && bit_count(lanes) > FEW_LANES,
         sign_extends = transfer->sign_extends;
    if (shape->layout == LAYOUT_ONE_PLACE) {
        const char *from = memory + shape->offsets[0];
        for (unsigned i = 0; i < units; i++, from += unit)
            write_everywhere((row *)lanes_at(core, data[i]), unit_read(from, unit, sign_extends),
                             lanes);
    } else if (words && units == 1 && shape->layout == LAYOUT_DENSE) {
        row values = load_lanes(memory + shape->start, lanes);
        write_row((row *)lanes_at(core, data[0]), &values, lanes);
    } else if (many && (units == 1 || shape->layout == LAYOUT_NEAR)) {
        for (unsigned i = 0; i < units; i++) {
            row values = gather_word(memory, shape, i);
            write_row((row *)lanes_at(core, data[i]), &values, lanes);
        }
    } else if (many && units == 2) {
        gather_vectors(core, data, 2, memory, shape);
    } else if (many && units == 4) {
        gather_vectors(core, data, 4, memory, shape);
    } else {
        for (unsigned i = 0; i < units; i++, memory += unit) {
            uint32_t *to = lanes_at(core, data[i]);
            EACH_BIT (lane, lanes)
                to[lane] = unit_read(memory + shape->offsets[lane], unit, sign_extends);
        }
    }
}

/* Reads `units` values for each lane into the rows that `data` names. */
ALWAYS_INLINE void gather(const struct core *core, const struct transfer *transfer,
                          const place *data, unsigned units, const char *memory,
                          const struct shape *shape)
{
    const unsigned word = sizeof(uint32_t);
    row *to = (row *)lanes_at(core, data[0]);
    bool one_word = shape->needs.width == word && units == 1;
    if (one_word && shape->layout == LAYOUT_ONE_PLACE)
        write_everywhere(to, unit_read(memory + shape->lowest, word, false), shape->lanes);
    else if (one_word && shape->layout == LAYOUT_DENSE && shape->lanes == UINT32_MAX)
        memcpy(to, memory + shape->start, sizeof(row));
    else
        gather_any(core, transfer, data, units, memory, shape);
}

/* What the lanes of a store write, each lane's bytes together. */
struct stored {
    const char *bytes;
    _Alignas(CACHE_LINE) uint32_t room[WARP_LANES * MAX_UNITS];
};

ALWAYS_INLINE void collect_units(const struct core *core, const place *data, unsigned unit,
                                 unsigned units, char *restrict to)
{
    const uint32_t *rows[MAX_UNITS];
    for (unsigned i = 0; i < units; i++)
        rows[i] = lanes_at(core, data[i]);
    EACH_LANE (lane) {
        for (unsigned i = 0; i < units; i++) {
            if (unit == sizeof(uint32_t))
                ((uint32_t *)to)[lane * units + i] = rows[i][lane];
            else if (unit == sizeof(uint16_t))
                ((uint16_t *)to)[lane * units + i] = rows[i][lane];
            else
                to[lane * units + i] = (char)rows[i][lane];
        }
    }
}

ALWAYS_INLINE void collect(const struct core *core, const place *data, unsigned unit,
                           unsigned units, struct stored *stored)
{
    char *room = (char *)stored->room;
    stored->bytes = room;
    if (unit == 4 && units == 1)
        stored->bytes = (const char *)lanes_at(core, data[0]);
    else if (unit == 4 && units == 2)
        collect_units(core, data, 4, 2, room);
    else if (unit == 4 && units == 4)
        collect_units(core, data, 4, 4, room);
    else if (unit == 2 && units == 1)
        collect_units(core, data, 2, 1, room);
    else if (units == 1)
        collect_units(core, data, 1, 1, room);
    else
        collect_units(core, data, unit, units, room);
}

ALWAYS_INLINE void scatter_each(char *memory, const struct shape *shape, uint32_t lanes,
                                const char *bytes, unsigned width)
{
    if (lanes == UINT32_MAX && shape->layout == LAYOUT_DENSE)
        memcpy(memory + shape->start, bytes, WARP_LANES * width);
    else if (width == sizeof(uint32_t) && shape->layout == LAYOUT_DENSE)
        store_lanes(memory + shape->start, (const row *)bytes, lanes);
    else
        EACH_BIT (lane, lanes)
            memcpy(memory + shape->offsets[lane], bytes + lane * width, width);
}

/* Writes what some lanes store. Of those that share a place, the highest wins. */
ALWAYS_INLINE void scatter(char *memory, const struct shape *shape, uint32_t lanes,
                           const struct stored *stored)
{
    switch (shape->needs.width) {
    case 1: scatter_each(memory, shape, lanes, stored->bytes, 1); break;
    case 2: scatter_each(memory, shape, lanes, stored->bytes, 2); break;
    case 4: scatter_each(memory, shape, lanes, stored->bytes, 4); break;
    case 8: scatter_each(memory, shape, lanes, stored->bytes, 8); break;
    case 16: scatter_each(memory, shape, lanes, stored->bytes, 16); break;
    default: scatter_each(memory, shape, lanes, stored->bytes, shape->needs.width);
    }
}

static inline void copy_operands(const struct core *core, const struct step *step,
                                 row words[MAX_UNITS])
{
    for (unsigned operand = 0; operand < step->op.sources; operand++)
        for (unsigned i = 0; i < step->transfer.units; i++)
            words[SWAP_WORD * operand + i] =
                ((const row *)lanes_at(core, step->op.src[operand]))[i];
}
