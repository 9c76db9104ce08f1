/* Compilers read more memory than a program asks for. That is no fault of the program's. */
#include "isa/passes/liveness.h"
#include "sim/exec/program.h"

struct loads {
    const struct kernel *kernel;
    uint32_t *dropped; /* for each instruction: its units that nothing reads */
};

static bool is_live(const struct live_point *point, uint32_t cell)
{
    for (uint32_t i = 0; i < point->count; i++)
        if (point->cells[i] == cell)
            return true;
    return false;
}

static void note_dropped(void *context, const struct live_point *point)
{
    const struct loads *loads = context;
    const struct insn *insn = &loads->kernel->insns.items[point->insn];
    if (insn->operation.op != OP_LD)
        return;
    uint32_t dropped = 0, units = 0;
    for (unsigned i = 0; i < MAX_DESTINATIONS; i++) {
        if (i < insn->destinations && insn->dst[i].kind == OPERAND_NONE) {
            dropped |= low_bits(type_words(insn->operation.type)) << units;
            units += type_words(insn->operation.type);
        }
        EACH_CELL (cell, loads->kernel, insn->dst[i])
            dropped |= !is_live(point, cell) << units++;
    }
    /* A load of which nothing is read is there for its own sake. */
    loads->dropped[point->insn] = dropped == low_bits(units) ? 0 : dropped;
}

void program_find_dropped(struct program *program)
{
    const struct kernel *kernel = program->kernel;
    if (program->dropped_known || kernel->isa == ISA_IR || !kernel->insns.count)
        return;
    program->dropped_known = true;
    struct loads loads = {kernel, NEW_ARRAY(uint32_t, kernel->insns.count)};
    struct error too_large;
    liveness_walk(kernel, note_dropped, &loads, &too_large);
    EACH_ITEM (step, program->steps) {
        struct transfer *transfer = &step->transfer;
        EACH_BIT (unit, transfer->units ? loads.dropped[step->insn] : 0)
            transfer->dropped |= low_bits(transfer->unit) << unit * transfer->unit;
    }
    free(loads.dropped);
}

static bool is_shared_load(const struct step *step)
{
    enum space space = step->op.operation.space;
    return step->transfer.units && step->transfer.use == USE_LOAD && !step->transfer.of_matrices &&
           (space == SPACE_SHARED || space == SPACE_GENERIC);
}

/* In PTX, a vector may end in elements that nothing reads, and be of wider ones than the array. */
static void excuse_vectors(struct program *program)
{
    bool has_vectors = false;
    EACH_ITEM (step, program->steps)
        has_vectors |= is_shared_load(step) && step->op.destinations > 1;
    if (!has_vectors)
        return;
    program_find_dropped(program);
    EACH_ITEM (step, program->steps) {
        struct transfer *transfer = &step->transfer;
        if (!is_shared_load(step) || step->op.destinations == 1)
            continue;
        unsigned last = highest_bit(low_bits(transfer->width) & ~transfer->dropped);
        transfer->asked_of_shared = last - last % transfer->unit + 1;
    }
}

/* Machine code keeps no trace of a vector's elements. Bytes, it picks out of a word with prmt. A
 * 16-bit atomic becomes a load and a swap of its word, at the address with bit 1 cleared. */
static void excuse_machine_code(struct program *program)
{
    bool picks_bytes = false, swaps = false, clears_bit_one = false;
    EACH_ITEM (insn, program->kernel->insns) {
        picks_bytes |= insn->operation.op == OP_PRMT;
        swaps |= insn->operation.variant == VARIANT_CAS;
        for (const struct operand *source = insn->src; source < insn->src + MAX_SOURCES; source++)
            clears_bit_one |= source->kind == OPERAND_IMMEDIATE && (uint32_t)source->value == ~2u;
    }
    EACH_ITEM (step, program->steps) {
        struct transfer *transfer = &step->transfer;
        bool of_a_word = transfer->width == sizeof(uint32_t) && transfer->use != USE_STORE;
        if (is_shared_load(step))
            transfer->asked_of_shared =
                of_a_word && picks_bytes ? sizeof(uint16_t) : transfer->unit;
        if (of_a_word && swaps && clears_bit_one)
            transfer->asked = transfer->asked_of_shared = sizeof(uint16_t);
    }
}

void program_find_asked(struct program *program)
{
    EACH_ITEM (step, program->steps)
        step->transfer.asked = step->transfer.asked_of_shared = step->transfer.width;
    if (program->kernel->isa == ISA_PTX)
        excuse_vectors(program);
    else if (program->kernel->isa == ISA_SASS)
        excuse_machine_code(program);
}
