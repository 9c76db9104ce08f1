/* The probe kernel. Each block adds one to its SM's counter, stays for a while and takes it off
 * again. Ballast that never runs makes the compiler give it the registers that are wanted. */
#include "validate/probe.h"

#include <string.h>

#include "util/alloc.h"
#include "util/bits.h"
#include "util/text.h"

enum {
    REGISTER_STEP = 8,   /* a thread's share of the unit in which a warp gets registers */
    BARE_REGISTERS = 16, /* the probe needs no more, and so few never limit residency */
    MOST_REGISTERS = 255,
    MOST_SMS = 1024,
    STAY_CYCLES = 200000, /* many times what it takes to fill the GPU with blocks */
};

struct counters_on_device {
    uint32_t peak, finished, resident[MOST_SMS];
};

struct answer {
    struct block_needs needs;
    unsigned blocks;
};

struct probe {
    struct native *native;
    uint64_t counters;
    struct native_kernel kernels[MOST_REGISTERS + 1];
    LIST(struct answer) answers;
};

/* Once one block has finished, the GPU has been full, so the rest of the grid does not stay. */
static const char BODY[] = "  mov.u32 thread, %tid.x;\n"
                           "  setp.ne.u32 p, thread, 0;\n"
                           "  @p bra HOLD;\n"
                           "  mov.u32 sm, %smid;\n"
                           "  mad.wide.u32 mine, sm, 4, counters;\n"
                           "  atom.global.add.u32 count, [mine+8], 1;\n"
                           "  add.u32 count, count, 1;\n"
                           "  red.global.max.u32 [counters], count;\n"
                           "  ld.volatile.global.u32 finished, [counters+4];\n"
                           "  setp.ne.u32 p, finished, 0;\n"
                           "  @p bra LEAVE;\n"
                           "  ld.param.u32 stay, [stay_cycles];\n"
                           "  mov.u32 start, %clock;\n"
                           "STAY:\n"
                           "  nanosleep.u32 2000;\n"
                           "  mov.u32 now, %clock;\n"
                           "  sub.u32 now, now, start;\n"
                           "  setp.lt.u32 p, now, stay;\n"
                           "  @p bra STAY;\n"
                           "  st.volatile.global.u32 [counters+4], 1;\n"
                           "LEAVE:\n"
                           "  red.global.add.u32 [mine+8], -1;\n"
                           "  membar.gl;\n"
                           "HOLD:\n"
                           "  barrier.sync 0;\n"
                           "  ret;\n";

static char *probe_ptx(unsigned registers)
{
    unsigned ballast = registers > BARE_REGISTERS ? registers : 0;
    struct text text = {0};
    text_add(&text, ".version 7.0\n.target sm_70\n.address_size 64\n"
                    ".visible .entry probe(.param .u64 counters_at, .param .u32 stay_cycles)\n");
    if (ballast)
        text_add(&text, ".maxnreg %u\n", registers);
    text_add(&text,
             "{\n  .reg .pred p;\n  .reg .u64 counters, mine;\n"
             "  .reg .u32 thread, sm, count, finished, stay, start, now, ballast<%u>;\n"
             "  ld.param.u64 counters, [counters_at];\n"
             "  setp.eq.u64 p, counters, 0;\n  @p bra BALLAST;\n%sBALLAST:\n"
             "  mov.u32 thread, %%tid.x;\n  mad.wide.u32 mine, thread, 4, counters;\n",
             ballast + 1, BODY);
    for (unsigned i = 0; i < ballast; i++)
        text_add(&text, "  ld.volatile.global.u32 ballast%u, [mine+%u];\n", i, 4 * i);
    for (unsigned i = 0; i < ballast; i++)
        text_add(&text, "  st.volatile.global.u32 [mine+%u], ballast%u;\n", 4 * i, ballast - 1 - i);
    text_add(&text, "  ret;\n}\n");
    return text_finish(&text);
}

/* The most registers that take the same room as these. */
static unsigned same_room(uint64_t registers)
{
    return min_u64(round_up(max_u64(registers, BARE_REGISTERS), REGISTER_STEP), MOST_REGISTERS);
}

static const struct native_kernel *kernel_for(struct probe *probe, unsigned registers,
                                              struct error *error)
{
    struct native_kernel *kernel = &probe->kernels[registers];
    if (!kernel->handle) {
        char *ptx = probe_ptx(registers);
        uint64_t module;
        bool loaded = native_load(probe->native, ptx, strlen(ptx), &module, error) &&
                      native_find_kernel(probe->native, module, "probe", kernel, error);
        free(ptx);
        if (!loaded)
            return NULL;
    }
    if (same_room(kernel->registers) == registers)
        return kernel;
    error_set(error, ERROR_UNSUPPORTED, "the probe for %u registers was compiled to %u", registers,
              (unsigned)kernel->registers);
    return NULL;
}

static bool observe(struct probe *probe, struct block_needs needs, unsigned *blocks,
                    struct error *error)
{
    struct native *native = probe->native;
    struct counters_on_device counters = {0};
    const struct native_kernel *kernel = kernel_for(probe, needs.registers, error);
    if (!kernel ||
        (!probe->counters && !native_alloc(native, sizeof counters, &probe->counters, error)))
        return false;
    const struct card *card = native_card(native);
    const uint64_t arguments[] = {probe->counters, STAY_CYCLES};
    struct native_launch launch = {
        .kernel = kernel->handle,
        .grid = {card->sms * (card->sm_blocks + 1), 1, 1},
        .block = {needs.threads, 1, 1},
        .dynamic_shared_bytes = needs.shared_bytes,
        .arguments = arguments,
        .argument_bytes = sizeof arguments,
    };
    bool ok = native_write(native, probe->counters, &counters, sizeof counters, error) &&
              native_launch(native, &launch, NULL, NULL, error) &&
              native_read(native, probe->counters, &counters.peak, sizeof counters.peak, error);
    *blocks = counters.peak;
    return ok;
}

bool probe_residency(struct probe *probe, struct block_needs needs, unsigned *blocks,
                     struct error *error)
{
    needs.registers = same_room(needs.registers);
    EACH_ITEM (known, probe->answers)
        if (known->needs.threads == needs.threads && known->needs.registers == needs.registers &&
            known->needs.shared_bytes == needs.shared_bytes) {
            *blocks = known->blocks;
            return true;
        }
    if (!observe(probe, needs, blocks, error))
        return error_prefix(error, "the residency probe: ");
    *LIST_ADD(probe->answers) = (struct answer){needs, *blocks};
    return true;
}

struct probe *probe_create(struct native *native)
{
    struct probe *probe = NEW(struct probe);
    probe->native = native;
    return probe;
}

void probe_free(struct probe *probe)
{
    if (probe)
        free(probe->answers.items);
    free(probe);
}
