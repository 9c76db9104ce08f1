#include "sim/sm/plan.h"

#include <math.h>
#include <string.h>

#include "isa/matrices.h"
#include "sim/memory/arena.h"
#include "util/bits.h"

static const enum pipe fixed_pipes[TIMING_COUNT] = {
    [TIMING_INT] = PIPE_INT,         [TIMING_VOTE] = PIPE_INT,
    [TIMING_IMAD] = PIPE_MULTIPLY,   [TIMING_IMAD_WIDE] = PIPE_MULTIPLY,
    [TIMING_FP64] = PIPE_WIDE,       [TIMING_TENSOR] = PIPE_WIDE,
    [TIMING_UNIFORM] = PIPE_UNIFORM, [TIMING_BRANCH] = PIPE_BRANCH,
    [TIMING_BARRIER] = PIPE_BRANCH,  [TIMING_SFU] = PIPE_SFU,
    [TIMING_CONVERT] = PIPE_SFU,     [TIMING_CONVERT64] = PIPE_SFU,
    [TIMING_DIVIDE] = PIPE_SFU,      [TIMING_CONSTANT] = PIPE_ADU,
    [TIMING_REDUX] = PIPE_ADU,       [TIMING_MATCH] = PIPE_ADU,
    [TIMING_SPECIAL] = PIPE_SHARED,  [TIMING_SHUFFLE] = PIPE_SHARED,
    [TIMING_MEMORY] = PIPE_GLOBAL,
};

static enum pipe pipe_of(const struct settings *settings, enum timing_class class)
{
    static const enum pipe math_pipes[] = {[MATH_FP32] = PIPE_FP32,
                                           [MATH_MULTIPLY] = PIPE_MULTIPLY,
                                           [MATH_TENSOR] = PIPE_WIDE,
                                           [MATH_UNKNOWN] = PIPE_NONE};
    return class == TIMING_FP32   ? math_pipes[math_pipe_named(settings->pipe_fp32)]
           : class == TIMING_FP16 ? math_pipes[math_pipe_named(settings->pipe_fp16)]
                                  : fixed_pipes[class];
}

static enum counter busy_counter_of(enum pipe pipe, enum timing_class class)
{
    switch (pipe) {
    case PIPE_INT: return COUNTER_alu_ticks;
    case PIPE_FP32: return COUNTER_fma_ticks;
    case PIPE_MULTIPLY: return COUNTER_heavy_ticks;
    case PIPE_WIDE: return class == TIMING_FP64 ? COUNTER_fp64_ticks : COUNTER_tensor_ticks;
    case PIPE_SFU: return COUNTER_xu_ticks;
    default: return COUNTER_unused;
    }
}

struct planner {
    struct plan *plan;
    const struct kernel *kernel;
    const struct settings *settings;
    bool control_bits, has_wgmma;
    uint8_t history_of[NO_COUNTER + 1], histories;
    unsigned kept[OPERAND_PLACES][REGISTER_BANKS]; /* 1 + the register in each reuse cache */

    /* The bundle in hand. */
    const struct insn *first, *end;
    const struct machine_insn *machine;
};

static enum timing_class bundle_class(const struct planner *planner)
{
    if (planner->machine)
        return planner->machine->timing;
    enum timing_class slowest = TIMING_NONE;
    for (const struct insn *insn = planner->first; insn < planner->end; insn++) {
        enum timing_class own = operation_timing(insn->operation);
        if (own == TIMING_MEMORY)
            return own;
        if (slowest == TIMING_NONE ||
            planner->settings->timing[own].latency > planner->settings->timing[slowest].latency)
            slowest = own;
    }
    return slowest;
}

/* In units of 2,048 multiply-adds of 16 bits. A double's product is 4 x 4 of those. */
static double tensor_work(struct operation operation)
{
    struct matrix_shape shape = matrix_shapes[operation.variant];
    unsigned bits = type_table[operation.second_type].bits;
    return shape.rows * MMA_COLUMNS * shape.depth / 2048.0 * (bits == 64 ? 16 : bits / 16.0);
}

/* tensor.interval is for one such unit, into sums of f32. */
static double mma_cycles(const struct settings *settings, struct operation operation)
{
    struct matrix_shape shape = matrix_shapes[operation.variant];
    if (operation.type == TYPE_F64)
        return shape.rows * MMA_COLUMNS * shape.depth * (double)settings->sm_schedulers /
               settings->mma_f64_madds;
    return settings->timing[TIMING_TENSOR].interval * tensor_work(operation) /
           (operation.type == TYPE_F32 ? 1 : settings->mma_narrow_speedup);
}

