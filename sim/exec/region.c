#include "sim/exec/region.h"

#include <inttypes.h>

static void describe_offset(const struct core *core, struct region region, uint32_t place,
                            struct error *error)
{
    const struct kernel *kernel = core->grid->program->kernel;
    int32_t offset = (int32_t)(place - region.first);
    if (region.space == SPACE_LOCAL && offset < 0 && kernel->unbounded_stack) {
        error_append(error, "below the thread's %u bytes of stack: stack overflow", region.end);
        return;
    }
    const char *owner = region.space == SPACE_SHARED  ? "the block's"
                        : region.space == SPACE_LOCAL ? "the thread's"
                                                      : "the bank's";
    error_append(error, "at offset %d of %s %u bytes", offset, owner, region.end - region.first);
}

void region_fault(struct core *core, const struct step *step, unsigned lane, uint64_t address,
                  unsigned size)
{
    /* printf and assert read their texts at generic addresses. */
    struct region region =
        region_at(core, step->transfer.units ? step->op.operation.space : SPACE_GENERIC, address);
    uint64_t offset = address - region.origin;
    bool inside = offset >= region.first && offset + size <= region.end && offset < region.end;
    bool misaligned = inside && address % size;
    struct error *error =
        core_fault(core, step, lane, misaligned ? ERROR_MISALIGNED : ERROR_ADDRESS);
    error_append(error, "%s %s %s of %u byte%s ",
                 misaligned ? "misaligned"
                 : inside   ? "forbidden"
                            : "out-of-bounds",
                 space_names[region.space], use_names[step->transfer.use], size,
                 size == 1 ? "" : "s");
    if (region.space == SPACE_GLOBAL)
        arena_describe(core->grid->arena, address, size, error);
    else
        describe_offset(core, region, (uint32_t)offset, error);
}

bool region_read(struct core *core, const struct step *step, unsigned lane, uint64_t address,
                 void *bytes, unsigned size)
{
    for (char *byte = bytes; size--; byte++, address++) {
        struct region region = region_at(core, SPACE_GENERIC, address);
        uint64_t offset = address - region.origin;
        if (offset < region.first || offset >= region.end) {
            region_fault(core, step, lane, address, 1);
            return false;
        }
        if (region.space == SPACE_GLOBAL)
            *byte = journal_peek(&core->journal, region.memory + offset);
        else
            *byte = region.memory[region.space == SPACE_LOCAL ? local_byte(offset, lane) : offset];
    }
    return true;
}
