/* The handler of each operation that is neither pure nor a memory access. */
#include "isa/lanes/masks.h"
#include "isa/mnemonic.h"
#include "sim/exec/cluster.h"
#include "sim/exec/handlers.h"

static uint64_t window_of(const struct core *core, enum space space)
{
    switch (space) {
    case SPACE_SHARED: return SHARED_WINDOW;
    case SPACE_LOCAL: return LOCAL_WINDOW;
    case SPACE_CONST: return CONST_WINDOW;
    case SPACE_PARAM: return CONST_WINDOW + core->grid->program->kernel->param_base;
    default: return 0;
    }
}

static void run_cvta(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    uint64_t window = window_of(core, op->operation.space);
    bool from_generic = op->operation.flags & FLAG_TO;
    EACH_BIT (lane, active) {
        uint64_t address = lane_u64(core, op->src[0], lane);
        lane_set_u64(core, op->dst[0], lane, from_generic ? address - window : address + window);
    }
}

static void run_isspacep(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    enum space space = op->operation.space;
    uint32_t inside = 0;
    EACH_BIT (lane, active) {
        uint64_t address = lane_u64(core, op->src[0], lane), window = address >> 32 << 32;
        bool in_params = address - CONST_WINDOW < CONST_BANK_SIZE;
        bool holds = space == SPACE_GLOBAL  ? window != SHARED_WINDOW && window != LOCAL_WINDOW
                     : space == SPACE_PARAM ? in_params
                                            : window == window_of(core, space) && !in_params;
        if (space == SPACE_SHARED && !(op->operation.flags & FLAG_CLUSTER))
            holds &= cluster_rank_of(core->warp->block, address, true) == core->warp->block->rank;
        inside |= (uint32_t)holds << lane;
    }
    *lanes_at(core, op->dst[0]) = (*lanes_at(core, op->dst[0]) & ~active) | inside;
}

/* An SM sees its own stores at once, and an epoch's stores all land together, so a fence has
 * nothing to do but take time. */
static void run_nothing(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    (void)op, (void)frame, (void)active;
}

void count_distinct(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    if (core->grid->timed)
        core->demand.distinct += bit_count(first_of_equals(source_row(op, frame, 0), 0, active));
}

static void run_sleep(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    enum { LONGEST_NS = 1000000 };
    struct core *core = core_of(frame);
    if (op->operation.variant == VARIANT_MBARRIER) {
        sleep_until_phase(op, frame, active);
        return;
    }
    core->demand.sleep_ns = min_u64(lanes_at(core, op->src[0])[lowest_bit(active)], LONGEST_NS);
    run_yield(op, frame, active);
}

/* Even a free is waited for, so that the warp's next use of the memory is a fault. */
static void run_driver_call(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    enum op function = op->operation.op;
    struct deferred *deferred = core_defer(core, step_of(op), active, true);
    deferred->result_count = 0;
    for (unsigned i = 0; i < op->destinations; i++) {
        deferred->results[deferred->result_count++] = op->dst[i];
        if (destination_letter(function, i) == 'q')
            deferred->results[deferred->result_count++] = op->dst[i] + sizeof(row);
    }
    EACH_BIT (lane, active) {
        struct driver_call *call = LIST_ADD(core->driver_calls);
        *call = (struct driver_call){deferred, lane};
        for (unsigned i = 0; i < op->sources; i++)
            call->arguments[i] = source_letter(function, i) == 'q'
                                     ? lane_u64(core, op->src[i], lane)
                                     : lanes_at(core, op->src[i])[lane];
    }
    core->demand.service = function;
    core->demand.service_lanes =
        function == OP_MALLOC || function == OP_FREE ? bit_count(active) : 0;
    if (function == OP_CHILD_LAUNCH || function == OP_CHILD_COPY || function == OP_CHILD_FILL)
        core->demand.sleep_ns = core->grid->settings->child_call_ns;
}

static bool uses_grid_barrier(const struct program *program)
{
    EACH_ITEM (entry, program->pool)
        if (entry->source.kind == OPERAND_SPECIAL && entry->source.index == SPECIAL_GRID_SYNC_LO)
            return true;
    EACH_ITEM (constant, program->kernel->driver_constants)
        if (constant->special == SPECIAL_GRID_SYNC_LO)
            return true;
    return false;
}

static void run_trap(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    struct error *error = core_fault(core, step_of(op), lowest_bit(active), ERROR_TRAP);
    error_append(error, "trap");
    if (!core->grid->launch->cooperative && uses_grid_barrier(core->grid->program))
        error_append(error, "; the kernel has a grid sync, which traps unless the launch is "
                            "cooperative, as by cudaLaunchCooperativeKernel");
}

static void run_unsupported(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    const char *text = core->grid->program->kernel->insns.items[step_of(op)->insn].text;
    error_append(core_fault(core, step_of(op), lowest_bit(active), ERROR_UNSUPPORTED),
                 "not supported: %s", text ? text : "this instruction");
}

#define AS_DRIVER_CALL(X, id, ...) [OP_##id] = run_driver_call,

// clang-format off
row_handler *const control_handlers[OP_COUNT] = {
    [OP_CVTA] = run_cvta,
    [OP_ISSPACEP] = run_isspacep,
    [OP_MAPA] = run_mapa,
    [OP_GETCTARANK] = run_getctarank,
    [OP_FENCE] = run_nothing,
    [OP_INVALIDATE] = run_nothing,
    [OP_BULK_LOAD] = run_bulk_copy,
    [OP_BULK_STORE] = run_bulk_copy,
    [OP_BULK_SHARE] = run_bulk_copy,
    [OP_BULK_PREFETCH] = run_bulk_copy,
    [OP_MAP_PREFETCH] = run_map_prefetch,
    [OP_PREFETCH] = run_prefetch,
    [OP_CP_ARRIVE] = run_arrival_after_copies,
    [OP_MBARRIER_WAIT] = run_mbarrier_wait,
    [OP_TEX] = run_fetch,
    [OP_TLD4] = run_fetch,
    [OP_TXQ] = run_texture_query,
    [OP_SULD] = run_surface_access,
    [OP_SUST] = run_surface_access,
    [OP_BRA] = run_branch,
    [OP_BRX] = run_indirect_branch,
    [OP_EXIT] = run_exit,
    [OP_BSYNC] = run_converge,
    [OP_BREAK] = run_break,
    [OP_YIELD] = run_yield,
    [OP_WARPSYNC] = run_warp_barrier,
    [OP_BAR_SYNC] = run_block_barrier,
    [OP_BAR_RED] = run_block_barrier,
    [OP_BAR_ARRIVE] = run_barrier_arrival,
    [OP_CLUSTER_ARRIVE] = run_cluster_arrive,
    [OP_CLUSTER_WAIT] = run_cluster_wait,
    [OP_WGMMA] = run_wgmma,
    [OP_WGMMA_FENCE] = run_block_barrier,
    [OP_WGMMA_COMMIT] = run_block_barrier,
    [OP_SLEEP] = run_sleep,
    [OP_GRID_TRIGGER] = run_launch_dependents,
    [OP_GRID_WAIT] = run_await_prerequisite,
    [OP_PRINTF] = run_printf,
    [OP_VPRINTF] = run_vprintf,
    [OP_ASSERT_FAIL] = run_assert_fail,
    [OP_MALLOC] = run_driver_call,
    [OP_FREE] = run_driver_call,
    [OP_TRAP] = run_trap,
    [OP_UNSUPPORTED] = run_unsupported,
    DEVICE_RUNTIME(AS_DRIVER_CALL, )
};
// clang-format on