static unsigned words_of(const struct operand *operands, unsigned count)
{
    unsigned words = 0;
    for (unsigned i = 0; i < count; i++)
        words += operands[i].kind == OPERAND_REGISTER ? type_words(operands[i].type) : 0;
    return words;
}

/* A scheduler sends addresses and data to the memory pipeline a register at a time. */
static void plan_access(const struct planner *planner, const struct insn *insn,
                        struct bundle_plan *bundle)
{
    const struct settings *settings = planner->settings;
    struct operation operation = insn->operation;
    unsigned sent = words_of(&insn->at[0].base, 1) + words_of(&insn->at[1].base, 1) +
                    words_of(insn->src, MAX_SOURCES);
    double returned =
        words_of(insn->dst, MAX_DESTINATIONS) * sizeof(row) / settings->lsu_return_bytes;
    bundle->sent = max_u64(sent, 1);
    bundle->interval = lround(TICKS * fmax(bundle->sent * settings->lsu_operand_cycles, returned));
    bool shared = operation.space == SPACE_SHARED || operation.op == OP_LDMATRIX ||
                  operation.op == OP_STMATRIX;
    bundle->pipe = shared ? PIPE_SHARED : PIPE_GLOBAL;
    /* For a load with no active lanes, which still goes through the unit and back. */
    if (operation.op == OP_LD || operation.op == OP_ATOM)
        bundle->latency = settings->shared_latency;
    bundle->fills_shared = operation.op == OP_CP_ASYNC;
    bundle->loads_global = !shared && (operation.op == OP_LD || operation.op == OP_CP_ASYNC);
}

static void plan_wgmma(const struct planner *planner, const struct insn *insn,
                       struct bundle_plan *bundle)
{
    unsigned columns = wgmma_columns(insn);
    bundle->latency = 1; /* the program waits for its group, and not for its registers */
    bundle->interval = lround(TICKS * planner->settings->wgmma_column_cycles * columns);
    bundle->wide_sums = insn->operation.type != TYPE_F16;
    bundle->b_wavefronts = columns * wgmma_column_bytes(insn) / LINE_BYTES;
    if (insn->src[WGMMA_A].type == TYPE_B64)
        bundle->a_wavefronts = WARPGROUP_WARPS * WGMMA_ROWS * WGMMA_ROW_BYTES / LINE_BYTES;
}

static void plan_group_wait(const struct insn *insn, enum group_kind kind,
                            struct bundle_plan *bundle)
{
    bundle->group_waits |= 1 << kind;
    bundle->group_level = min_u64(insn->src[0].value, UINT8_MAX);
}

