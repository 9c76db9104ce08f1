#include "report/record.h"

#include <string.h>

#include "isa/source.h"
#include "report/energy.h"
#include "report/launch.h"
#include "report/limits.h"

/* As it is in the entry. */
static char *valid_text(const char *text)
{
    json_t *string = json_text(text ?: "");
    char *copy = text_copy(json_string_value(string));
    json_decref(string);
    return copy;
}

static char *text_of_counters(const json_t *counters)
{
    return counters ? json_line(counters) : text_copy("");
}

/* Finishes the entry. */
static struct work_record record_of(enum work_list list, struct placement placement,
                                    const char *name, const json_t *policy_counters,
                                    struct text *entry)
{
    double duration_ns = placement.end_ns - placement.start_ns;
    put_count(entry, "stream", placement.stream);
    put_real(entry, "start_ns", placement.start_ns);
    put_real(entry, "end_ns", placement.end_ns);
    if (list != LIST_LAUNCHES)
        put_real(entry, "duration_ns", duration_ns);
    if (placement.range)
        put_text(entry, "range", placement.range);
    return (struct work_record){
        {list, .interval = {four_decimals(placement.start_ns), four_decimals(placement.end_ns)},
         .duration_ns = four_decimals(duration_ns)},
        valid_text(name),
        valid_text(placement.range),
        text_of_counters(policy_counters),
        members_finish(entry),
    };
}

/* Rounded as the entry is, so that a total is the sum of what the report lists. */
static struct launch_terms terms_of_result(const struct launch_result *result)
{
    struct launch_terms terms = {
        .launches = 1, .counters = counters_as_reported(&result->counters, result->timed)};
    if (!result->timed)
        return terms;
    terms.timed = 1;
    terms.from_ptx = result->kernel->isa == ISA_PTX;
    terms.cycles = result->cycles;
    terms.estimated = result->estimated_cycles > 0;
    terms.estimated_cycles = result->estimated_cycles;
    terms.error_bound_cycles = terms.estimated ? result->error_bound_cycles : 0;
    terms.duration_ns = four_decimals(result->duration_ns);
    terms.occupied_cycles =
        four_decimals(result->achieved_occupancy_pct) * (double)result->counters.sm_active_cycles;
    memcpy(terms.joules, result->joules, sizeof terms.joules);
    for (enum throughput unit = 0; unit < THROUGHPUT_COUNT; unit++)
        terms.throughput_cycles[unit] =
            limit_as_reported(result->throughput_pct[unit]) * (double)result->cycles;
    return terms;
}

/* Demangling one of PyTorch's names takes longer than all the rest of a record. */
static const char *name_of(struct recorder *recorder, const struct kernel *kernel)
{
    recorder->kernel_names = recorder->kernel_names ?: json_object();
    json_t *known = json_object_get(recorder->kernel_names, kernel->name);
    if (!known) {
        char *name = demangle(kernel->name);
        json_object_set_new_nocheck(recorder->kernel_names, kernel->name, known = json_text(name));
        free(name);
    }
    return json_string_value(known);
}

struct work_record record_launch(struct recorder *recorder, uint64_t number,
                                 struct placement placement, const struct launch_result *result)
{
    const char *name = name_of(recorder, result->kernel);
    json_t *detail = recorder_detail(recorder, result), *counters = policy_counters_to_json(result);
    struct text entry = members_begin();
    put_launch(&entry, name, result);
    put_json(&entry, "detail", detail);
    struct work_record record = record_of(LIST_LAUNCHES, placement, name, counters, &entry);
    record.numbers.number = number;
    record.numbers.launch = terms_of_result(result);
    record.numbers.duration_ns = record.numbers.launch.duration_ns;
    json_decref(detail);
    json_decref(counters);
    return record;
}

struct work_record record_copy(struct placement placement, uint64_t bytes, enum memory_place from,
                               enum memory_place to)
{
    static const char *const names[] = {
        [PLACE_HOST] = "host", [PLACE_PINNED] = "pinned", [PLACE_DEVICE] = "device"};
    struct text entry = members_begin();
    put_text(&entry, "from", names[from]);
    put_text(&entry, "to", names[to]);
    put_count(&entry, "bytes", bytes);
    return record_of(LIST_COPIES, placement, NULL, NULL, &entry);
}

struct work_record record_fill(struct placement placement, uint64_t bytes)
{
    struct text entry = members_begin();
    put_count(&entry, "bytes", bytes);
    return record_of(LIST_FILLS, placement, NULL, NULL, &entry);
}

struct work_record record_library_call(struct placement placement, const char *name,
                                       const char *shape)
{
    struct text entry = members_begin();
    put_text(&entry, "name", name);
    put_text(&entry, "shape", shape);
    put_flag(&entry, "estimated", true);
    return record_of(LIST_LIBRARY_CALLS, placement, name, NULL, &entry);
}

static uint64_t count_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

struct launch_terms terms_of_entry(const json_t *launch)
{
#define READ_COUNTER(name) .name = count_at(launch, #name),
    struct launch_terms terms = {.launches = 1, .counters = {REPORTED_COUNTERS(READ_COUNTER)}};
    if (!json_object_get(launch, "cycles"))
        return terms;
    terms.timed = 1;
    terms.from_ptx = strcmp(json_text_at(launch, "isa"), isa_names[ISA_PTX]) == 0;
    terms.cycles = count_at(launch, "cycles");
    terms.estimated_cycles = count_at(launch, "estimated_cycles");
    terms.estimated = terms.estimated_cycles > 0;
    terms.error_bound_cycles = count_at(launch, "error_bound_cycles");
    terms.duration_ns = json_number_at(launch, "duration_ns");
    terms.occupied_cycles = json_number_at(launch, "achieved_occupancy_pct") *
                            json_number_at(launch, "sm_active_cycles");
    energy_add(terms.joules, launch);
    limits_add(terms.throughput_cycles, launch);
    const json_t *stalls = json_object_get(launch, "stall_cycles");
    for (int i = 0; i < STALL_COUNT; i++)
        terms.counters.stalls[i] = count_at(stalls, stall_table[i].name);
    return terms;
}

struct interval interval_of_entry(const json_t *entry)
{
    return (struct interval){json_number_at(entry, "start_ns"), json_number_at(entry, "end_ns")};
}

struct work_record record_of_entry(enum work_list list, uint64_t number, const json_t *entry)
{
    return (struct work_record){
        {list, .number = number, interval_of_entry(entry), json_number_at(entry, "duration_ns"),
         terms_of_entry(entry)},
        text_copy(json_text_at(entry, list == LIST_LAUNCHES ? "kernel" : "name")),
        text_copy(json_text_at(entry, "range")),
        text_of_counters(json_object_get(entry, "counters")),
        json_line(entry),
    };
}

void work_record_free(struct work_record *record)
{
    free(record->name);
    free(record->range);
    free(record->policy_counters);
    free(record->entry);
}
