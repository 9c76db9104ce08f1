/* The end of an epoch: what the SMs have posted is put in order of (cycle, SM) and served. Groups
 * share no line and no L2 unit, so how many there are changes nothing. */
#include "sim/device/checkpoint.h"
#include "sim/device/machine.h"

/* With less mail than this, waking other threads costs more than it saves. Looking into four
 * outboxes takes as long as a piece of mail. */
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
        if (chip->checkpoint)
            checkpoint_before_store(chip->checkpoint, group, sorted[i]);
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
        if ((sorter->merged_sectors[i] = merged))
            outbox->merged_sectors = merged;
    }
}

/* Other threads wrote it. Asking for all of it at once is far quicker than missing on each piece.
 */
static void prefetch_mail(const struct chip *chip, unsigned group)
{
    enum { FIRST_BYTES = 4 * CACHE_LINE };
    EACH_ITEM (sm, chip->busy)
        __builtin_prefetch(&(*sm)->outboxes[group]);
    EACH_ITEM (sm, chip->busy) {
        const struct outbox *outbox = &(*sm)->outboxes[group];
        prefetch(outbox->entries.items,
                 min_u64(outbox->entries.count * sizeof *outbox->entries.items, FIRST_BYTES));
        prefetch(outbox->requests.items,
                 min_u64(outbox->requests.count * sizeof *outbox->requests.items, FIRST_BYTES));
    }
}

static void serve_group(void *context, unsigned group, unsigned worker)
{
    (void)worker;
    struct chip *chip = context;
    prefetch_mail(chip, group);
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
    const struct sm_summary *summaries = chip->summaries;
    uint32_t read[chip->busy.count + 1];
    for (unsigned i = 0; i < chip->busy.count; i++) {
        read[i] = summaries[i].sectors_read;
        for (unsigned group = 0; read[i] && group < chip->design.groups; group++)
            read[i] -= chip->gpu->sorters[group].merged_sectors[i];
        uint32_t written = summaries[i].sectors_written;
        struct traffic *all = &gpcs[summaries[i].gpc];
        *all = (struct traffic){all->read + read[i], all->written + written,
                                all->readers + (read[i] > 0), all->writers + (written > 0)};
    }
    for (unsigned i = 0; i < chip->busy.count; i++) {
        struct l1 *l1 = &chip->busy.items[i]->l1;
        uint32_t written = summaries[i].sectors_written;
        const struct traffic *all = &gpcs[summaries[i].gpc];
        l1->read_cycles = sector_cycles(settings->l1_read_bytes, settings->gpc_read_bytes,
                                        all->read - read[i], all->readers - (read[i] > 0), cycles);
        l1->write_cycles =
            sector_cycles(settings->l1_write_bytes, settings->gpc_write_bytes,
                          all->written - written, all->writers - (written > 0), cycles);
    }
}

void exchange_mail(struct chip *chip, uint64_t end)
{
    struct gpu *gpu = chip->gpu;
    size_t mail = 0;
    for (unsigned i = 0; i < chip->busy.count; i++)
        mail += chip->summaries[i].mail;
    bool shares = mail && mail + chip->busy.count * gpu->groups / 4 >= WORTH_SHARING;
    if (shares)
        workers_run(gpu->workers, gpu->groups, false, serve_group, chip);
    for (unsigned group = 0; mail && !shares && group < gpu->groups; group++)
        serve_group(chip, group, 0);
    share_gpc_paths(chip, (double)(end - chip->cycle));
}