static void plan_operation(const struct planner *planner, const struct insn *insn,
                           enum timing_class class, struct bundle_plan *bundle)
{
    struct operation operation = insn->operation;
    bundle->flops = insn_flops(insn).count ? insn_flops(insn) : bundle->flops;
    bundle->branches |= operation.op == OP_BRA || operation.op == OP_BRX;
    int64_t constant = insn_constant_address(planner->kernel, insn);
    bundle->constant = constant < 0 ? bundle->constant : (int32_t)constant;
    bundle->polls |= operation.op == OP_YIELD || operation.op == OP_SLEEP ||
                     (operation.op == OP_ATOM && insn->dst[0].kind == OPERAND_REGISTER) ||
                     (operation.op == OP_LD && operation.flags & FLAG_VOLATILE);
    if (class == TIMING_MEMORY && op_has(operation.op, LOADS | STORES))
        plan_access(planner, insn, bundle);
    switch (operation.op) {
    case OP_MMA:
    case OP_MMA_SPARSE:
        bundle->interval = lround(TICKS * mma_cycles(planner->settings, operation));
        if (planner->settings->sm_register_banks)
            bundle->holds_ports =
                1 + words_of(insn->src, MAX_SOURCES) / planner->settings->sm_register_banks;
        break;
    case OP_WGMMA: plan_wgmma(planner, insn, bundle); break;
    case OP_WGMMA_FENCE: bundle->effect = EFFECT_WGMMA_FENCE; break;
    case OP_WGMMA_COMMIT: bundle->effect = EFFECT_WGMMA_COMMIT; break;
    case OP_MATCH: bundle->effect = EFFECT_MATCH; break;
    case OP_INVALIDATE: bundle->invalidates = true; break;
    case OP_FENCE:
        bundle->effect = operation.variant == VARIANT_CTA ? EFFECT_BLOCK_FENCE : EFFECT_FENCE;
        break;
    case OP_CLUSTER_ARRIVE:
    case OP_BAR_SYNC:
    case OP_BAR_RED: bundle->effect = EFFECT_BARRIER; break;
    case OP_CP_COMMIT: bundle->effect = EFFECT_COMMIT; break;
    case OP_MBARRIER_WAIT: bundle->effect = EFFECT_MBARRIER; break;
    case OP_CP_ARRIVE: bundle->effect = EFFECT_ARRIVE_AFTER_COPIES; break;
    case OP_MAP_PREFETCH:
    case OP_BULK_LOAD:
    case OP_BULK_STORE:
    case OP_BULK_SHARE:
    case OP_BULK_PREFETCH: bundle->effect = EFFECT_BULK_COPY; break;
    case OP_BULK_COMMIT: bundle->effect = EFFECT_BULK_COMMIT; break;
    case OP_CP_WAIT: plan_group_wait(insn, GROUP_COPY, bundle); break;
    case OP_BULK_WAIT: plan_group_wait(insn, GROUP_BULK, bundle); break;
    case OP_WGMMA_WAIT: plan_group_wait(insn, GROUP_WGMMA, bundle); break;
    default: break;
    }
}

static uint8_t add_token(struct planner *planner, uint8_t count, uint32_t token)
{
    if (count == UINT8_MAX)
        return count;
    *LIST_ADD(planner->plan->tokens) = token;
    return count + 1;
}

static uint8_t add_registers(struct planner *planner, uint8_t count, const struct operand *operand)
{
    uint32_t first = operand->index + (operand->type == TYPE_PRED ? planner->kernel->registers : 0);
    for (unsigned word = 0; operand->kind == OPERAND_REGISTER && word < operand_words(*operand);
         word++)
        count = add_token(planner, count, first + word);
    return count;
}

static uint8_t add_destinations(struct planner *planner, uint8_t count)
{
    for (const struct insn *insn = planner->first; insn < planner->end; insn++)
        for (unsigned i = 0; i < MAX_DESTINATIONS; i++)
            count = add_registers(planner, count, &insn->dst[i]);
    return count;
}

static void plan_scoreboard(struct planner *planner, struct bundle_plan *bundle)
{
    for (const struct insn *insn = planner->first; insn < planner->end; insn++) {
        struct operand *reads[MAX_READS];
        for (unsigned i = 0, count = insn_reads(insn, reads); i < count; i++)
            bundle->waits = add_registers(planner, bundle->waits, reads[i]);
    }
    bundle->waits = add_destinations(planner, bundle->waits);
    bundle->sets = add_destinations(planner, 0);
}

/* Each operand has a reuse cache for each bank, which any read there replaces. */
static void plan_banks(struct planner *planner, struct bundle_plan *bundle)
{
    const struct machine_insn *machine = planner->machine;
    unsigned banks = planner->settings->sm_register_banks;
    for (unsigned place = 0; place < OPERAND_PLACES; place++) {
        for (unsigned word = 0; word < min_u64(machine->reads[place].words, banks); word++) {
            unsigned number = machine->reads[place].first + word;
            unsigned *kept = &planner->kept[place][number % banks];
            unsigned bit = bundle->pipe < FIRST_QUEUE && !bundle->holds_ports
                               ? operand_bit(place, number % banks)
                               : 0;
            bundle->operands[0] |= bit;
            bundle->operands[1] |= *kept == 1 + number ? 0 : bit;
            *kept = machine->reuse >> place & 1 ? 1 + number : 0;
        }
    }
    if (machine->yield)
        memset(planner->kept, 0, sizeof planner->kept);
}

