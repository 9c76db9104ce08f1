#include "report/limits.h"

#include <math.h>

#include "report/table.h"

/* As in Nsight Compute, a launch with no unit this busy is limited by latency. */
static const double LEAST_LIMITING_PCT = 60;
static const double LEAST_SHOWN_PCT = 5;

double limit_as_reported(double percent)
{
    return round(100 * percent) / 100;
}

void put_limits(struct text *figures, const double percent[THROUGHPUT_COUNT])
{
    enum throughput busiest = 0;
    put_open(figures, "speed_of_light_pct");
    for (enum throughput unit = 0; unit < THROUGHPUT_COUNT; unit++) {
        put_real(figures, throughput_table[unit].name, limit_as_reported(percent[unit]));
        busiest = percent[unit] > percent[busiest] ? unit : busiest;
    }
    put_close(figures);
    put_text(figures, "limiter",
             percent[busiest] < LEAST_LIMITING_PCT ? "latency" : throughput_table[busiest].name);
}

static double percent_of(const json_t *figures, enum throughput unit)
{
    return json_number_at(json_object_get(figures, "speed_of_light_pct"),
                          throughput_table[unit].name);
}

void limits_add(double sums[THROUGHPUT_COUNT], const json_t *launch)
{
    for (enum throughput unit = 0; unit < THROUGHPUT_COUNT; unit++)
        sums[unit] += percent_of(launch, unit) * json_number_at(launch, "cycles");
}

static void print_speed_of_light(FILE *out, const json_t *figures)
{
    fprintf(out, "  %-14s%s; of their peaks:", "limited by", json_text_at(figures, "limiter"));
    const char *joint = " ";
    for (enum throughput unit = 0; unit < THROUGHPUT_COUNT; unit++) {
        if (unit != THROUGHPUT_ISSUE && percent_of(figures, unit) < LEAST_SHOWN_PCT)
            continue;
        fprintf(out, "%s%s %.0f%%", joint, throughput_table[unit].name, percent_of(figures, unit));
        joint = ", ";
    }
    fputc('\n', out);
}

void limits_print(FILE *out, const json_t *launch, const json_t *figures)
{
    if (!json_object_get(figures, "limiter"))
        return;
    if (json_number_at(figures, "global_load_requests") +
            json_number_at(figures, "global_store_requests") >
        0)
        fprintf(out, "  %-14s%.1f sectors for each load, %.1f for each store\n", "requests",
                json_number_at(figures, "load_sectors_per_request"),
                json_number_at(figures, "store_sectors_per_request"));
    if (json_number_at(figures, "shared_wavefronts") > 0)
        fprintf(out, "  %-14s%s, of which %s are bank conflicts\n", "shared memory",
                counted(json_number_at(figures, "shared_wavefronts"), "wavefront").text,
                grouped(json_number_at(figures, "shared_bank_conflicts")).text);
    double loaded = json_number_at(figures, "local_load_sectors");
    double stored = json_number_at(figures, "local_store_sectors");
    if (loaded + stored > 0)
        fprintf(out, "  %-14s%s a thread; %s loaded, %s stored\n", "local memory",
                as_bytes(json_number_at(launch, "local_bytes_per_thread")).text,
                counted(loaded, "sector").text, grouped(stored).text);
    if (json_number_at(figures, "divergent_branches") > 0)
        fprintf(out, "  %-14s%.1f%% of %s keep a warp together\n", "branches",
                json_number_at(figures, "branch_efficiency_pct"),
                grouped(json_number_at(figures, "branches")).text);
    if (launch == figures)
        fprintf(out, "  %-14s%.3g; the average SM is idle for %.0f%% of the last one's time\n",
                "waves", json_number_at(launch, "waves"), json_number_at(launch, "sm_idle_pct"));
    print_speed_of_light(out, figures);
}
