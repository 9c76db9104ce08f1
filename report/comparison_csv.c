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

static void put_text(FILE *out, const char *text)
{
    csv_cell(out, text, ',');
}

static void put_number(FILE *out, const json_t *number, char after)
{
    if (number)
        fprintf(out, "%.15g", json_number_value(number));
    fputc(after, out);
}

static char after_stall(int reason)
{
    return reason + 1 < STALL_COUNT ? ',' : '\n';
}

/* `entry` is a run or a mean, and `figures` a total or NULL. */
static void put_row(FILE *out, const char *kind, const json_t *entry, const json_t *figures,
                    const json_t *speedup)
{
    put_text(out, kind);
    put_text(out, json_text_at(entry, "workload"));
    put_text(out, json_text_at(figures, "kernel"));
    put_text(out, json_text_at(entry, "gpu"));
    put_text(out, json_text_at(entry, "scheduler"));
    csv_varied_values(out, entry);
    put_number(out, speedup, ',');
    for (size_t i = 0; i < COUNT_OF(figure_keys); i++)
        put_number(out, json_object_get(figures, figure_keys[i]), ',');
    for (int i = 0; i < STALL_COUNT; i++)
        put_number(out,
                   json_object_get(json_object_get(figures, "stall_cycles"), stall_table[i].name),
                   after_stall(i));
}

static void put_headings(FILE *out, const json_t *comparison)
{
    fputs("row,workload,kernel,gpu,scheduler,", out);
    csv_varied_headings(out, comparison);
    put_text(out, "speedup");
    for (size_t i = 0; i < COUNT_OF(figure_keys); i++)
        put_text(out, figure_keys[i]);
    for (int i = 0; i < STALL_COUNT; i++)
        fprintf(out, "stall_%s%c", stall_table[i].name, after_stall(i));
}

void comparison_csv(FILE *out, const json_t *comparison)
{
    const json_t *run, *kernel, *mean;
    size_t i, k;
    put_headings(out, comparison);
    json_array_foreach (json_object_get(comparison, "runs"), i, run) {
        put_row(out, "workload", run, json_object_get(run, "total"),
                json_object_get(run, "speedup"));
        json_array_foreach (json_object_get(run, "kernels"), k, kernel)
            put_row(out, "kernel", run, kernel, json_object_get(kernel, "speedup"));
    }
    json_array_foreach (json_object_get(comparison, "means"), i, mean) {
        put_row(out, "workload_mean", mean, NULL, json_object_get(mean, "speedup"));
        put_row(out, "kernel_mean", mean, NULL, json_object_get(mean, "kernel_speedup"));
    }
}