static void plan_control_bits(struct planner *planner, struct bundle_plan *bundle)
{
    const struct machine_insn *machine = planner->machine;
    /* A second pass through the pipe is not in the stall count. */
    if (machine->timing == TIMING_IMAD_WIDE)
        bundle->extra_passes = (unsigned)planner->settings->timing[TIMING_IMAD].interval;
    /* redux.latency includes the move out of a uniform register, which is an instruction here. */
    if (machine->timing == TIMING_REDUX)
        bundle->latency -=
            min_u64(planner->settings->timing[TIMING_INT].latency, bundle->latency - 1);
    bundle->yields = machine->yield;
    bundle->reads_mask = machine->reads_mask;
    bundle->stall = max_u64(machine->stall, machine->yield ? 2 : 1) + bundle->extra_passes;
    EACH_BIT (counter, machine->wait_mask & low_bits(DEPENDENCE_COUNTERS))
        bundle->waits = add_token(planner, bundle->waits, counter);
    if (machine->write_counter < DEPENDENCE_COUNTERS)
        bundle->sets = add_token(planner, 0, machine->write_counter);
    if (machine->read_counter < DEPENDENCE_COUNTERS)
        bundle->releases = add_token(planner, 0, machine->read_counter);
    plan_banks(planner, bundle);
}

static unsigned register_words(const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->type != TYPE_PRED ? operand_words(*operand)
                                                                           : 0;
}

/* A machine instruction lifts to several operations. It says itself what it reads, and its result
 * is that of the last. */
static void plan_energy(const struct planner *planner, enum timing_class class,
                        struct bundle_plan *bundle)
{
    const struct machine_insn *machine = planner->machine;
    double work = 1;
    unsigned read = 0, written = 0;
    for (const struct insn *insn = planner->first; insn < planner->end; insn++) {
        enum op op = insn->operation.op;
        if (op == OP_MMA || op == OP_MMA_SPARSE)
            work = tensor_work(insn->operation);
        else if (op == OP_WGMMA) /* a warp's 16 rows, to a depth of 32 bytes */
            work = wgmma_columns(insn) / (double)MMA_COLUMNS;
        struct operand *reads[MAX_READS];
        for (unsigned i = 0, count = machine ? 0 : insn_reads(insn, reads); i < count; i++)
            read += register_words(reads[i]);
        written = 0;
        for (unsigned i = 0; i < MAX_DESTINATIONS; i++)
            written += register_words(&insn->dst[i]);
    }
    for (unsigned i = 0; machine && i < COUNT_OF(machine->reads); i++)
        read += machine->reads[i].words;
    bundle->register_words = class == TIMING_UNIFORM ? 0 : read + written;
    bundle->lane_fj = lround(work * planner->settings->timing[class].energy_pj * 1000 / WARP_LANES);
}

/* An operation that stands for several machine instructions takes the time of them all. */
static void plan_sequence(const struct planner *planner, struct bundle_plan *bundle)
{
    unsigned cycles = 0;
    for (const struct insn *insn = planner->first; insn < planner->end; insn++) {
        bundle->extra_passes = max_u64(bundle->extra_passes, insn->extra_issues);
        cycles = max_u64(cycles, insn->extra_cycles);
    }
    bundle->latency += cycles;
    if (bundle->pipe == PIPE_BRANCH)
        bundle->stall += cycles;
    if (bundle->pipe == PIPE_INT)
        bundle->interval *= 1 + bundle->extra_passes;
}

static struct bundle_plan plan_bundle(struct planner *planner)
{
    enum timing_class class = bundle_class(planner);
    struct bundle_plan bundle = {
        .tokens = planner->plan->tokens.count,
        .stall = 1,
        .yields = true,
        .pipe = pipe_of(planner->settings, class),
        .busy_counter = busy_counter_of(pipe_of(planner->settings, class), class),
        .history_set = NO_HISTORY,
        .history_wait = NO_HISTORY,
        .latency = planner->settings->timing[class].latency,
        .interval = lround(TICKS * planner->settings->timing[class].interval),
        .constant = NO_CONSTANT,
    };
    const struct machine_insn *machine = planner->machine;
    if (machine) {
        uint8_t counter =
            machine->write_counter < NO_COUNTER ? machine->write_counter : machine->read_counter;
        bundle.history_set = planner->history_of[counter & NO_COUNTER];
        bundle.history_wait = planner->history_of[machine->drain_counter & NO_COUNTER];
        bundle.history_level = min_u64(machine->drain_level, HISTORY_LENGTH - 1);
    }
    for (const struct insn *insn = planner->first; insn < planner->end; insn++)
        plan_operation(planner, insn, class, &bundle);
    plan_energy(planner, class, &bundle);
    plan_sequence(planner, &bundle);
    if (machine && planner->control_bits)
        plan_control_bits(planner, &bundle);
    else
        plan_scoreboard(planner, &bundle);
    bundle.shares_ports =
        planner->has_wgmma &&
        ((bundle.pipe >= PIPE_INT && bundle.pipe <= PIPE_MULTIPLY) || bundle.pipe == PIPE_SFU);
    bundle.only_pipe = bundle.pipe < FIRST_QUEUE && !bundle.b_wavefronts && !bundle.shares_ports &&
                       !bundle.sets && !bundle.releases && !bundle.effect && !bundle.invalidates &&
                       !bundle.extra_passes && !bundle.holds_ports &&
                       bundle.history_set == NO_HISTORY;
    return bundle;
}

