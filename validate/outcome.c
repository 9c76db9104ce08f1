/* Gathering an outcome's launches by kernel. */
#include "validate/outcome.h"

#include <string.h>

void outcome_free(struct outcome *outcome)
{
    EACH_ITEM (buffer, outcome->buffers)
        digest_free(buffer);
    EACH_ITEM (use, outcome->kernels)
        free(use->name);
    printed_free(&outcome->printed);
    free(outcome->buffers.items);
    free(outcome->kernels.items);
    free(outcome->launches.items);
    free(outcome->name);
    free(outcome->failure);
    *outcome = (struct outcome){0};
}

struct kernel_use *outcome_find(const struct outcome *outcome, const struct kernel_use *like)
{
    EACH_ITEM (use, outcome->kernels)
        if (use->source == like->source && use->threads == like->threads &&
            use->dynamic_shared_bytes == like->dynamic_shared_bytes &&
            strcmp(use->name, like->name) == 0)
            return use;
    return NULL;
}

struct kernel_use *outcome_launched(struct outcome *outcome, const struct kernel_use *like)
{
    struct kernel_use *use = outcome_find(outcome, like);
    if (!use) {
        use = LIST_ADD(outcome->kernels);
        *use = *like;
        use->name = text_copy(like->name);
    }
    use->launches++;
    *LIST_ADD(outcome->launches) = use - outcome->kernels.items;
    return use;
}

void outcome_trim(struct outcome *outcome, uint64_t samples)
{
    EACH_ITEM (buffer, outcome->buffers)
        digest_trim(buffer, samples);
    printed_trim(&outcome->printed, samples);
}

void kernel_use_add_time(struct kernel_use *use, double cycles, double achieved_occupancy_pct)
{
    use->cycles += cycles;
    if (use->cycles > 0)
        use->achieved_occupancy_pct +=
            (achieved_occupancy_pct - use->achieved_occupancy_pct) * cycles / use->cycles;
}
