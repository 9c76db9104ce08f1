#include "report/detail.h"

#include <inttypes.h>

#include "util/bits.h"
#include "util/text.h"

/* Launches that begin after this many have been kept have no spans. */
enum { MOST_SPANS_OF_A_RUN = 1 << 20 };

static void add_numbers(struct text *rows, const uint64_t *values, size_t count, char after)
{
    for (size_t i = 0; i < count; i++)
        text_add(rows, "%" PRIu64 "%c", values[i], i + 1 < count ? ',' : after);
}

static void set_rows(json_t *detail, const char *key, struct text *rows)
{
    char *text = text_finish(rows);
    json_object_set_new(detail, key, json_string_nocheck(text));
    free(text);
}

bool row_read(const char **text, uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!*text || !**text)
            return false;
        char *end;
        values[i] = strtoull(*text, &end, 10);
        *text = end + (*end != '\0');
    }
    return true;
}

static void add_profile(json_t *detail, const struct launch_result *result)
{
    struct text rows = {0};
    EACH_ITEM (bundle, result->profile) {
        uint64_t cycles = 0;
        for (int reason = 0; reason < STALL_COUNT; reason++)
            cycles += bundle->stalls[reason];
        if (!cycles)
            continue;
        const uint64_t counts[PROFILE_STALLS] = {bundle - result->profile.items,
                                                 bundle->issues,
                                                 bundle->lanes,
                                                 bundle->sectors,
                                                 bundle->wavefronts,
                                                 bundle->excess_sectors,
                                                 bundle->conflicts,
                                                 bundle->local_sectors,
                                                 bundle->splits};
        add_numbers(&rows, counts, COUNT_OF(counts), ',');
        add_numbers(&rows, bundle->stalls, STALL_COUNT, '\n');
    }
    set_rows(detail, "profile", &rows);
}

static void add_warps(json_t *detail, const struct launch_result *result)
{
    struct text rows = {0};
    EACH_ITEM (warp, result->warps) {
        const uint64_t counts[] = {warp->sm,    warp->block, warp->warp,  warp->slot,
                                   warp->start, warp->end,   warp->issues};
        add_numbers(&rows, counts, COUNT_OF(counts), ',');
        add_numbers(&rows, warp->stalls, STALL_COUNT, '\n');
    }
    set_rows(detail, "warps", &rows);
}

#define SPAN_FIELDS(X) \
    X(start) X(cycles) X(block) X(pc) X(active) X(sm) X(warp) X(slot) X(scheduler) X(reason)

static void add_spans(json_t *detail, const struct spans *spans)
{
    struct text rows = {0};
    EACH_ITEM (span, spans->list) {
#define AS_VALUE(field) span->field,
        const uint64_t values[] = {SPAN_FIELDS(AS_VALUE)};
        add_numbers(&rows, values, COUNT_OF(values), '\n');
    }
    set_rows(detail, "spans", &rows);
}

struct spans spans_read(const json_t *launch)
{
#define AS_COLUMN(field) COLUMN_##field,
#define FROM_COLUMN(field) .field = values[COLUMN_##field],
    enum { SPAN_FIELDS(AS_COLUMN) COLUMNS };
    struct spans spans = {0};
    const char *rows = json_string_value(detail_at(launch, "spans"));
    for (uint64_t values[COLUMNS]; row_read(&rows, values, COLUMNS);)
        if (values[COLUMN_reason] < STALL_COUNT && values[COLUMN_slot] < WARPSIM_SLOTS)
            *LIST_ADD(spans.list) = (struct trace_span){SPAN_FIELDS(FROM_COLUMN)};
    return spans;
}

const struct trace_span *spans_last_of_warp(const struct spans *spans,
                                            const struct trace_span *first)
{
    const struct trace_span *last = first, *end = spans->list.items + spans->list.count;
    while (last + 1 < end && last[1].block == first->block && last[1].warp == first->warp)
        last++;
    return last;
}

static int span_order(const void *one, const void *other)
{
    const struct trace_span *a = one, *b = other;
    return a->sm - b->sm ?: a->slot - b->slot ?: (a->start > b->start) - (a->start < b->start);
}

