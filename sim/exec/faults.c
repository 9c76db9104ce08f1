/* Telling the user where a kernel went wrong. */
#include "isa/source.h"
#include "sim/exec/core.h"

struct error *core_fault(struct core *core, const struct step *step, unsigned lane,
                         enum error_kind kind)
{
    struct error *error = core->faulted ? &core->later_fault : &core->fault;
    core->faulted = true;
    core->events |= EVENT_FAULT;
    const struct grid *grid = core->grid;
    const uint32_t *block = core->warp->block->id;
    const row *thread = grid->thread_ids[core->warp->number];
    char *name = demangle(grid->program->kernel->name);
    error_set(error, kind, "kernel %.300s, ", name);
    free(name);
    program_describe(grid->program, step->insn, error);
    error_append(error, ", block (%u,%u,%u), thread (%u,%u,%u): ", block[0], block[1], block[2],
                 thread[0].lane[lane], thread[1].lane[lane], thread[2].lane[lane]);
    return error;
}

static void describe_barrier(const struct core *core, const struct warp *warp, struct error *error)
{
    const struct block *block = warp->block;
    for (unsigned number = 0; number < BLOCK_BARRIERS; number++) {
        const struct block_barrier *barrier = &block->barriers[number];
        if (!(barrier->waiting >> warp->slot & 1))
            continue;
        error_append(error, " %u", number);
        if (barrier->expected) {
            error_append(error, ", which has %u of its %u threads", barrier->arrived,
                         barrier->expected);
            continue;
        }
        error_append(error, " for warps");
        EACH_BIT (slot, block->running & ~barrier->waiting)
            error_append(error, " %u", core->warps[slot].number);
    }
}

static void describe_path(const struct core *core, const struct warp *warp, const struct path *path,
                          struct error *error)
{
    const struct program *program = core->grid->program;
    const uint32_t *block = warp->block->id;
    error_append(error, "\n  block (%u,%u,%u), warp %u, lanes %08x: at ", block[0], block[1],
                 block[2], warp->number, path->lanes);
    program_describe(program, path->wait ? path->step->insn : program->insn_of_slot.items[path->pc],
                     error);
    if (path->wait == WAIT_CONVERGE) {
        error_append(error, ", waiting to reconverge");
    } else if (path->wait == WAIT_MEMBERS) {
        error_append(error, ", waiting for lanes %08x", path->members & warp->live & ~path->lanes);
    } else if (path->wait == WAIT_BLOCK) {
        error_append(error, ", waiting at barrier");
        describe_barrier(core, warp, error);
    }
}

void core_describe_warps(const struct core *core, uint64_t slots, struct error *error)
{
    enum { MOST_WARPS = 8 };
    unsigned shown = 0;
    EACH_BIT (slot, slots) {
        const struct warp *warp = &core->warps[slot];
        if (shown++ == MOST_WARPS) {
            error_append(error, "\n  and %u more warps", bit_count(slots) - MOST_WARPS);
            return;
        }
        if (warp->seen.active)
            describe_path(core, warp, &(struct path){warp->seen.pc, warp->seen.active}, error);
        for (unsigned i = 0; i < warp->path_count; i++)
            describe_path(core, warp, &warp->paths[i], error);
    }
}
