/* A report as text for people. */
#include "report/report.h"

#include <math.h>

#include "report/table.h"

enum { MOST_LAUNCHES_SHOWN = 8, BAR_WIDTH = 24 };
static const double LEAST_STALL_SHOWN_PCT = 1;

static void label(FILE *out, const char *text)
{
    fprintf(out, "  %-14s", text);
}

static void print_sizes(FILE *out, const json_t *sizes, const char *noun)
{
    json_int_t size[3];
    for (int i = 0; i < 3; i++)
        size[i] = json_integer_value(json_array_get(sizes, i));
    if (size[1] == 1 && size[2] == 1) {
        fputs(counted((double)size[0], noun).text, out);
        return;
    }
    fprintf(out, "%lldx%lld", size[0], size[1]);
    if (size[2] != 1)
        fprintf(out, "x%lld", size[2]);
    fprintf(out, " %ss", noun);
}

static void print_occupancy(FILE *out, const json_t *launch, const json_t *figures)
{
    label(out, "occupancy");
    fprintf(out, "%.1f%% theoretical", json_number_at(launch, "theoretical_occupancy_pct"));
    if (json_object_get(figures, "achieved_occupancy_pct"))
        fprintf(out, ", %.1f%% achieved", json_number_at(figures, "achieved_occupancy_pct"));
    fprintf(out, "; %s an SM, limited by %s\n",
            counted(json_number_at(launch, "blocks_per_sm"), "block").text,
            json_text_at(launch, "limited_by"));
    label(out, "resources");
    fprintf(out, "%s a thread, %s of shared memory a block\n",
            counted(json_number_at(launch, "registers_per_thread"), "register").text,
            as_bytes(json_number_at(launch, "static_shared_bytes") +
                     json_number_at(launch, "dynamic_shared_bytes"))
                .text);
}

static void print_memory(FILE *out, const json_t *figures, bool timed)
{
    label(out, "global memory");
    fprintf(out, "%s loaded, %s stored\n",
            counted(json_number_at(figures, "global_load_sectors"), "sector").text,
            grouped(json_number_at(figures, "global_store_sectors")).text);
    if (!timed)
        return;
    label(out, "caches");
    fprintf(out, "hit rate %.1f%% in L1, %.1f%% in L2; DRAM %s read, %s written\n",
            json_number_at(figures, "l1_hit_pct"), json_number_at(figures, "l2_hit_pct"),
            as_bytes(json_number_at(figures, "dram_read_bytes")).text,
            as_bytes(json_number_at(figures, "dram_write_bytes")).text);
}

size_t stalls_ranked(const json_t *figures, struct stall_share shares[STALL_COUNT])
{
    const json_t *stalls = json_object_get(figures, "stall_cycles");
    double all = 0;
    for (int i = 0; i < STALL_COUNT; i++)
        all += json_number_at(stalls, stall_table[i].name);
    size_t count = 0;
    for (int reason = 0; reason < STALL_COUNT; reason++) {
        double cycles = json_number_at(stalls, stall_table[reason].name);
        if (cycles <= 0)
            continue;
        struct stall_share share = {reason, 100 * cycles / all};
        size_t at = count++;
        for (; at && shares[at - 1].percent < share.percent; at--)
            shares[at] = shares[at - 1];
        shares[at] = share;
    }
    return count;
}

static void print_stalls(FILE *out, const json_t *figures)
{
    struct stall_share shares[STALL_COUNT];
    size_t count = stalls_ranked(figures, shares);
    struct table table = {.align = "lrlll"};
    for (size_t i = 0; i < count && shares[i].percent >= LEAST_STALL_SHOWN_PCT; i++) {
        table_add(&table, "%-12s", i ? "" : "stalls");
        table_add(&table, "%.1f%%", shares[i].percent);
        table_add(&table, "%.*s", (int)ceil(shares[i].percent * BAR_WIDTH / 100),
                  "########################");
        table_add(&table, "%s", stall_table[shares[i].reason].name);
        table_add(&table, "%s", stall_table[shares[i].reason].meaning);
    }
    table_print(&table, out, 2);
}

/* `figures` is the launch itself, or the total of several of which it is the first. */
static void print_figures(FILE *out, const json_t *launch, const json_t *figures)
{
    bool timed = json_object_get(figures, "stall_cycles");
    if (timed) {
        label(out, "time");
        fprintf(out, "%s, %s\n", counted(json_number_at(figures, "cycles"), "cycle").text,
                as_time(json_number_at(figures, "duration_ns")).text);
    }
    label(out, "instructions");
    fprintf(out, "%s, with %.1f of 32 lanes active",
            counted(json_number_at(figures, "warp_instructions"), "warp instruction").text,
            json_number_at(figures, "active_lanes"));
    if (timed)
        fprintf(out, "; IPC %.2f an SM", json_number_at(figures, "ipc"));
    fputc('\n', out);
    print_occupancy(out, launch, figures);
    print_memory(out, figures, timed);
    print_stalls(out, figures);
}

static void print_heading(FILE *out, const json_t *launch)
{
    fprintf(out, "%s (%s), ", json_text_at(launch, "kernel"), json_text_at(launch, "isa"));
    print_sizes(out, json_object_get(launch, "grid"), "block");
    fprintf(out, " of ");
    print_sizes(out, json_object_get(launch, "block"), "thread");
}

static void print_kernels(FILE *out, const json_t *launches)
{
    json_t *groups = launches_by_kernel(launches), *group;
    const char *name;
    json_object_foreach (groups, name, group) {
        json_t *total = launches_total(group), *first = json_array_get(group, 0);
        fprintf(out, "\n%s: ", counted((double)json_array_size(group), "launch").text);
        print_heading(out, first);
        fprintf(out, "%s\n", json_array_size(group) > 1 ? " in the first" : "");
        print_figures(out, first, total);
        json_decref(total);
    }
    json_decref(groups);
}

void report_print(FILE *out, const json_t *report)
{
    const json_t *launches = json_object_get(report, "launches"), *launch;
    const json_t *total = json_object_get(report, "total");
    size_t count = json_array_size(launches), index;
    fprintf(out, "%s on %s, scheduler %s\n", json_text_at(report, "workload"),
            json_text_at(report, "gpu"), json_text_at(report, "scheduler"));
    if (count > MOST_LAUNCHES_SHOWN) {
        print_kernels(out, launches);
    } else {
        json_array_foreach (launches, index, launch) {
            fprintf(out, "\nlaunch %zu: ", index);
            print_heading(out, launch);
            fputc('\n', out);
            print_figures(out, launch, launch);
        }
    }
    if (count == 1)
        return;
    fprintf(out, "\ntotal: %s, %s", counted((double)count, "launch").text,
            counted(json_number_at(total, "warp_instructions"), "warp instruction").text);
    double timed = json_number_at(total, "timed_launches");
    if (timed > 0)
        fprintf(out, ", %s, %s", counted(json_number_at(total, "cycles"), "cycle").text,
                as_time(json_number_at(total, "duration_ns")).text);
    if (timed > 0 && timed < (double)count)
        fprintf(out, " in the %s that were timed", grouped(timed).text);
    fputc('\n', out);
}
