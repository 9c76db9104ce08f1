#include "report/totals.h"

#include <math.h>
#include <string.h>

#include "report/energy.h"
#include "report/launch.h"
#include "report/limits.h"
#include "report/short_names.h"

static uint64_t count_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void terms_add(struct launch_terms *sum, const struct launch_terms *terms)
{
    sum->launches += terms->launches;
    sum->timed += terms->timed;
    sum->from_ptx += terms->from_ptx;
    sum->cycles += terms->cycles;
    sum->estimated += terms->estimated;
    sum->estimated_cycles += terms->estimated_cycles;
    sum->error_bound_cycles += terms->error_bound_cycles;
    sum->duration_ns += terms->duration_ns;
    sum->occupied_cycles += terms->occupied_cycles;
    for (enum energy_part part = 0; part < ENERGY_PARTS; part++)
        sum->joules[part] += terms->joules[part];
    for (enum throughput unit = 0; unit < THROUGHPUT_COUNT; unit++)
        sum->throughput_cycles[unit] += terms->throughput_cycles[unit];
    counters_add(&sum->counters, &terms->counters);
}

static void add_launch(struct launch_sums *sums, const struct launch_terms *terms,
                       struct interval interval, json_t *policy_counters)
{
    terms_add(&sums->terms, terms);
    if (!terms->timed)
        return;
    const char *name;
    json_t *count;
    json_object_foreach (policy_counters, name, count) {
        sums->policy_counters = sums->policy_counters ?: json_object();
        json_set_count(sums->policy_counters, name,
                       count_at(sums->policy_counters, name) + json_integer_value(count));
    }
    *LIST_ADD(sums->running) = interval;
}

void launch_sums_add(struct launch_sums *sums, const json_t *launch)
{
    struct launch_terms terms = terms_of_entry(launch);
    add_launch(sums, &terms, interval_of_entry(launch), json_object_get(launch, "counters"));
}

static int by_start(const void *one, const void *other)
{
    const struct interval *a = one, *b = other;
    return (a->start > b->start) - (a->start < b->start);
}

/* How much of the launches' summed time is counted twice or more, because they ran side by side. */
static double overlap_ns(struct launch_sums *sums)
{
    qsort(sums->running.items, sums->running.count, sizeof *sums->running.items, by_start);
    double overlap = 0, covered_until = 0;
    EACH_ITEM (launch, sums->running) {
        overlap += fmax(0, fmin(launch->end, covered_until) - launch->start);
        covered_until = fmax(covered_until, launch->end);
    }
    return overlap;
}

static void put_timed_totals(struct text *total, struct launch_terms *sum, double overlap_ns)
{
    put_real(total, "overlap_ns", overlap_ns);
    sum->joules[ENERGY_IDLE] *= 1 - ratio(overlap_ns, sum->duration_ns); /* it is spent once */
    put_energy(total, sum->joules, sum->duration_ns - overlap_ns);
    double percent[THROUGHPUT_COUNT];
    for (enum throughput unit = 0; unit < THROUGHPUT_COUNT; unit++)
        percent[unit] = ratio(sum->throughput_cycles[unit], (double)sum->cycles);
    put_limits(total, percent);
    put_real(total, "achieved_occupancy_pct",
             ratio(sum->occupied_cycles, (double)sum->counters.sm_active_cycles));
}

json_t *launch_sums_finish(struct launch_sums *sums)
{
    struct launch_terms *sum = &sums->terms;
    struct text total = members_begin();
    put_count(&total, "launches", sum->launches);
    put_count(&total, "timed_launches", sum->timed);
    put_count(&total, "ptx_launches", sum->from_ptx);
    put_count(&total, "cycles", sum->cycles);
    put_real(&total, "duration_ns", sum->duration_ns);
    if (sum->estimated) {
        put_count(&total, "estimated_launches", sum->estimated);
        put_count(&total, "estimated_cycles", sum->estimated_cycles);
        put_count(&total, "error_bound_cycles", sum->error_bound_cycles);
    }
    put_counters(&total, &sum->counters, sum->timed);
    if (sum->timed)
        put_timed_totals(&total, sum, overlap_ns(sums));
    put_json(&total, "counters", sums->policy_counters);
    put_rates(&total, &sum->counters, sum->timed);
    json_decref(sums->policy_counters);
    free(sums->running.items);
    *sums = (struct launch_sums){0};
    return members_to_json(&total);
}

json_t *launches_total(const json_t *launches)
{
    struct launch_sums sums = {0};
    EACH_ENTRY (launch, launches)
        launch_sums_add(&sums, launch);
    return launch_sums_finish(&sums);
}

/* `number` is that of the launch that will be added. */
static struct launch_sums *sums_of_kernel(struct kernel_sums *kernels, const char *name,
                                          size_t number)
{
    kernels->by_name = kernels->by_name ?: json_object();
    json_t *kernel = json_object_get(kernels->by_name, name);
    if (!kernel) {
        kernel = json_pack("{so sI sI}", "kernel", json_text(name), "first_launch",
                           (json_int_t)number, "place", (json_int_t)kernels->sums.count);
        json_object_set_new_nocheck(kernels->by_name, name, kernel);
        *LIST_ADD(kernels->sums) = (struct launch_sums){0};
    }
    return &kernels->sums.items[count_at(kernel, "place")];
}

