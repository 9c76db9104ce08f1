/* Asynchronous copies, and the counters and mbarrier objects that tell when they are done. */
#include <string.h>

#include "isa/mbarrier.h"
#include "isa/sass/lifter.h"

enum { UNITS_MASK = 0xffff }; /* of a bulk copy's size */

/* A false predicate fills with zeros. With .ZFILL, so do the last bytes: as many as the global
 * address is past its alignment. */
void lift_ldgsts(struct lifter *lifter)
{
    unsigned count;
    require(lifter, take_size(lifter, &count) == TYPE_B32);
    take_hints(lifter, CACHE_HINTS " CONSTANT");
    struct operation operation = OPERATION(CP_ASYNC, .flags = take_flag(lifter, "BYPASS", FLAG_CG));
    struct address to = address_in(lifter, 0, SPACE_SHARED);
    struct address from = address_in(lifter, 1, SPACE_GLOBAL);
    struct operand size = word(4 * count), read = NOTHING, wanted = optional_predicate(lifter, 2);
    if (take(lifter, "ZFILL")) {
        struct operand start = wide_address_value(lifter, from);
        struct operand zeros = COMPUTE(lifter, OPERATION(AND, TYPE_B32),
                                       half_of(lifter, start, false), word(size.value - 1));
        read = COMPUTE(lifter, OPERATION(SUB, TYPE_U32), size, zeros);
        from = (struct address){.base = COMPUTE(lifter, OPERATION(AND, TYPE_B64), start,
                                                operand_immediate(TYPE_B64, -size.value))};
    }
    if (!is_number(wanted, true))
        read = COMPUTE(lifter, OPERATION(SELP, TYPE_U32), is_present(read) ? read : size, word(0),
                       wanted);
    struct insn *copy = EMIT(lifter, operation, NOTHING, size, read);
    copy->at[0] = to;
    copy->at[1] = from;
}

void lift_ldgdepbar(struct lifter *lifter)
{
    lifter->async_counter = lifter->machine.write_counter;
    EMIT(lifter, OPERATION(CP_COMMIT), NOTHING, NOTHING);
}

void lift_depbar(struct lifter *lifter)
{
    struct machine_insn *machine = &lifter->machine;
    unsigned next = 0;
    if (take(lifter, "LE")) {
        for (char name[] = "SB0"; name[2] < '0' + DEPENDENCE_COUNTERS; name[2]++)
            if (take_name(lifter, 0, name))
                machine->drain_counter = name[2] - '0';
        machine->drain_level = take_integer(lifter, 1);
        next = 2;
        /* For a GPU that is described with a scoreboard, and so ignores the counters. */
        if (machine->drain_counter == lifter->async_counter)
            EMIT(lifter, OPERATION(CP_WAIT), NOTHING, word(machine->drain_level));
    }
    if (operand_is(lifter, next, SASS_SET))
        machine->wait_mask |=
            take_operand(lifter, next, SASS_SET)->number & low_bits(DEPENDENCE_COUNTERS);
}

static void update_mbarrier(struct lifter *lifter, struct operand old, struct address at,
                            struct operand arrivals, struct operand bytes)
{
    struct operand change = COMPUTE(lifter, OPERATION(PACK), bytes, arrivals);
    struct operation update = {is_present(old) ? OP_ATOM : OP_RED, TYPE_B64, .space = SPACE_SHARED,
                               .variant = VARIANT_MBARRIER};
    EMIT(lifter, update, old, change)->at[0] = at;
}

static struct operand negated(struct operand value)
{
    value.negate = true;
    return value;
}

/* The modifier gives the arrivals and the bytes: 0, 1, R for the register, or X for
 * its negation. */
static void arrive(struct lifter *lifter)
{
    struct operand given = source(lifter, 2, TYPE_U32);
    const struct {
        struct operand arrivals, bytes;
    } forms[] = {{word(1), given},   {word(1), word(0)}, {given, word(0)},
                 {word(0), word(1)}, {word(0), given},   {word(0), negated(given)}};
    int form = 1 + take_one_of(lifter, "A1T0 ART0 A0T1 A0TR A0TX");
    struct operand arrivals = forms[form].arrivals;
    take_hints(lifter, "RED"); /* no result is wanted */
    if (take(lifter, "OPTOUT"))
        arrivals = COMPUTE(lifter, OPERATION(OR, TYPE_B32), arrivals, word(MBARRIER_DROP));
    struct address at = address_in(lifter, 1, SPACE_SHARED);
    struct operand old = result(lifter, 0, TYPE_B64);
    update_mbarrier(lifter, old, at, arrivals, forms[form].bytes);
    /* The low word names the lanes that were served as one. Here each is served alone. */
    if (take(lifter, "TMASK") && is_present(old))
        assign(lifter, operand_register(TYPE_U32, old.index), word(0));
}

/* True once the phase differs from the top bit of the operand. A wait may give up at any time. */
static void check_phase(struct lifter *lifter)
{
    take_hints(lifter, "TRYWAIT");
    struct operand state = temporary(lifter, TYPE_B64);
    struct address at = address_in(lifter, 1, SPACE_SHARED);
    EMIT(lifter, OPERATION(LD, TYPE_B64, .space = SPACE_SHARED, .flags = FLAG_VOLATILE), state,
         NOTHING)
        ->at[0] = at;
    struct operand changes = COMPUTE(lifter, OPERATION(XOR, TYPE_B32), half_of(lifter, state, true),
                                     source(lifter, 2, TYPE_B32));
    EMIT(lifter, OPERATION(SETP, TYPE_S32, .compare = COMPARE_LT), result(lifter, 0, TYPE_PRED),
         changes, word(0));
    /* The hardware would put the lanes to sleep, and so let the others of their warp arrive. */
    EMIT(lifter, OPERATION(YIELD), NOTHING, NOTHING);
}

