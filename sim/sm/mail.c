/* Traffic between an SM and the rest of the GPU, which moves once in each epoch. */
#include "sim/sm/observer.h"

static struct sm_request *request_at(const struct l1 *l1, uint32_t number)
{
    return &l1->ring[number & l1->ring_mask];
}

static unsigned sectors_out(const struct touch *touch)
{
    return touch->kind == TOUCH_WRITE ? count_sectors(touch->sectors) : touch->sector_passes;
}

void l1_schedule(struct sm *sm)
{
    struct l1 *l1 = &sm->l1;
    const struct settings *settings = sm->settings;
    while (l1->scheduled < l1->made) {
        struct sm_request *request = request_at(l1, l1->scheduled + 1);
        const struct touch *touch = &request->touch;
        uint32_t credits = touch->kind == TOUCH_COPY ? settings->l1_requests : l1->credits;
        if (l1->scheduled - l1->answered >= credits)
            return;
        l1->scheduled++;
        if (sm->design->cold)
            l1->out_free = later(l1->out_free, translated_at(sm, request));
        uint64_t credited =
            l1->scheduled > credits ? request_at(l1, l1->scheduled - credits)->time : 0;
        double start = later((double)(int64_t)max_u64(request->time, credited), l1->out_free);
        /* Data that covers part of a sector travels with a byte mask. */
        bool masked = touch->kind == TOUCH_WRITE ? whole_sectors(touch->words) != touch->sectors
                                                 : touch->words & (touch->words - 1);
        l1->out_free = start + later(touch->sectors ? settings->l1_request_interval : 0,
                                     (sectors_out(touch) + masked) * l1->write_cycles);
        request->time = (int64_t)start;
        sm->lsu_free = later(sm->lsu_free, start - (double)(int64_t)settings->l1_buffer_cycles);
    }
}

/* The trip that confirms a launch's last stores is part of gpu.launch_cycles. */
static void credit_answer(const struct sm_request *request, const struct request *answer)
{
    struct tenant *tenant = request->tenant;
    struct counters *counters = &tenant->counters;
    const struct settings *settings = tenant->sm->settings;
    tenant->last_cycle = max_u64(tenant->last_cycle, answer->time - settings->l2_latency);
    /* More sectors than were asked for show a visit to a slice in each partition. */
    unsigned sectors = answer->traffic.sectors;
    counters->l2_visits += (sectors > 0) + (sectors > count_sectors(request->touch.sectors));
    counters->l2_sectors += answer->traffic.sectors;
    counters->l2_hit_sectors += answer->traffic.hits;
    counters->dram_read_bytes += (uint64_t)answer->traffic.dram_read * SECTOR_BYTES;
    counters->dram_write_bytes += (uint64_t)answer->traffic.dram_written * SECTOR_BYTES;
}

/* The path back from L2 is a queue like those of L2 itself, entered at the departure. L1 and the
 * copy unit share it. */
static void queue_answers(struct sm *sm)
{
    struct l1 *l1 = &sm->l1;
    const struct copy_unit *unit = &sm->copies;
    double own_cycles = SECTOR_BYTES / sm->settings->l1_read_bytes;
    for (uint64_t copy = unit->answered; l1->answered < l1->sent || copy < unit->sent;) {
        bool from_l1 = copy == unit->sent ||
                       (l1->answered < l1->sent && request_at(l1, l1->answered + 1)->time <=
                                                       copy_request_at(unit, copy + 1)->time);
        struct sm_request *request =
            from_l1 ? request_at(l1, ++l1->answered) : copy_request_at(unit, ++copy);
        if (request->touch.answered) {
            unsigned sectors = count_sectors(request->touch.sectors);
            double start =
                occupy(&l1->in_free, (double)(int64_t)request->time, sectors * own_cycles);
            if (request->touch.kind != TOUCH_MERGED)
                start = later(start, occupy(&l1->gpc_free, (double)(int64_t)request->time,
                                            sectors * l1->read_cycles));
            request->time = (int64_t)start + sm->settings->l2_latency;
        }
    }
}

static struct sm_request *request_of(struct sm *sm, const struct request *answer)
{
    return answer->number & FROM_COPY_UNIT ? copy_request_at(&sm->copies, answer->number)
                                           : request_at(&sm->l1, answer->number);
}

static void mark_merged(struct sm *sm, struct outbox *outbox)
{
    for (const struct request *answer = outbox->requests.items; outbox->merged_sectors; answer++) {
        if (answer->traffic.merged)
            request_of(sm, answer)->touch.kind = TOUCH_MERGED;
        outbox->merged_sectors -= answer->traffic.merged;
    }
}