static json_t *kernel_sums_finish(struct kernel_sums *kernels)
{
    json_t *list = json_array(), *names_taken = json_object(), *kernel;
    const char *name;
    json_object_foreach (kernels->by_name, name, kernel) {
        json_object_set_new(kernel, "short_name", short_name(name, names_taken));
        json_object_update_new(kernel,
                               launch_sums_finish(&kernels->sums.items[json_array_size(list)]));
        json_object_del(kernel, "place");
        json_array_append(list, kernel);
    }
    json_decref(names_taken);
    json_decref(kernels->by_name);
    free(kernels->sums.items);
    return list;
}

json_t *launches_by_kernel(const json_t *launches)
{
    struct kernel_sums kernels = {0};
    EACH_ENTRY (launch, launches)
        launch_sums_add(sums_of_kernel(&kernels, json_text_at(launch, "kernel"), launch_walk.index),
                        launch);
    return kernel_sums_finish(&kernels);
}

static void work_sums_add(struct work_sums *sums, const struct record_numbers *work)
{
    struct interval span = sums->pieces++ ? sums->span : work->interval;
    sums->span = (struct interval){fmin(span.start, work->interval.start),
                                   fmax(span.end, work->interval.end)};
    sums->count[work->list]++;
    sums->duration_ns[work->list] += work->duration_ns;
}

static void work_sums_to_json(json_t *total, const struct work_sums *sums)
{
    for (enum work_list list = 0; list < WORK_LISTS; list++) {
        json_set_count(total, work_list_keys[list], sums->count[list]);
        json_set_real(total, work_time_keys[list], sums->duration_ns[list]);
    }
    json_set_real(total, "elapsed_ns", fmax(0, sums->span.end - sums->span.start));
}

static void add_to_range(struct range_sums *ranges, const char *name,
                         const struct record_numbers *work)
{
    ranges->places = ranges->places ?: json_object();
    json_t *place = json_object_get(ranges->places, name);
    if (!place) {
        place = json_integer((json_int_t)ranges->sums.count);
        json_object_set_new_nocheck(ranges->places, name, place);
        *LIST_ADD(ranges->sums) = (struct work_sums){0};
    }
    struct work_sums *sums = &ranges->sums.items[json_integer_value(place)];
    if (!sums->count[work->list]) {
        json_t **in_order = &ranges->in_order[work->list];
        json_object_set_nocheck(*in_order = *in_order ?: json_object(), name, place);
    }
    work_sums_add(sums, work);
}

/* Work counts in its range, and in each range around that. */
static void range_sums_add(struct range_sums *ranges, const struct work_record *record)
{
    for (const char *end = record->range; *end;) {
        end = strstr(end + 1, RANGE_JOINT) ?: strchr(end, '\0');
        char *name = text_slice(record->range, end - record->range);
        add_to_range(ranges, name, &record->numbers);
        free(name);
    }
}

static json_t *range_sums_finish(struct range_sums *ranges)
{
    struct growing_entries entries = {0};
    for (enum work_list list = 0; list < WORK_LISTS; list++) {
        const char *name;
        json_t *place;
        json_object_foreach (ranges->in_order[list], name, place) {
            if (json_object_del(ranges->places, name) != 0) /* an earlier list had it */
                continue;
            json_t *range = json_pack("{so}", "range", json_text(name));
            work_sums_to_json(range, &ranges->sums.items[json_integer_value(place)]);
            entries_add(&entries, range);
            json_decref(range);
        }
        json_decref(ranges->in_order[list]);
    }
    json_decref(ranges->places);
    free(ranges->sums.items);
    return entries_finish(&entries);
}

static void library_sums_add(json_t *by_name, const struct work_record *call)
{
    json_t *total = json_object_get(by_name, call->name);
    if (!total) {
        total = json_pack("{so}", "short_name", json_text(call->name));
        json_object_set_new_nocheck(by_name, call->name, total);
    }
    json_set_count(total, "library_calls", count_at(total, "library_calls") + 1);
    json_set_real(total, "estimated_ns",
                  json_number_at(total, "estimated_ns") + call->numbers.duration_ns);
}

static json_t *library_sums_finish(json_t *by_name)
{
    json_t *list = json_array(), *total;
    const char *name;
    json_object_foreach (by_name, name, total)
        json_array_append(list, total);
    json_decref(by_name);
    return list;
}

void work_totals_add(struct work_totals *totals, const struct work_record *record)
{
    const struct record_numbers *work = &record->numbers;
    work_sums_add(&totals->all, work);
    range_sums_add(&totals->ranges, record);
    if (work->list == LIST_LIBRARY_CALLS)
        library_sums_add(totals->functions = totals->functions ?: json_object(), record);
    if (work->list != LIST_LAUNCHES)
        return;
    json_t *counters =
        *record->policy_counters ? json_loads(record->policy_counters, 0, NULL) : NULL;
    size_t number = totals->all.count[LIST_LAUNCHES] - 1;
    add_launch(&totals->launches, &work->launch, work->interval, counters);
    add_launch(sums_of_kernel(&totals->kernels, record->name, number), &work->launch,
               work->interval, counters);
    json_decref(counters);
}

json_t *work_totals_finish(struct work_totals *totals)
{
    json_t *total = launch_sums_finish(&totals->launches);
    work_sums_to_json(total, &totals->all);
    json_t *all =
        json_pack("{so so so so}", "total", total, "kernels", kernel_sums_finish(&totals->kernels),
                  "library_functions", library_sums_finish(totals->functions), "ranges",
                  range_sums_finish(&totals->ranges));
    *totals = (struct work_totals){0};
    return all;
}