static void find_histories(struct planner *planner)
{
    for (size_t counter = 0; counter < COUNT_OF(planner->history_of); counter++)
        planner->history_of[counter] = NO_HISTORY;
    unsigned drained = 0;
    EACH_ITEM (machine, planner->kernel->machine)
        drained |= 1u << (machine->drain_counter & NO_COUNTER);
    EACH_BIT (counter, drained & low_bits(DEPENDENCE_COUNTERS))
        planner->history_of[counter] = planner->histories++;
}

/* A barrier of machine code stops its warp only at the next instruction that is not arithmetic. */
static uint8_t overlap_after(const struct program *program, const struct plan *plan,
                             uint32_t barrier)
{
    unsigned cycles = 0;
    for (uint32_t bundle = barrier + 1;
         program->bundles.items[bundle].pure_bundles && plan->bundles[bundle].only_pipe; bundle++)
        cycles += plan->bundles[bundle].stall;
    return min_u64(cycles, UINT8_MAX);
}

struct plan *plan_create(const struct program *program, const struct settings *settings)
{
    const struct kernel *kernel = program->kernel;
    struct plan *plan = NEW(struct plan);
    struct planner planner = {plan, kernel, settings,
                              settings->gpu_control_bits && kernel->machine.count};
    port_table_fill(&plan->ports, settings->sm_read_window);
    find_histories(&planner);
    EACH_ITEM (insn, kernel->insns)
        planner.has_wgmma |= insn->operation.op == OP_WGMMA;
    plan->first_history =
        planner.control_bits ? DEPENDENCE_COUNTERS : kernel->registers + kernel->predicates;
    plan->token_count = plan->first_history + planner.histories * HISTORY_LENGTH;
    plan->bundles = NEW_ARRAY(struct bundle_plan, program->bundles.count);
    LIST_RESERVE(plan->tokens, 1);
    uint32_t instructions = 0;
    for (uint32_t bundle = 0; bundle + 1 < program_bundles(program); bundle++) {
        planner.first = &kernel->insns.items[program->insn_of_bundle.items[bundle]];
        planner.end = &kernel->insns.items[program->insn_of_bundle.items[bundle + 1]];
        planner.machine = bundle < kernel->machine.count ? &kernel->machine.items[bundle] : NULL;
        plan->bundles[bundle] = plan_bundle(&planner);
        plan->bundles[bundle].code_line = instructions / CODE_LINE_INSTRUCTIONS;
        instructions += !program->bundles.items[bundle].no_issue + planner.first->extra_issues;
    }
    if (instructions / CODE_LINE_INSTRUCTIONS >= settings->icache_bytes / CODE_LINE_BYTES)
        plan->fetched_lines = instructions / CODE_LINE_INSTRUCTIONS + 1;
    for (uint32_t bundle = 0; bundle + 1 < program_bundles(program); bundle++) {
        const struct bundle_plan *next = &plan->bundles[bundle + 1];
        if (planner.control_bits && plan->bundles[bundle].effect == EFFECT_BARRIER)
            plan->bundles[bundle].overlap = overlap_after(program, plan, bundle);
        plan->bundles[bundle].back_to_back =
            plan->bundles[bundle].only_pipe && program->bundles.items[bundle].pure_bundles &&
            !program->bundles.items[bundle + 1].no_issue && !next->waits && !next->loads_global &&
            next->history_wait == NO_HISTORY && !next->group_waits &&
            (next->constant == NO_CONSTANT || next->pipe == PIPE_ADU) &&
            (!plan->fetched_lines || next->code_line == plan->bundles[bundle].code_line);
    }
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    free(plan->bundles);
    free(plan->tokens.items);
    free(plan);
}
