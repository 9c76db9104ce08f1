/* Which mixes of types and modifiers a GPU has. A .kir file may use no others, so that every kernel
 * that runs in the simulator also runs on a card. */
#pragma once

#include "isa/ir.h"
#include "util/error.h"

/* Fills in the rounding that a .kir file may leave out, then checks the mix. */
bool kir_form_settle(struct operation *operation, struct error *error);

/* What insn_verify leaves open: vector sizes, fragments, printf's values and the like. */
bool kir_form_check(const struct insn *insn, struct error *error);

/* The type of the registers of an mma's results, and how many of them A, B and C take. */
struct fragments {
    enum type result;
    unsigned a, b, c;
};

struct fragments mma_fragments(struct operation operation);

/* The type of dst[index]. */
enum type result_type(struct operation operation, unsigned index);

/* One `%` conversion of a printf format. */
struct conversion {
    const char *start, *size, *letter; /* `size` is where an l or h stands or would stand */
    unsigned stars;
};

/* Finds the first from `text` on that takes a value. */
bool printf_conversion(const char *text, struct conversion *conversion);
