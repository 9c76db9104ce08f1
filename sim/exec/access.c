/* Loads, stores and atomics in every space. Compiled for each vector width. */
#include "sim/exec/handlers.h"
#include "sim/exec/locate.h"
#include "sim/exec/remote.h"

/* Timing sees local memory in the upper half of the line numbers. */
#define FIRST_LOCAL_LINE (UINT32_C(1) << 31)

static void shared_atomic(struct core *core, const struct step *step, const struct access *access)
{
    row words[MAX_UNITS] = {0};
    copy_operands(core, step, words);
    struct operation operation = step->op.operation;
    operation.space = SPACE_SHARED;
    char *memory = access->memory;
    const struct shape *shape = access->shape;
    EACH_BIT (lane, shape->lanes)
        atomic_apply(operation, memory + shape->offsets[lane], words, lane);
    for (unsigned i = 0; step->transfer.keeps_result && i < step->transfer.units; i++)
        write_row((row *)lanes_at(core, step->transfer.data[i]), &words[i], shape->lanes);
    if (operation.variant == VARIANT_MBARRIER)
        mbarriers_release(core, core->warp->block);
    if (core->grid->timed)
        core->demand.shared_atomics +=
            busiest_bank(access->shape, core->grid->settings->shared_banks, UINT32_MAX,
                         !step->transfer.counts_lanes);
}

/* Moves some of a step's units, straight to or from memory. */
ALWAYS_INLINE void move_units(const struct core *core, const struct transfer *transfer,
                              enum use use, const place *data, unsigned units,
                              const struct access *access)
{
    if (use == USE_LOAD) {
        gather(core, transfer, data, units, access->memory, access->shape);
        return;
    }
    struct stored stored;
    collect(core, data, transfer->unit, units, &stored);
    scatter(access->memory, access->shape, access->shape->lanes, &stored);
}

ALWAYS_INLINE void access_shared(struct core *core, const struct step *step, enum use use,
                                 const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    if (use == USE_ATOMIC) {
        shared_atomic(core, step, access);
        return;
    }
    move_units(core, transfer, use, transfer->data, transfer->units, access);
    if (core->grid->timed)
        demand_shared(core, access->shape);
}

static void access_local(struct core *core, const struct step *step, enum use use,
                         const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    const struct grid *grid = core->grid;
    uint32_t warp = core->index * grid->settings->sm_warps + core->warp->slot;
    struct access part = *access;
    char *memory = access->memory - access->offset;
    uint32_t lanes = access->shape->lanes,
             first_line =
                 FIRST_LOCAL_LINE | warp * (grid->local_bytes / (uint32_t)sizeof(uint32_t));
    struct shape_needs needs = {transfer->unit,
                                .lines = grid->timed ? NEEDS_WORDS : NEEDS_NO_LINES};
    row own;
    VECTOR_LANES (lane)
        own.lane[lane] = access->offset + access->shape->offsets[lane];
    for (unsigned i = 0; i < transfer->units; i++) {
        row offsets;
        VECTOR_LANES (lane)
            offsets.lane[lane] = local_byte(own.lane[lane] + i * transfer->unit, lane);
        uint32_t first = offsets.lane[lowest_bit(lanes)], phase = phase_of(first, needs);
        part.shape = find_shape(core->memo, &offsets, lanes, phase, needs);
        part.memory = memory + (first - phase);
        part.line = first_line + first / LINE_BYTES;
        move_units(core, transfer, use, &transfer->data[i], 1, &part);
        if (!grid->timed)
            continue;
        add_touches(core, &part, use == USE_LOAD ? TOUCH_READ : TOUCH_WRITE, use == USE_LOAD);
        core->demand.wavefronts++;
        core->demand.local_sectors += part.shape->sectors;
        core->counters
            .of[use == USE_LOAD ? COUNTER_local_load_sectors : COUNTER_local_store_sectors] +=
            part.shape->sectors;
    }
}

static void access_constant(struct core *core, const struct step *step, const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    gather(core, transfer, transfer->data, transfer->units, access->memory, access->shape);
    if (!core->grid->timed)
        return;
    core->demand.distinct +=
        bit_count(first_of_equals((const row *)access->shape->offsets, 0, access->shape->lanes));
    core->demand.constant_address = access->offset + access->shape->offsets[0];
}

