/* What each bundle waits for and what it costs, worked out once for a kernel and a GPU. */
#pragma once

#include "sim/exec/program.h"
#include "sim/launch/result.h"
#include "sim/sm/register_file.h"

/* Each scheduler's pipes. From PIPE_SFU on they are queues in front of slower or shared units. */
enum SMALL pipe {
    PIPE_NONE,
    PIPE_INT,
    PIPE_FP32,
    PIPE_MULTIPLY,
    PIPE_WIDE, /* FP64 and tensor */
    PIPE_UNIFORM,
    PIPE_BRANCH,
    PIPE_SFU,
    PIPE_ADU,
    PIPE_SHARED,
    PIPE_GLOBAL,
    PIPE_COUNT,
    FIRST_QUEUE = PIPE_SFU,
};

enum SMALL bundle_effect {
    EFFECT_NONE,
    EFFECT_MATCH,
    EFFECT_COMMIT,
    EFFECT_WGMMA_FENCE,
    EFFECT_WGMMA_COMMIT,
    EFFECT_ARRIVE_AFTER_COPIES,
    EFFECT_BULK_COPY,
    EFFECT_BULK_COMMIT,
    EFFECT_MBARRIER,
    EFFECT_BARRIER,
    EFFECT_BLOCK_FENCE,
    EFFECT_FENCE
};

/* A warp commits its asynchronous work in groups, and waits for all but the last few of a kind. */
enum SMALL group_kind { GROUP_COPY, GROUP_BULK, GROUP_WGMMA, GROUP_KINDS };

enum {
    NO_CONSTANT = -1,
    NO_HISTORY = 0xff,
    HISTORY_LENGTH = 64,
    CONSTANT_LINE_BYTES = 64,
    CODE_LINE_BYTES = 128,
    CODE_LINE_INSTRUCTIONS = 8
};

/* A token is something that a warp can wait for: a dependence counter of machine code or, under a
 * scoreboard, a register. A history holds a counter's latest uses, to wait for all but the last
 * few. */
struct bundle_plan {
    /* In plan.tokens: those that it waits for, sets when done, and sets once it has read. */
    uint32_t tokens;
    uint8_t waits, sets, releases;
    uint8_t stall;
    enum pipe pipe;
    enum bundle_effect effect;
    uint8_t extra_passes; /* further cycles for which it holds the dispatch port */
    bool yields, reads_mask, invalidates, loads_global, fills_shared;
    bool polls; /* as warpsim_view.polling has it */
    uint8_t history_set, history_wait, history_level;
    uint8_t group_waits, group_level; /* a bit for each kind; the groups that may be pending */
    bool only_pipe;                   /* it takes its pipe, and none of the rarer fields apply */
    bool
        back_to_back; /* it is that and pure, and the next bundle waits for nothing but its stall */
    bool shares_ports;                  /* with a wgmma that is running */
    uint8_t a_wavefronts, b_wavefronts; /* of a wgmma's tiles in shared memory */
    bool wide_sums;                     /* a wgmma's are of 32 bits */
    uint8_t operands[2]; /* as in register_file.h: without and with those that the warp has kept */
    uint8_t holds_ports; /* cycles for which an mma keeps the other arithmetic out */
    uint8_t sent;        /* registers that an access reads */
    uint8_t overlap;     /* a barrier's: cycles of arithmetic that the warp does while it waits */
    bool branches, is_retry; /* the second is for a trial: see sim/advice/atomic_contention.c */
    enum counter busy_counter;
    struct flops flops;
    uint16_t latency;
    uint16_t register_words; /* that a lane reads and writes */
    uint32_t lane_fj;        /* a lane's energy in the pipe, in femtojoules */
    uint32_t interval;       /* in ticks */
    uint32_t code_line;
    int32_t constant; /* the address that it reads */
};

struct plan {
    struct bundle_plan *bundles;
    LIST(uint32_t) tokens;
    uint32_t fetched_lines; /* of its code; 0 if they all fit in the instruction cache */
    uint32_t token_count;   /* for each warp, histories included */
    uint32_t first_history; /* the token at which they begin */
    struct port_table ports;
};

struct plan *plan_create(const struct program *program, const struct settings *settings);
void plan_free(struct plan *plan);
