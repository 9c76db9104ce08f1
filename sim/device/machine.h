/* The inside of a struct gpu. */
#pragma once

#include "sim/check/check.h"
#include "sim/device/chip.h"
#include "sim/device/queue.h"
#include "sim/device/workers.h"
#include "sim/sample/sampler.h"

/* A kernel as this GPU runs it. */
struct prepared {
    struct program *program;
    struct plan *plan;
};

struct loaded_module {
    struct module *module;
    char **variables;
    char *constants; /* all banks */
    uint32_t bank_bytes[CONST_BANKS];
    struct prepared *kernels; /* for each entry, once it has been launched */
    size_t kernel_count;
};

/* Where one group of requests and stores is put in order. */
struct sorter {
    _Alignas(CACHE_LINE) LIST(void *) items;
    uint32_t *merged_sectors; /* among each busy SM's answers */
};

struct gpu {
    struct settings settings;
    struct run_options options;
    enum vector_width width;
    struct arena arena;
    struct written written; /* with options.check */
    LIST(struct loaded_module *) modules;
    struct advisor *advisor; /* with options.advise */
    struct queue queue;
    struct chip *chip;
    struct chip *twin;       /* for second looks; made on first use */
    struct sampler *sampler; /* with options.sample */
    uint64_t launches;

    struct workers *workers;
    struct slab memos; /* an access_memo for each worker */
    unsigned groups;
    struct sorter *sorters;
    LIST(struct workspace) spare_memory;
    LIST(void *) spare_barriers; /* of cooperative launches */
};

static inline bool gpu_interrupted(const struct gpu *gpu)
{
    return gpu->options.interrupt && *gpu->options.interrupt;
}

/* The set starts zeroed, and is destroyed in any case. */
bool policy_set_create(struct policy_set *set, const struct settings *settings,
                       const struct run_options *options, struct error *error);
void policy_set_destroy(struct policy_set *set);

/* Decodes an entry on first use. */
struct prepared *loader_prepare(struct gpu *gpu, struct loaded_module *loaded, size_t entry,
                                struct error *error);

/* Puts a launch's arguments and fixed values where its instructions read them: in the grid's pool
 * and its bank of parameters, which are its own. */
void loader_bind(struct grid *grid);
void loader_free(struct loaded_module *loaded);

/* Checks a launch and lays it out. NULL if this GPU cannot run it. */
struct execution *execution_create(struct gpu *gpu, const struct launch *launch,
                                   struct error *error);
void execution_free(struct gpu *gpu, struct execution *execution);

/* The host memory that a launch needs while it is on a chip. */
bool execution_take_memory(struct gpu *gpu, struct execution *execution, struct error *error);
void execution_return_memory(struct gpu *gpu, struct execution *execution);

/* Runs a launch alone on the twin, until it ends, cannot go on, or passes `most_instructions`.
 * False if it could not start. */
bool twin_run(struct gpu *gpu, struct execution *execution, struct checkpoint *checkpoint,
              double most_instructions, struct error *error);
bool twin_run_on(struct chip *twin, struct execution *execution, struct checkpoint *checkpoint,
                 double most_instructions, struct error *error); /* a twin with other policies */

/* Times each warp of a launch under round-robin, for a policy that asks, and undoes that run. False
 * only if the host refuses or interrupts. */
bool second_look(struct gpu *gpu, struct execution *execution, struct error *error);