void lift_syncs(struct lifter *lifter)
{
    if (take(lifter, "EXCH")) {
        require(lifter, take(lifter, "64") && !is_present(result(lifter, 0, TYPE_B64)));
        struct address at = address_in(lifter, 1, SPACE_SHARED);
        EMIT(lifter, OPERATION(ST, TYPE_B64, .space = SPACE_SHARED, .flags = FLAG_VOLATILE),
             NOTHING, source(lifter, 2, TYPE_B64))
            ->at[0] = at;
    } else if (take(lifter, "CCTL")) { /* mbarriers have no cache here to invalidate */
        require(lifter, take(lifter, "IV"));
        address_in(lifter, 0, SPACE_SHARED);
        lifter->machine.timing = TIMING_NONE;
    } else if (require(lifter, take(lifter, "TRANS64")) && take(lifter, "ARRIVE")) {
        arrive(lifter);
    } else if (require(lifter, take(lifter, "PHASECHK"))) {
        check_phase(lifter);
    }
}

/* Signals an mbarrier when the thread's copies are done, which they already are. */
void lift_arrives(struct lifter *lifter)
{
    int counts_bytes = take_one_of(lifter, "ARVCNT TRANSCNT");
    require(lifter, counts_bytes >= 0 && take(lifter, "LDGSTSBAR") && take(lifter, "64"));
    update_mbarrier(lifter, NOTHING, address_in(lifter, 0, SPACE_SHARED), word(!counts_bytes),
                    word(counts_bytes ? UINT32_MAX : 0));
}

/* All 32 lanes copy a piece each, in a loop that takes no issue slots. Those past the end copy the
 * last piece again. */
static void copy_in_pieces(struct lifter *lifter, enum space to, struct address at[2],
                           struct operand units)
{
    enum { PIECE = 16 };
    struct operand done = operand_register(TYPE_U32, PIECES_COPIED), guard = lifter->guard;
    lifter->whole_warp = true;
    assign(lifter, done, word(0));

    begin_free_slot(lifter);
    struct operand pieces = COMPUTE(lifter, OPERATION(AND, TYPE_B32), units, word(UNITS_MASK));
    struct operation is_less = OPERATION(SETP, TYPE_U32, .compare = COMPARE_LT);
    guard_also(lifter, COMPUTE(lifter, is_less, done, pieces));
    struct operand own =
        COMPUTE(lifter, OPERATION(ADD, TYPE_U32), done, operand_special(SPECIAL_LANEID));
    struct operand last = COMPUTE(lifter, OPERATION(SUB, TYPE_U32), pieces, word(1));
    at[0].index = at[1].index = COMPUTE(lifter, OPERATION(MIN, TYPE_U32), own, last);
    at[0].scale = at[1].scale = PIECE;
    if (to == SPACE_SHARED) {
        struct insn *copy =
            EMIT(lifter, OPERATION(CP_ASYNC, .flags = FLAG_CG), NOTHING, word(PIECE));
        memcpy(copy->at, at, sizeof copy->at);
    } else {
        struct operand low = temporary(lifter, TYPE_B64), high = temporary(lifter, TYPE_B64);
        struct insn *load =
            EMIT(lifter, OPERATION(LD, TYPE_B64, .space = SPACE_SHARED), low, NOTHING);
        add_result(load, high);
        load->at[0] = at[1];
        EMIT(lifter, OPERATION(ST, TYPE_B64, .space = to), NOTHING, low, high)->at[0] = at[0];
    }
    EMIT(lifter, OPERATION(ADD, TYPE_U32), done, done, word(WARP_LANES));
    lifter->whole_warp = false;
    EMIT(lifter, OPERATION(BRA), NOTHING,
         {OPERAND_LABEL, .index = 1, .value = lifter->listed->address});
    lifter->guard = guard;
}

/* `[to], [from], size`, once for the warp. The size is in units of 16 bytes, and a shared
 * destination is followed by the address of its mbarrier. */
void lift_ublkcp(struct lifter *lifter)
{
    static const enum space spaces[] = {SPACE_GENERIC, SPACE_SHARED, SPACE_GLOBAL};
    enum space to = spaces[1 + take_one_of(lifter, "S G")];
    enum space from = spaces[1 + take_one_of(lifter, "S G")];
    struct address at[2] = {take_address(lifter, 0, to == SPACE_GLOBAL),
                            take_address(lifter, 1, from == SPACE_GLOBAL)};
    struct address mbarrier = at[0];
    struct operand units = source(lifter, 2, TYPE_U32);
    if (!require(lifter, to && from && to != from && is_present(mbarrier.base) &&
                             !mbarrier.offset && !is_present(at[0].index) &&
                             !is_present(at[1].index)))
        return;
    copy_in_pieces(lifter, to, at, units);
    if (to != SPACE_SHARED)
        return;
    begin_free_slot(lifter);
    units = COMPUTE(lifter, OPERATION(AND, TYPE_B32), units, word(UNITS_MASK));
    struct operand bytes = COMPUTE(lifter, OPERATION(SHL, TYPE_B32), units, word(4));
    guard_also(lifter, is_first_active_lane(lifter));
    mbarrier.base.index++;
    update_mbarrier(lifter, NOTHING, mbarrier, word(0), negated(bytes));
}

/* Bulk copies are done in order with everything else, so there is nothing to fence. */
void lift_fence(struct lifter *lifter)
{
    require(lifter, take(lifter, "VIEW") && take(lifter, "ASYNC"));
    take_hints(lifter, "S G");
}
