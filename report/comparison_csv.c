/* A comparison as one table: a row for each run, each of its kernels, and each mean. */
#include "report/comparison.h"
#include "report/csv.h"
#include "util/alloc.h"

static const char *const figure_keys[] = {
    "launches",          "cycles",     "duration_ns",
    "warp_instructions", "ipc",        "achieved_occupancy_pct",
    "l1_hit_pct",        "l2_hit_pct", "dram_read_bytes",
    "dram_write_bytes",
};

static void print_cell(FILE *out, const char *text)
{
    csv_cell(out, text, ',');
}

static void put_number(FILE *out, const json_t *number, char after)
{
    if (number)
        fprintf(out, "%.15g", json_number_value(number));
    fputc(after, out);
}

/* These follow the stalls, since scripts may count on the places of the earlier columns. */
static const char *const later_keys[] = {"lifetime_spread_pct", "tail_wait_pct", "energy_j",
                                         "power_w"};

/* An object whose keys are the policies' counters in any of the runs. */
static json_t *counter_names(const json_t *comparison)
{
    json_t *names = json_object();
    EACH_ENTRY (run, json_object_get(comparison, "runs"))
        json_object_update(names, json_object_get(json_object_get(run, "total"), "counters"));
    return names;
}

/* `entry` is a run or a mean, and `figures` a total or NULL. */
static void put_row(FILE *out, json_t *counters, const char *kind, const json_t *entry,
                    const json_t *figures, const json_t *speedup)
{
    print_cell(out, kind);
    print_cell(out, json_text_at(entry, "workload"));
    print_cell(out, json_text_at(figures, "kernel"));
    print_cell(out, json_text_at(entry, "gpu"));
    print_cell(out, json_text_at(entry, "scheduler"));
    csv_varied_values(out, entry);
    put_number(out, speedup, ',');
    for (size_t i = 0; i < COUNT_OF(figure_keys); i++)
        put_number(out, json_object_get(figures, figure_keys[i]), ',');
    for (int i = 0; i < STALL_COUNT; i++)
        put_number(out,
                   json_object_get(json_object_get(figures, "stall_cycles"), stall_table[i].name),
                   ',');
    for (size_t i = 0; i < COUNT_OF(later_keys); i++)
        put_number(out, json_object_get(figures, later_keys[i]), ',');
    const char *name;
    json_t *unused;
    json_object_foreach (counters, name, unused)
        put_number(out, json_object_get(json_object_get(figures, "counters"), name), ',');
    const json_t *run = json_object_get(figures, "kernel") ? NULL : entry;
    const json_t *range = json_object_get(run, "speedup_range");
    put_number(out, json_object_get(run, "energy_ratio"), ',');
    put_number(out, json_object_get(run, "energy_delay_ratio"), ',');
    put_number(out, json_array_get(range, 0), ',');
    put_number(out, json_array_get(range, 1), '\n');
}

static void put_headings(FILE *out, json_t *counters, const json_t *comparison)
{
    fputs("row,workload,kernel,gpu,scheduler,", out);
    csv_varied_headings(out, comparison);
    print_cell(out, "speedup");
    for (size_t i = 0; i < COUNT_OF(figure_keys); i++)
        print_cell(out, figure_keys[i]);
    for (int i = 0; i < STALL_COUNT; i++)
        fprintf(out, "stall_%s,", stall_table[i].name);
    for (size_t i = 0; i < COUNT_OF(later_keys); i++)
        print_cell(out, later_keys[i]);
    const char *name;
    json_t *unused;
    json_object_foreach (counters, name, unused) {
        char *heading = text_format("counter.%s", name);
        print_cell(out, heading);
        free(heading);
    }
    fputs("energy_ratio,energy_delay_ratio,speedup_least,speedup_most\n", out);
}

void comparison_csv(FILE *out, const json_t *comparison)
{
    const json_t *run, *kernel, *mean;
    size_t i, k;
    json_t *counters = counter_names(comparison);
    put_headings(out, counters, comparison);
    json_array_foreach (json_object_get(comparison, "runs"), i, run) {
        put_row(out, counters, "workload", run, json_object_get(run, "total"),
                json_object_get(run, "speedup"));
        json_array_foreach (json_object_get(run, "kernels"), k, kernel)
            put_row(out, counters, "kernel", run, kernel, json_object_get(kernel, "speedup"));
    }
    json_array_foreach (json_object_get(comparison, "means"), i, mean) {
        put_row(out, counters, "workload_mean", mean, NULL, json_object_get(mean, "speedup"));
        put_row(out, counters, "kernel_mean", mean, NULL, json_object_get(mean, "kernel_speedup"));
    }
    json_decref(counters);
}
