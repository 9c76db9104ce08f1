#include "report/launch.h"

#include "isa/source.h"
#include "report/energy.h"
#include "report/limits.h"

#define UNTIMED_COUNTERS(X) \
    X(warp_instructions) X(thread_instructions) X(global_load_sectors) X(global_store_sectors)

void put_counters(struct text *figures, const struct counters *counters, bool timed)
{
#define PUT_COUNTER(name) put_count(figures, #name, counters->name);
    if (!timed) {
        UNTIMED_COUNTERS(PUT_COUNTER)
        return;
    }
    REPORTED_COUNTERS(PUT_COUNTER)
    put_open(figures, "stall_cycles");
    for (int i = 0; i < STALL_COUNT; i++)
        put_count(figures, stall_table[i].name, counters->stalls[i]);
    put_close(figures);
}

struct counters counters_as_reported(const struct counters *counters, bool timed)
{
#define AS_KEPT(name) .name = counters->name,
    return timed ? *counters : (struct counters){UNTIMED_COUNTERS(AS_KEPT)};
}

void put_rates(struct text *figures, const struct counters *counters, bool timed)
{
#define RATE(part, whole) ratio((double)counters->part, (double)counters->whole)
    put_real(figures, "active_lanes", RATE(thread_instructions, warp_instructions));
    if (!timed)
        return;
    put_real(figures, "load_sectors_per_request", RATE(global_load_sectors, global_load_requests));
    put_real(figures, "store_sectors_per_request",
             RATE(global_store_sectors, global_store_requests));
    put_real(figures, "l1_hit_pct", 100 * RATE(l1_hit_sectors, l1_sectors));
    put_real(figures, "l2_hit_pct", 100 * RATE(l2_hit_sectors, l2_sectors));
    put_real(figures, "lifetime_spread_pct",
             100 * RATE(lifetime_spread_cycles, longest_lifetime_cycles));
    put_real(figures, "tail_wait_pct", 100 * RATE(tail_warp_cycles, held_warp_cycles));
    put_real(figures, "branch_efficiency_pct", 100 - 100 * RATE(divergent_branches, branches));
    /* STALL_SELECTED counts the instructions of the timed launches alone. */
    put_real(figures, "ipc", RATE(stalls[STALL_SELECTED], sm_active_cycles));
    put_open(figures, "stall_cycles_per_issue");
    for (int i = 0; i < STALL_COUNT; i++)
        put_real(figures, stall_table[i].name, RATE(stalls[i], stalls[STALL_SELECTED]));
    put_close(figures);
}

json_t *policy_counters_to_json(const struct launch_result *result)
{
    const char *const *names = result->timed ? result->policy_counter_names : NULL;
    json_t *counters = names && *names ? json_object() : NULL;
    for (size_t i = 0; names && names[i]; i++)
        json_set_count(counters, names[i], result->policy_counts[i]);
    return counters;
}

static void put_timing(struct text *launch, const struct launch_result *result)
{
    put_count(launch, "cycles", result->cycles);
    put_counts(launch, "cycles_runs", &result->cycles, 1);
    put_count(launch, "sm_active_cycles_max", result->sm_active_cycles_max);
    put_real(launch, "duration_ns", result->duration_ns);
    if (result->estimated_cycles) {
        put_flag(launch, "estimated", true);
        put_count(launch, "estimated_cycles", result->estimated_cycles);
        put_count(launch, "error_bound_cycles", result->error_bound_cycles);
    }
    put_real(launch, "achieved_occupancy_pct", result->achieved_occupancy_pct);
    put_energy(launch, result->joules, result->duration_ns);
    put_real(launch, "waves", result->waves);
    put_real(launch, "sm_idle_pct", result->sm_idle_pct);
    put_limits(launch, result->throughput_pct);
    json_t *counters = policy_counters_to_json(result);
    put_json(launch, "counters", counters);
    json_decref(counters);
}

static void put_occupancy(struct text *object, const struct occupancy *occupancy)
{
    put_count(object, "blocks_per_sm", occupancy->blocks_per_sm);
    put_count(object, "warps_per_sm", occupancy->warps_per_sm);
    put_real(object, "theoretical_occupancy_pct", occupancy->percent);
    put_text(object, "limited_by", residency_limit_names[occupancy->limited_by]);
    put_count(object, "shared_carveout_bytes", occupancy->carveout_bytes);
}

static void put_sizes(struct text *launch, const char *key, const uint32_t sizes[3])
{
    put_counts(launch, key, (uint64_t[]){sizes[0], sizes[1], sizes[2]}, 3);
}

void put_launch(struct text *launch, const char *name, const struct launch_result *result)
{
    const struct kernel *kernel = result->kernel;
    put_text(launch, "kernel", name);
    put_text(launch, "symbol", kernel->name);
    put_text(launch, "isa", isa_names[kernel->isa]);
    put_sizes(launch, "grid", result->grid);
    put_sizes(launch, "block", result->block);
    put_flag(launch, "timed", result->timed);
    put_count(launch, "registers_per_thread", result->registers);
    put_count(launch, "block_barriers", kernel->block_barriers);
    put_count(launch, "local_bytes_per_thread", kernel->local_bytes);
    put_count(launch, "static_shared_bytes", kernel->shared_bytes);
    put_count(launch, "dynamic_shared_bytes", result->dynamic_shared_bytes);
    put_occupancy(launch, &result->occupancy);
    if (result->timed)
        put_timing(launch, result);
    put_counters(launch, &result->counters, result->timed);
    put_rates(launch, &result->counters, result->timed);
    put_findings(launch, result);
}

json_t *launch_to_json(const struct launch_result *result)
{
    struct text launch = members_begin();
    char *name = demangle(result->kernel->name);
    put_launch(&launch, name, result);
    free(name);
    return members_to_json(&launch);
}

json_t *occupancy_to_json(const struct occupancy *occupancy)
{
    struct text object = members_begin();
    put_occupancy(&object, occupancy);
    return members_to_json(&object);
}
