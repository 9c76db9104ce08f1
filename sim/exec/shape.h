/* How the lanes of an access lie in memory, and what follows from that. Kernels repeat a few shapes
 * endlessly, so each is worked out once and remembered. */
#pragma once

#include "isa/row.h"
#include "util/bits.h"

/* Lanes that share a line. */
struct line_group {
    int32_t offset; /* of the line */
    uint32_t lanes;
    uint32_t words; /* that a store changes, in whole or in part */
    uint8_t sectors;
};

/* What must be worked out. */
struct shape_needs {
    uint8_t width;    /* bytes for each lane */
    uint8_t banks;    /* 0 if conflicts do not matter */
    bool pairs_merge; /* see lanes_in_a_pass */
    enum SMALL { NEEDS_NO_LINES, NEEDS_LINES, NEEDS_WORDS } lines;
};

enum SMALL shape_layout {
    LAYOUT_ONE_PLACE,
    LAYOUT_DENSE, /* each lane's bytes lie where they would if all lanes followed each other */
    LAYOUT_NEAR,  /* within the size of a row */
    LAYOUT_SCATTERED,
};

/* Offsets count from the access's anchor, and may be negative. Inactive lanes repeat the first
 * active one's. */
struct shape {
    _Alignas(CACHE_LINE) int32_t offsets[WARP_LANES];
    uint32_t lanes;
    struct shape_needs needs;
    enum shape_layout layout;
    uint8_t group_count, sectors;
    uint16_t wavefronts, conflicts;    /* passes through the banks; those that conflicts add */
    int32_t lowest, highest, any_bits; /* of the offsets */
    int32_t start;  /* if dense, where lane 0 would be; if near, the lowest word */
    uint32_t words; /* if near: a mask of those from `start` to the highest */
    struct line_group groups[WARP_LANES];
};

enum { REMEMBERED_SHAPES = 1024, REMEMBERED_BUFFERS = 256, GUESSES = 4096 };
enum { PASSING_SHAPE = REMEMBERED_SHAPES }; /* one that may never come again */

/* What one host thread remembers of the accesses that it has run. It changes no result. */
struct access_memo {
    uint32_t hashes[REMEMBERED_SHAPES];   /* of the shapes that were last seen */
    uint32_t buffers[REMEMBERED_BUFFERS]; /* guesses for arena_find_near, by instruction */
    const struct shape *guesses[GUESSES]; /* by instruction and phase, or NULL */
    struct shape shapes[REMEMBERED_SHAPES + 1];
};