/* False after a fault. */
static bool stray_access(struct core *core, const struct step *step, unsigned lane,
                         uint64_t address)
{
    const struct transfer *transfer = &step->transfer;
    char bytes[MAX_UNITS * sizeof(uint32_t)];
    if (!region_stray(core, step, lane, address, bytes))
        return false;
    for (unsigned i = 0; i < transfer->units; i++)
        lanes_at(core, transfer->data[i])[lane] =
            unit_read(bytes + i * transfer->unit, transfer->unit, transfer->sign_extends);
    return true;
}

ALWAYS_INLINE void access_located(struct core *core, const struct step *step, enum use use,
                                  const struct access *access)
{
    if (access->space == SPACE_GLOBAL)
        access_global(core, step, use, access);
    else if (unlikely(access->owner))
        access_remote(core, step, use, access);
    else if (access->space == SPACE_SHARED)
        access_shared(core, step, use, access);
    else if (access->space == SPACE_LOCAL)
        access_local(core, step, use, access);
    else
        access_constant(core, step, access);
}

/* Region by region. Usually all lanes lie in one. */
ALWAYS_INLINE void run_anew(struct core *core, const struct step *step, uint32_t lanes,
                            enum use use, enum space space)
{
    row sums[2];
    struct addresses addresses =
        find_addresses(core, &step->transfer, has_wide_addresses(space), sums);
    while (lanes) {
        struct access access;
        unsigned first = lowest_bit(lanes);
        if (likely(locate(core, step, use, space, addresses, lanes, false, &access))) {
            lanes &= ~access.shape->lanes;
            access_located(core, step, use, &access);
        } else if (stray_access(core, step, first, address_of_lane(addresses, first))) {
            lanes &= lanes - 1;
        } else {
            return;
        }
    }
}

/* False, having done nothing, unless the access is like the step's last. */
ALWAYS_INLINE bool run_as_before(struct core *core, const struct step *step, uint32_t lanes,
                                 enum use use, enum space space)
{
    row sums[2];
    struct addresses addresses =
        find_addresses(core, &step->transfer, has_wide_addresses(space), sums);
    struct access access;
    if (!lanes || !locate(core, step, use, space, addresses, lanes, true, &access))
        return false;
    access_located(core, step, use, &access);
    return true;
}

// clang-format off
#define ACCESSES(X)                                                                     \
    X(LOAD, GENERIC) X(LOAD, GLOBAL) X(LOAD, SHARED) X(LOAD, LOCAL) X(LOAD, CONST)      \
    X(STORE, GENERIC) X(STORE, GLOBAL) X(STORE, SHARED) X(STORE, LOCAL)                 \
    X(ATOMIC, GENERIC) X(ATOMIC, GLOBAL) X(ATOMIC, SHARED)
// clang-format on

#define AS_HANDLER(use, space)                                                                     \
    static __attribute__((noinline)) void use##_##space##_anew(                                    \
        struct core *core, const struct step *step, uint32_t lanes)                                \
    {                                                                                              \
        run_anew(core, step, lanes, USE_##use, SPACE_##space);                                     \
    }                                                                                              \
    static void use##_##space(const struct row_op *op, const struct frame *frame, uint32_t active) \
    {                                                                                              \
        if (unlikely(                                                                              \
                !run_as_before(core_of(frame), step_of(op), active, USE_##use, SPACE_##space)))    \
            use##_##space##_anew(core_of(frame), step_of(op), active);                             \
    }
ACCESSES(AS_HANDLER)

/* An asynchronous copy that reads fewer bytes than it writes. */
static void load_limited(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    const struct transfer *transfer = &step_of(op)->transfer;
    const uint32_t *limits = lanes_at(core, op->src[0]);
    uint32_t whole = active & LANES_WHERE(lane, limits[lane] >= transfer->width);
    EACH_BIT (lane, active & ~whole) {
        uint32_t words[MAX_UNITS] = {0};
        region_read(core, step_of(op), lane, lane_address(core, transfer, lane), words,
                    limits[lane]);
        for (unsigned i = 0; i < transfer->units; i++)
            lanes_at(core, transfer->data[i])[lane] = words[i];
    }
    LOAD_GLOBAL(op, frame, whole);
}

row_handler *VECTOR_NAME(access_handler)(const struct step *step)
{
#define AS_ENTRY(use, space) [USE_##use][SPACE_##space] = use##_##space,
    static row_handler *const handlers[USE_COUNT][SPACE_COUNT] = {ACCESSES(AS_ENTRY)};
    if (step->transfer.of_matrices)
        return VECTOR_NAME(move_matrices);
    if (step->transfer.limited)
        return load_limited;
    return handlers[step->transfer.use][step->op.operation.space];
}
