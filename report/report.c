/* From results to the JSON report. */
#include "report/report.h"

#include <math.h>
#include <string.h>

#include "isa/source.h"

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

/* Four decimals are more than the model knows, and keep reports readable. */
static void set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(round(value * 1e4) / 1e4));
}

static json_t *sizes_to_json(const uint32_t sizes[3])
{
    return json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2]);
}

/* The figures of a launch or a total that follow from its counts. */
static const struct {
    const char *key, *part, *whole;
    double scale;
} ratios[] = {
    {"active_lanes", "thread_instructions", "warp_instructions", 1},
    {"l1_hit_pct", "l1_hit_sectors", "l1_sectors", 100},
    {"l2_hit_pct", "l2_hit_sectors", "l2_sectors", 100},
};

static void add_ratios(json_t *object)
{
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        if (json_object_get(object, ratios[i].whole))
            set_real(object, ratios[i].key,
                     ratios[i].scale * ratio(json_number_at(object, ratios[i].part),
                                             json_number_at(object, ratios[i].whole)));
    const json_t *stalls = json_object_get(object, "stall_cycles");
    if (!stalls)
        return;
    /* These are the instructions of the timed launches alone. */
    double issues = json_number_at(stalls, stall_table[STALL_SELECTED].name);
    set_real(object, "ipc", ratio(issues, json_number_at(object, "sm_active_cycles")));
    json_t *per_issue = json_object();
    for (int i = 0; i < STALL_COUNT; i++)
        set_real(per_issue, stall_table[i].name,
                 ratio(json_number_at(stalls, stall_table[i].name), issues));
    json_object_set_new(object, "stall_cycles_per_issue", per_issue);
}

static void add_timing(json_t *launch, const struct launch_result *result)
{
    set_count(launch, "cycles", result->cycles);
    json_object_set_new(launch, "cycles_runs", json_pack("[I]", (json_int_t)result->cycles));
    set_count(launch, "sm_active_cycles_max", result->sm_active_cycles_max);
    set_real(launch, "duration_ns", result->duration_ns);
    set_real(launch, "achieved_occupancy_pct", result->achieved_occupancy_pct);
#define SET_COUNTER(name) set_count(launch, #name, result->counters.name);
    COUNTERS(SET_COUNTER)
    json_t *stalls = json_object();
    for (int i = 0; i < STALL_COUNT; i++)
        set_count(stalls, stall_table[i].name, result->counters.stalls[i]);
    json_object_set_new(launch, "stall_cycles", stalls);
}

json_t *occupancy_to_json(const struct occupancy *occupancy)
{
    json_t *object = json_object();
    set_count(object, "blocks_per_sm", occupancy->blocks_per_sm);
    set_count(object, "warps_per_sm", occupancy->warps_per_sm);
    set_real(object, "theoretical_occupancy_pct", occupancy->percent);
    json_object_set_new(object, "limited_by",
                        json_string(residency_limit_names[occupancy->limited_by]));
    set_count(object, "shared_carveout_bytes", occupancy->carveout_bytes);
    return object;
}

json_t *launch_to_json(const struct launch_result *result)
{
    const struct kernel *kernel = result->kernel;
    char *name = demangle(kernel->name);
    json_t *launch = json_pack("{so so ss so so sb}", "kernel", json_text(name), "symbol",
                               json_text(kernel->name), "isa", isa_names[kernel->isa], "grid",
                               sizes_to_json(result->grid), "block", sizes_to_json(result->block),
                               "timed", result->timed);
    free(name);
    set_count(launch, "registers_per_thread", result->registers);
    set_count(launch, "static_shared_bytes", kernel->shared_bytes);
    set_count(launch, "dynamic_shared_bytes", result->dynamic_shared_bytes);
    json_object_update_new(launch, occupancy_to_json(&result->occupancy));
    set_count(launch, "warp_instructions", result->counters.warp_instructions);
    set_count(launch, "thread_instructions", result->counters.thread_instructions);
    set_count(launch, "global_load_sectors", result->counters.global_load_sectors);
    set_count(launch, "global_store_sectors", result->counters.global_store_sectors);
    if (result->timed)
        add_timing(launch, result);
    add_ratios(launch);
    return launch;
}

