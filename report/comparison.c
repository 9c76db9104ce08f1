/* Reports held against each other: several policies, or today's against an earlier one. */
#include "report/report.h"

#include <math.h>
#include <string.h>

#include "report/table.h"

static double total_cycles(const json_t *report)
{
    return json_number_at(json_object_get(report, "total"), "cycles");
}

static bool same_workload(const json_t *a, const json_t *b)
{
    return strcmp(json_text_at(a, "workload"), json_text_at(b, "workload")) == 0;
}

/* Its speed-up over the baseline's run of the same workload, or 0 if either was not timed. */
static double speedup(const json_t *runs, const json_t *run, const char *baseline)
{
    size_t index;
    const json_t *other;
    json_array_foreach (runs, index, other)
        if (same_workload(run, other) && !strcmp(json_text_at(other, "scheduler"), baseline))
            return total_cycles(run) > 0 ? total_cycles(other) / total_cycles(run) : 0;
    return 0;
}

static void add_run(struct table *table, const json_t *run, double gain)
{
    const json_t *total = json_object_get(run, "total");
    table_add(table, "%s", json_text_at(run, "scheduler"));
    if (gain <= 0) {
        table_add_each(table, (const char *[]){"-", "-", "-", "-", "-", "-", "not timed", NULL});
        return;
    }
    table_add(table, "%s", grouped(total_cycles(run)).text);
    table_add(table, "%.3fx", gain);
    table_add(table, "%.2f", json_number_at(total, "ipc"));
    table_add(table, "%.1f%%", json_number_at(total, "achieved_occupancy_pct"));
    table_add(table, "%.1f%%", json_number_at(total, "l1_hit_pct"));
    table_add(table, "%.1f%%", json_number_at(total, "l2_hit_pct"));
    struct stall_share shares[STALL_COUNT] = {0};
    stalls_ranked(total, shares);
    const struct stall_share *top = &shares[shares[0].reason == STALL_SELECTED];
    table_add(table, "%s %.0f%%", top->percent > 0 ? stall_table[top->reason].name : "none",
              top->percent);
}

static void print_means(FILE *out, const json_t *runs, const char *baseline)
{
    json_t *logs = json_object(), *gains, *item;
    size_t index;
    json_array_foreach (runs, index, item) {
        const char *name = json_text_at(item, "scheduler");
        double gain = speedup(runs, item, baseline);
        if (gain > 0 && !json_object_get(logs, name))
            json_object_set_new(logs, name, json_array());
        if (gain > 0)
            json_array_append_new(json_object_get(logs, name), json_real(log(gain)));
    }
    struct table table = {.align = "lr"};
    const char *name;
    json_object_foreach (logs, name, gains) {
        double sum = 0;
        json_array_foreach (gains, index, item)
            sum += json_real_value(item);
        table_add(&table, "%s", name);
        table_add(&table, "%.3fx", exp(sum / (double)json_array_size(gains)));
    }
    if (table.cells.count)
        fprintf(out, "\ngeometric mean of the speed-ups\n");
    table_print(&table, out, 2);
    json_decref(logs);
}

void comparison_print(FILE *out, const json_t *runs, const char *baseline)
{
    static const char *const headings[] = {"scheduler", "cycles",        "speed-up",
                                           "IPC",       "occupancy",     "L1 hits",
                                           "L2 hits",   "largest stall", NULL};
    struct table table = {.align = "lrrrrrrl"};
    size_t index, workloads = 0;
    const json_t *run;
    json_array_foreach (runs, index, run) {
        if (!table.cells.count) {
            fprintf(out, "%s%s on %s, speed-ups over %s\n", workloads++ ? "\n" : "",
                    json_text_at(run, "workload"), json_text_at(run, "gpu"), baseline);
            table_add_each(&table, headings);
        }
        add_run(&table, run, speedup(runs, run, baseline));
        if (index + 1 == json_array_size(runs) ||
            !same_workload(run, json_array_get(runs, index + 1)))
            table_print(&table, out, 2);
    }
    if (workloads > 1)
        print_means(out, runs, baseline);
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

static double group_cycles(const json_t *launches)
{
    double cycles = 0;
    size_t index;
    const json_t *launch;
    json_array_foreach (launches, index, launch)
        cycles += json_number_at(launch, "cycles");
    return cycles;
}

bool report_against(FILE *out, const json_t *report, const json_t *old, double max_slowdown_pct,
                    unsigned *slower, struct error *error)
{
    json_t *kernels = launches_by_kernel(json_object_get(report, "launches")), *launches;
    json_t *old_kernels = launches_by_kernel(json_object_get(old, "launches"));
    struct table table = {.align = "lrrrl"};
    table_add_each(&table,
                   (const char *[]){"kernel", "cycles before", "cycles now", "change", "", NULL});
    unsigned compared = *slower = 0;
    const char *name;
    json_object_foreach (kernels, name, launches) {
        double now = group_cycles(launches),
               before = group_cycles(json_object_get(old_kernels, name));
        table_add_each(&table,
                       (const char *[]){name, grouped(before).text, grouped(now).text, NULL});
        if (now <= 0 || before <= 0) {
            table_add_each(&table, (const char *[]){"-", "not timed in both", NULL});
            continue;
        }
        double change = 100 * (now - before) / before;
        table_add(&table, "%+.2f%%", change);
        table_add(&table, "%s", change > max_slowdown_pct ? "SLOWER" : "");
        *slower += change > max_slowdown_pct;
        compared++;
    }
    fputc('\n', out);
    table_print(&table, out, 0);
    json_decref(kernels);
    json_decref(old_kernels);
    return compared ||
           error_set(error, ERROR_INPUT, "--against: no kernel was timed in both reports");
}
