/* The summary, and its text for people. */
#include "validate/summary.h"

#include <math.h>
#include <string.h>

#include "report/report.h"
#include "report/table.h"
#include "validate/record.h"

enum { SUMMARY_FORMAT = 1, KERNELS_SHOWN = 12, PROBLEMS_SHOWN = 10, WARNINGS_SHOWN = 3 };

static double figure_at(const json_t *kernel, const char *group, const char *key)
{
    return json_number_at(json_object_get(kernel, group), key);
}

static json_t *total_of(const json_t *verdicts)
{
    json_int_t statuses[VERDICT_STATUSES] = {0}, kernels = 0, buffers = 0, values = 0, timed = 0;
    double error_sum = 0;
    size_t i, j;
    json_t *verdict, *item;
    json_array_foreach (verdicts, i, verdict) {
        statuses[verdict_status(verdict)]++;
        json_array_foreach (json_object_get(verdict, "buffers"), j, item) {
            buffers++;
            values += (json_int_t)json_number_at(item, "compared");
        }
        json_array_foreach (json_object_get(verdict, "kernels"), j, item) {
            kernels++;
            timed += figure_at(item, "cycles", "simulator") && figure_at(item, "cycles", "gpu");
            error_sum += fabs(figure_at(item, "cycles", "error_pct"));
        }
    }
    json_t *total =
        json_pack("{sI sI sI so}", "kernels", kernels, "buffers", buffers, "values", values,
                  "mean_cycle_error_pct",
                  timed ? json_real(round(100 * error_sum / (double)timed) / 100) : json_null());
    for (int status = 0; status < VERDICT_STATUSES; status++)
        json_object_set_new(total, verdict_status_names[status], json_integer(statuses[status]));
    return total;
}

static json_t *text_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
}

json_t *summary_create(struct summary_subject subject, json_t *verdicts)
{
    json_t *total = total_of(verdicts);
    enum verdict_status worst = VERDICT_ERROR;
    while (worst > VERDICT_PASSED && !json_number_at(total, verdict_status_names[worst]))
        worst--;
    return json_pack("{si ss ss so so so sb so so so}", "format", SUMMARY_FORMAT, "version",
                     WARPSIM_VERSION, "status", verdict_status_names[worst], "card",
                     subject.card ? card_to_json(subject.card) : json_null(), "record",
                     text_or_null(subject.record), "gpu", text_or_null(subject.gpu), "calibrated",
                     subject.calibrated, "note", text_or_null(subject.note), "total", total,
                     "results", verdicts);
}

static void add_figure(struct table *table, const json_t *kernel, const char *group,
                       const char *key, bool percentage)
{
    const json_t *value = json_object_get(json_object_get(kernel, group), key);
    if (!json_is_number(value))
        table_add(table, "-");
    else if (!percentage)
        table_add(table, "%s", grouped(json_number_value(value)).text);
    else
        table_add(table, strcmp(key, "error_pct") == 0 ? "%+.1f%%" : "%.1f%%",
                  json_number_value(value));
}

static void print_kernels(FILE *out, const json_t *verdict)
{
    const json_t *kernels = json_object_get(verdict, "kernels"), *kernel;
    if (!json_array_size(kernels) || json_array_size(kernels) > KERNELS_SHOWN)
        return;
    struct table table = {.align = "lrrrrrrrrr"};
    table_add_each(&table, (const char *[]){"kernel", "registers", "blocks/SM", "API", "probe",
                                            "achieved", "ncu", "cycles",
                                            json_text_at(verdict, "timed_by"), "error", NULL});
    size_t i;
    json_array_foreach (kernels, i, kernel) {
        table_add(&table, "%s", json_text_at(kernel, "kernel"));
        table_add(&table, "%.0f", json_number_at(kernel, "registers_per_thread"));
        add_figure(&table, kernel, "blocks_per_sm", "simulator", false);
        add_figure(&table, kernel, "blocks_per_sm", "api", false);
        add_figure(&table, kernel, "blocks_per_sm", "probe", false);
        add_figure(&table, kernel, "achieved_occupancy_pct", "simulator", true);
        add_figure(&table, kernel, "achieved_occupancy_pct", "gpu", true);
        add_figure(&table, kernel, "cycles", "simulator", false);
        add_figure(&table, kernel, "cycles", "gpu", false);
        add_figure(&table, kernel, "cycles", "error_pct", true);
    }
    table_print(&table, out, 4);
}

static void print_indented(FILE *out, const char *label, const char *text)
{
    fprintf(out, "    %s: ", label);
    for (; *text; text++)
        if (*text == '\n')
            fputs("\n        ", out);
        else
            fputc(*text, out);
    fputc('\n', out);
}

static void print_messages(FILE *out, const json_t *verdict, const char *list, size_t most)
{
    const json_t *messages = json_object_get(verdict, list), *message;
    size_t i;
    json_array_foreach (messages, i, message) {
        if (i == most) {
            fprintf(out, "    and %zu more %s, which --json lists\n",
                    json_array_size(messages) - most, list);
            break;
        }
        if (json_is_string(message))
            print_indented(out, "warning", json_string_value(message));
        else
            print_indented(out, json_text_at(message, "check"), json_text_at(message, "message"));
    }
}

static void print_verdict(FILE *out, const json_t *verdict)
{
    static const char *const labels[VERDICT_STATUSES] = {"PASS", "SKIP", "FAIL", "ERROR"};
    fprintf(out, "%s %s\n", labels[verdict_status(verdict)], json_text_at(verdict, "workload"));
    if (verdict_status(verdict) == VERDICT_SKIPPED)
        return;
    print_kernels(out, verdict);
    print_messages(out, verdict, "problems", PROBLEMS_SHOWN);
    print_messages(out, verdict, "warnings", WARNINGS_SHOWN);
}

static void print_heading(FILE *out, const json_t *summary)
{
    const json_t *card = json_object_get(summary, "card");
    const char *record = json_text_at(summary, "record"), *note = json_text_at(summary, "note");
    if (json_is_object(card))
        fprintf(out, "%s against %s, driver %s, toolkit %s%s%s\n", json_text_at(summary, "gpu"),
                json_text_at(card, "name"), json_text_at(card, "driver"),
                json_text_at(card, "toolkit"), *record ? ", from " : "", record);
    if (json_is_object(card) && json_is_false(json_object_get(summary, "calibrated")))
        fprintf(out, "These settings are not this card's, so cycles are uncalibrated; "
                     "`warpsim calibrate` measures it.\n");
    fprintf(out, "%s%s\n", note, *note ? "\n" : "");
}

void summary_print(FILE *out, const json_t *summary)
{
    print_heading(out, summary);
    size_t i;
    const json_t *verdict, *total = json_object_get(summary, "total");
    json_array_foreach (json_object_get(summary, "results"), i, verdict)
        print_verdict(out, verdict);

    const char *separator = "\n";
    for (int status = 0; status < VERDICT_STATUSES; status++) {
        double count = json_number_at(total, verdict_status_names[status]);
        if (count) {
            fprintf(out, "%s%s %s", separator, grouped(count).text,
                    status == VERDICT_ERROR ? "could not be run" : verdict_status_names[status]);
            separator = ", ";
        }
    }
    if (json_number_at(total, "kernels"))
        fprintf(out, "; kernels: %s, values compared: %s",
                grouped(json_number_at(total, "kernels")).text,
                grouped(json_number_at(total, "values")).text);
    if (json_is_number(json_object_get(total, "mean_cycle_error_pct")))
        fprintf(out, ", mean cycle error: %.1f%%", json_number_at(total, "mean_cycle_error_pct"));
    fputc('\n', out);
}