static void take_answers(struct sm *sm)
{
    struct l1 *l1 = &sm->l1;
    for (unsigned group = 0; group < sm->design->groups; group++)
        mark_merged(sm, &sm->outboxes[group]);
    queue_answers(sm);
    for (struct outbox *outbox = sm->outboxes; outbox < sm->outboxes + sm->design->groups;
         outbox++) {
        EACH_ITEM (answer, outbox->requests) {
            struct sm_request *request = request_of(sm, answer);
            request->time = max_u64(request->time, answer->time);
            l1->latest_answer = max_u64(l1->latest_answer, request->time);
            credit_answer(request, answer);
        }
        outbox->requests.count = outbox->entries.count = 0;
    }
    while (l1->links_resolved < l1->links_made) {
        struct link *link = &l1->links[(l1->links_resolved + 1) & l1->link_mask];
        if (link->request > l1->answered)
            break;
        token_time(l1, (struct token){request_at(l1, link->request)->time, link->previous},
                   &link->time);
        l1->links_resolved++;
    }
    copy_unit_take_answers(sm);
    completions_resolve(sm);
    if (l1->coming.time <= sm->core.epoch_start) {
        l1->past = l1->coming;
        l1->coming = (struct watermark){l1->answered, l1->links_resolved, l1->latest_answer};
    }
}

void sm_receive(struct sm *sm)
{
    if (!sm->has_mail)
        return;
    sm->has_mail = false;
    take_answers(sm);
    l1_schedule(sm);
    copy_unit_schedule(sm);
    EACH_BIT (slot, core_receive(&sm->core)) {
        sm_select_tenant_of(sm, slot);
        core_select(&sm->core, &sm->core.warps[slot]);
        core_resume(&sm->core);
    }
}

static void post_request(struct sm *sm, const struct sm_request *request, uint32_t number)
{
    if (!request->touch.sectors)
        return;
    const struct sm_design *design = sm->design;
    uint32_t unit = l2_unit_of(design->l2, request->touch.line);
    struct outbox *outbox = &sm->outboxes[design->groups > 1 ? unit % design->groups : 0];
    uint64_t time = max_u64(request->time, sm->core.epoch_start);
    unsigned sectors = request->touch.answered ? count_sectors(request->touch.sectors) : 0;
    uint64_t backlog =
        (int64_t)occupy(&sm->l1.gpc_expected, (double)(int64_t)time, sectors * sm->l1.read_cycles) -
        time;
    *LIST_ADD(outbox->requests) =
        (struct request){time,
                         {request->touch},
                         number,
                         unit,
                         sm->gpc % MOST_GPCS,
                         min_u64(backlog, sm->settings->gpc_merge_backlog) / BACKLOG_CYCLES};
    sm->l1.sectors_read += sectors;
    sm->l1.sectors_written += sectors_out(&request->touch);
}

void sm_post(struct sm *sm)
{
    const struct sm_design *design = sm->design;
    struct l1 *l1 = &sm->l1;
    sm_credit_tenant(sm);
    EACH_ITEM (entry, sm->core.journal.entries) {
        unsigned group = spread((uint64_t)entry->line / (PAGE_LINES * LINE_BYTES), design->groups);
        *LIST_ADD(sm->outboxes[group].entries) = (struct posted_entry){entry, entry->cycle};
    }
    l1->sectors_read = l1->sectors_written = 0;
    l1->gpc_expected = l1->gpc_free;
    while (l1->sent < l1->scheduled && request_at(l1, l1->sent + 1)->time < sm->core.epoch_end) {
        l1->sent++;
        post_request(sm, request_at(l1, l1->sent), l1->sent);
    }
    for (struct copy_unit *unit = &sm->copies; unit->sent < unit->scheduled;) {
        unit->sent++;
        post_request(sm, copy_request_at(unit, unit->sent), unit->sent | FROM_COPY_UNIT);
    }
    sm->has_mail = sm->core.journal.entries.count || sm->core.journal.deferred_count ||
                   l1->answered != l1->sent || copy_unit_is_busy(&sm->copies);
}

uint64_t sm_idle_until(const struct sm *sm)
{
    const struct l1 *l1 = &sm->l1;
    if (sm->has_mail || sm->core.released || l1->scheduled != l1->made)
        return 0;
    if (!sm->timed)
        return sm->core.running & ~core_held(&sm->core) ? 0 : NEVER;
    uint64_t until = l1->sent < l1->scheduled ? request_at(l1, l1->sent + 1)->time : NEVER;
    until = min_u64(until, sm->completions.next);
    EACH_BIT (slot, sm->after_epoch)
        until = min_u64(until, sm->wake[slot]);
    EACH_BIT (slot, sm->parked)
        until = sm->wake[slot] > l1->links_resolved ? until : 0;
    return until;
}
