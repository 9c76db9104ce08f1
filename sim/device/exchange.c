/* The end of an epoch: what the SMs have posted is put in order of (cycle, SM) and served. Groups
 * share no line and no L2 unit, so how many there are changes nothing. */
#include "sim/device/machine.h"

/* With less mail than this, waking other threads costs more than it saves. */
enum { WORTH_SHARING = 256 };

/* Turns the counts of each cycle into the places where its items begin. */
static void **make_room(struct sorter *sorter, uint32_t places[LONGEST_EPOCH])
{
    uint32_t total = 0;
    for (unsigned cycle = 0; cycle < LONGEST_EPOCH; cycle++) {
        total += places[cycle];
        places[cycle] = total - places[cycle];
    }
    sorter->items.count = 0;
    LIST_RESERVE(sorter->items, total);
    sorter->items.count = total;
    return sorter->items.items;
}

static void apply_journals(struct chip *chip, unsigned group)
{
    enum { LOOKAHEAD = 8 };
    struct sorter *sorter = &chip->gpu->sorters[group];
    uint32_t places[LONGEST_EPOCH] = {0};
    for (unsigned i = 0; i < chip->busy.count; i++)
        EACH_ITEM (entry, chip->busy.items[i]->outboxes[group].entries)
            places[entry->cycle]++;
    void **sorted = make_room(sorter, places);
    for (unsigned i = 0; i < chip->busy.count; i++)
        EACH_ITEM (entry, chip->busy.items[i]->outboxes[group].entries)
            sorted[places[entry->cycle]++] = entry->entry;
    for (size_t i = 0; i < sorter->items.count; i++) {
        if (i + 2 * LOOKAHEAD < sorter->items.count) {
            __builtin_prefetch(sorted[i + 2 * LOOKAHEAD]);
            const struct journal_entry *coming = sorted[i + LOOKAHEAD];
            __builtin_prefetch(coming->line, 1);
            __builtin_prefetch(coming->line + CACHE_LINE, 1);
            __builtin_prefetch(coming->data + CACHE_LINE);
        }
        journal_apply(sorted[i]);
    }
}

static void answer_requests(struct chip *chip, unsigned group)
{
    struct gpu *gpu = chip->gpu;
    struct sorter *sorter = &gpu->sorters[group];
    uint64_t start = chip->cycle;
    uint32_t places[LONGEST_EPOCH] = {0};
    for (unsigned i = 0; i < chip->busy.count; i++)
        EACH_ITEM (request, chip->busy.items[i]->outboxes[group].requests)
            places[request->time - start]++;
    void **sorted = make_room(sorter, places);
    for (unsigned i = 0; i < chip->busy.count; i++)
        EACH_ITEM (request, chip->busy.items[i]->outboxes[group].requests)
            sorted[places[request->time - start]++] = request;
    (*VECTOR_PICK(l2_serve, gpu->width))(&chip->l2, sorted, sorter->items.count);
    for (unsigned i = 0; i < chip->busy.count; i++) {
        struct outbox *outbox = &chip->busy.items[i]->outboxes[group];
        uint32_t merged = 0;
        EACH_ITEM (request, outbox->requests)
            merged += request->traffic.merged;
        outbox->merged_sectors = merged;
    }
}

static void serve_group(void *context, unsigned group, unsigned worker)
{
    (void)worker;
    struct chip *chip = context;
    apply_journals(chip, group);
    answer_requests(chip, group);
}

/* What is left of a GPC's path after the others' traffic, but never less than a fair share. */
static double sector_cycles(double own_bytes, double gpc_bytes, double others_sectors,
                            unsigned others, double cycles)
{
    double left =
        later(gpc_bytes - others_sectors * SECTOR_BYTES / cycles, gpc_bytes / (others + 1));
    return SECTOR_BYTES / fmin(left, own_bytes);
}

static void share_gpc_paths(const struct chip *chip, double cycles)
{
    const struct settings *settings = chip->design.settings;
    struct traffic {
        unsigned read, written, readers, writers;
    } gpcs[divide_up(settings->sm_count, settings->gpc_sms)];
    for (size_t gpc = 0; gpc < COUNT_OF(gpcs); gpc++)
        gpcs[gpc] = (struct traffic){0};
    for (unsigned i = 0; i < chip->busy.count; i++) {
        struct l1 *l1 = &chip->busy.items[i]->l1;
        for (unsigned group = 0; group < chip->design.groups; group++)
            l1->sectors_read -= chip->busy.items[i]->outboxes[group].merged_sectors;
        struct traffic *all = &gpcs[chip->busy.items[i]->gpc];
        *all = (struct traffic){all->read + l1->sectors_read, all->written + l1->sectors_written,
                                all->readers + (l1->sectors_read > 0),
                                all->writers + (l1->sectors_written > 0)};
    }
    for (unsigned i = 0; i < chip->busy.count; i++) {
        struct l1 *l1 = &chip->busy.items[i]->l1;
        const struct traffic *all = &gpcs[chip->busy.items[i]->gpc];
        l1->read_cycles = sector_cycles(settings->l1_read_bytes, settings->gpc_read_bytes,
                                        all->read - l1->sectors_read,
                                        all->readers - (l1->sectors_read > 0), cycles);
        l1->write_cycles = sector_cycles(settings->l1_write_bytes, settings->gpc_write_bytes,
                                         all->written - l1->sectors_written,
                                         all->writers - (l1->sectors_written > 0), cycles);
    }
}

void exchange_mail(struct chip *chip, uint64_t end)
{
    struct gpu *gpu = chip->gpu;
    size_t mail = 0;
    EACH_ITEM (sm, chip->busy)
        mail += (*sm)->core.journal.entries.count + ((*sm)->l1.sent - (*sm)->l1.answered) +
                ((*sm)->copies.sent - (*sm)->copies.answered);
    if (mail >= WORTH_SHARING)
        workers_run(gpu->workers, gpu->groups, false, serve_group, chip);
    for (unsigned group = 0; mail && mail < WORTH_SHARING && group < gpu->groups; group++)
        serve_group(chip, group, 0);
    share_gpc_paths(chip, (double)(end - chip->cycle));
}