static struct spans sorted_spans(const struct launch_result *result, uint64_t last_cycle)
{
    struct spans spans = {0};
    EACH_ITEM (span, result->trace) {
        if (span->start > last_cycle)
            continue;
        struct trace_span *kept = LIST_ADD(spans.list);
        *kept = *span;
        kept->cycles = min_u64(span->cycles - 1, last_cycle - span->start) + 1;
    }
    if (spans.list.count)
        qsort(spans.list.items, spans.list.count, sizeof *spans.list.items, span_order);
    return spans;
}

/* Returns whether this launch has the most instructions of its code so far. */
static bool add_code(struct recorder *recorder, json_t *detail, const struct launch_result *result)
{
    if (!recorder->most_instructions)
        recorder->most_instructions = json_object();
    char *id = code_id(result);
    const json_t *most = json_object_get(recorder->most_instructions, id);
    json_int_t instructions = (json_int_t)result->counters.warp_instructions;
    bool largest = !most || instructions > json_integer_value(most);
    json_object_set_new(detail, "code_id", json_string(id));
    if (!most)
        json_object_set_new(detail, "code", code_to_json(result));
    if (largest)
        json_object_set_new(recorder->most_instructions, id, json_integer(instructions));
    free(id);
    return largest;
}

static void add_unit_spans(json_t *detail, const struct launch_result *result)
{
    json_t *spans = json_array();
    EACH_ITEM (span, result->unit_trace)
        json_array_append_new(spans, json_pack("[iiII]", span->sm, span->unit,
                                               (json_int_t)span->start, (json_int_t)span->cycles));
    json_object_set_new(detail, "unit_spans", spans);
}

static void add_traced(struct recorder *recorder, json_t *detail,
                       const struct launch_result *result, bool with_figures)
{
    bool keep = recorder->keep_spans && recorder->spans_kept < MOST_SPANS_OF_A_RUN;
    if (!keep && !with_figures)
        return;
    uint64_t last_cycle = result->trace_cut ? result->trace_cut - 1 : recorder->observe.last_cycle;
    struct spans spans = sorted_spans(result, last_cycle);
    if (with_figures)
        json_object_set_new(detail, "figures",
                            figures_to_json(recorder->settings, result, &spans, last_cycle));
    if (keep) {
        add_spans(detail, &spans);
        add_unit_spans(detail, result);
        recorder->spans_kept += spans.list.count;
    }
    if (keep && last_cycle < recorder->observe.last_cycle)
        json_object_set_new(detail, "last_cycle", json_integer((json_int_t)last_cycle));
    free(spans.list.items);
}

json_t *recorder_detail(struct recorder *recorder, const struct launch_result *result)
{
    const struct observation *observe = &recorder->observe;
    if (!result->timed || result->estimated_cycles || !(observe->profile || observe->warps))
        return NULL;
    json_t *detail = json_object();
    if (observe->warps)
        add_warps(detail, result);
    if (observe->profile) {
        add_profile(detail, result);
        bool largest = add_code(recorder, detail, result);
        add_traced(recorder, detail, result, largest && observe->timeline);
    }
    return detail;
}

void recorder_free(struct recorder *recorder)
{
    json_decref(recorder->most_instructions);
    json_decref(recorder->kernel_names);
}

json_t *detail_at(const json_t *launch, const char *key)
{
    return json_object_get(json_object_get(launch, "detail"), key);
}

static void remove_from_launch(json_t *launch, void *context)
{
    (void)context;
    json_object_del(launch, "detail");
}

void detail_remove(const json_t *report)
{
    entries_change(work_of(report, LIST_LAUNCHES), remove_from_launch, NULL);
}

json_t *report_codes(const json_t *report)
{
    json_t *codes = json_object();
    EACH_ENTRY (launch, work_of(report, LIST_LAUNCHES))
        if (detail_at(launch, "code"))
            json_object_set(codes, json_string_value(detail_at(launch, "code_id")),
                            detail_at(launch, "code"));
    return codes;
}
