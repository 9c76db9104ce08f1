/* Puts the checker's steps into a decoded program. */
#include <string.h>

#include "sim/check/checker.h"

static row_handler *check_before(const struct step *step)
{
    enum op op = step->op.operation.op;
    if (op_has(op, LOADS | STORES))
        return step->op.operation.space == SPACE_CONST ? NULL : check_access;
    return op == OP_BAR_ARRIVE ? check_arrival : op == OP_WARPSYNC ? check_warp_barrier : NULL;
}

/* For the instructions that have no step of their own. */
static row_handler *check_instead(const struct kernel *kernel, const struct insn *insn,
                                  uint32_t slot)
{
    switch (insn->operation.op) {
    case OP_CP_COMMIT: return check_copies_committed;
    case OP_CP_WAIT: return check_copies_awaited;
    case OP_NOP: /* all that ptxas leaves of a __syncwarp where it knows that the warp is whole */
        return slot < kernel->machine.count && strcmp(kernel->machine.items[slot].text, "NOP") == 0
                   ? check_converged_barrier
                   : NULL;
    default: return NULL;
    }
}

/* The copy of a step has its operands and its guard. */
static void add_checked(struct program *program, const struct step *step)
{
    row_handler *handler = check_before(step);
    if (handler) {
        struct step check = *step;
        *(check.unguarded ? &check.unguarded : &check.op.run) = handler;
        *LIST_ADD(program->steps) = check;
    }
    *LIST_ADD(program->steps) = *step;
}

void check_instrument(struct program *program)
{
    const struct kernel *kernel = program->kernel;
    program_find_dropped(program);
    __typeof__(program->steps) plain = program->steps;
    program->steps = (__typeof__(plain)){0};
    struct slot *slots = program->slots.items;
    for (uint32_t slot = 0, insn = 0; slot < program_slots(program); slot++) {
        uint32_t first = slots[slot].step;
        slots[slot].step = program->steps.count;
        for (uint32_t step = first; step < slots[slot + 1].step; step++)
            add_checked(program, &plain.items[step]);
        for (; insn < kernel->insns.count && program->slot_of_insn.items[insn] == slot; insn++) {
            row_handler *handler = check_instead(kernel, &kernel->insns.items[insn], slot);
            if (handler)
                *LIST_ADD(program->steps) = (struct step){.op.run = handler, .insn = insn};
        }
    }
    slots[program_slots(program)].step = program->steps.count;
    free(plain.items);
}