static void add_count(json_t *total, const json_t *part, const char *key)
{
    const json_t *count = json_object_get(part, key);
    if (count)
        set_count(total, key,
                  json_integer_value(json_object_get(total, key)) + json_integer_value(count));
}

json_t *launches_total(const json_t *launches)
{
#define AS_KEY(name) #name,
    static const char *const summed[] = {"cycles", COUNTERS(AS_KEY)};
    json_t *total =
        json_pack("{sI si si sf si}", "launches", (json_int_t)json_array_size(launches),
                  "timed_launches", 0, "cycles", 0, "duration_ns", 0.0, "warp_instructions", 0);
    json_t *stalls = json_object(), *launch;
    size_t index, timed = 0;
    double duration = 0, occupied_cycles = 0;
    json_array_foreach (launches, index, launch) {
        for (size_t i = 0; i < COUNT_OF(summed); i++)
            add_count(total, launch, summed[i]);
        for (int i = 0; i < STALL_COUNT; i++)
            add_count(stalls, json_object_get(launch, "stall_cycles"), stall_table[i].name);
        timed += json_object_get(launch, "cycles") != NULL;
        duration += json_number_at(launch, "duration_ns");
        occupied_cycles += json_number_at(launch, "achieved_occupancy_pct") *
                           json_number_at(launch, "sm_active_cycles");
    }
    if (timed) {
        set_count(total, "timed_launches", timed);
        set_real(total, "duration_ns", duration);
        set_real(total, "achieved_occupancy_pct",
                 ratio(occupied_cycles, json_number_at(total, "sm_active_cycles")));
        json_object_set(total, "stall_cycles", stalls);
    }
    json_decref(stalls);
    add_ratios(total);
    return total;
}

json_t *launches_by_kernel(const json_t *launches)
{
    json_t *groups = json_object(), *launch;
    size_t index;
    json_array_foreach (launches, index, launch) {
        const char *name = json_text_at(launch, "kernel");
        if (!json_object_get(groups, name))
            json_object_set_new(groups, name, json_array());
        json_array_append(json_object_get(groups, name), launch);
    }
    return groups;
}

json_t *settings_to_json(const struct settings *settings)
{
    json_t *object = json_object();
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        struct setting setting = setting_at(i);
        double number = setting_number(settings, i);
        setting_WORD text;
        json_t *value = NULL;
        switch (setting.kind) {
        case SETTING_KIND_COUNT: value = json_integer((json_int_t)number); break;
        case SETTING_KIND_REAL: value = json_real(number); break;
        case SETTING_KIND_SWITCH: value = json_boolean(number != 0); break;
        case SETTING_KIND_WORD: value = json_text(setting_text(settings, i, text)); break;
        }
        json_object_set_new(object, setting.key, value);
    }
    return object;
}

json_t *report_create(const char *workload, const struct settings *settings, const char *scheduler,
                      json_t *options, json_t *launches)
{
    return json_pack("{si ss so so so so so so so}", "format", REPORT_FORMAT, "version",
                     WARPSIM_VERSION, "workload", json_text(workload), "gpu",
                     json_text(settings->name), "scheduler", json_text(scheduler), "options",
                     options, "total", launches_total(launches), "launches", launches, "settings",
                     settings_to_json(settings));
}

json_t *report_read(const char *path, struct error *error)
{
    json_t *report = json_read(path, error);
    if (!report || (json_number_at(report, "format") == REPORT_FORMAT &&
                    json_is_array(json_object_get(report, "launches"))))
        return report;
    error_set(error, ERROR_INPUT, "%s is not a report of format %d, as 'warpsim run --json' writes",
              path, REPORT_FORMAT);
    json_decref(report);
    return NULL;
}
