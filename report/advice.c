/* The findings of --advise. */
#include <math.h>
#include <string.h>

#include "report/limits.h"

static json_t *file_of(const struct kernel *kernel, struct source_place place)
{
    return place.file && place.file <= kernel->files.count
               ? json_text(kernel->files.items[place.file - 1])
               : json_null();
}

static json_t *finding_to_json(const struct kernel *kernel, const struct finding *finding)
{
    struct source_place first = finding->line_count ? finding->lines[0] : (struct source_place){0};
    json_t *others = json_array();
    for (unsigned i = 1; i < finding->line_count; i++)
        json_array_append_new(others,
                              json_pack("{so si}", "file", file_of(kernel, finding->lines[i]),
                                        "line", finding->lines[i].line));
    return json_pack("{ss so so so sf sb ss ss}", "kind", finding->kind, "file",
                     file_of(kernel, first), "line",
                     first.line ? json_integer(first.line) : json_null(), "other_lines", others,
                     "speedup", round(1000 * finding->speedup) / 1000, "estimated",
                     finding->is_estimate, "evidence", finding->evidence, "fix", finding->fix);
}

void put_findings(struct text *launch, const struct launch_result *result)
{
    if (!result->wants_advice)
        return;
    json_t *findings = json_array();
    EACH_ITEM (finding, result->findings)
        json_array_append_new(findings, finding_to_json(result->kernel, finding));
    put_json(launch, "findings", findings);
    put_flag(launch, "examined", result->is_advised);
    json_decref(findings);
}

json_t *advised_launches(const json_t *report)
{
    json_t *by_kernel = json_object(), *launches = json_array(), *shown;
    EACH_ENTRY (launch, work_of(report, LIST_LAUNCHES)) {
        if (!json_is_true(json_object_get(launch, "examined")))
            continue;
        shown = json_copy(launch);
        json_object_del(shown, "detail");
        json_set_count(shown, "number", launch_walk.index);
        json_object_set_new(by_kernel, json_text_at(launch, "kernel"), shown);
    }
    EACH_ENTRY (kernel, json_object_get(report, "kernels")) {
        if (!(shown = json_object_get(by_kernel, json_text_at(kernel, "kernel"))))
            continue;
        json_object_set(shown, "short_name", json_object_get(kernel, "short_name"));
        json_array_append(launches, shown);
    }
    json_decref(by_kernel);
    return launches;
}

static void print_place(FILE *out, const json_t *place)
{
    fprintf(out, "%s:%.0f", json_text_at(place, "file"), json_number_at(place, "line"));
}

static void print_finding(FILE *out, const json_t *launch, const json_t *finding)
{
    if (json_is_string(json_object_get(finding, "file"))) {
        print_place(out, finding);
        fputs(": ", out);
    }
    fprintf(out, "%s: %s (launch %.0f) would be %s%.2f times as fast\n    Evidence: %s.\n",
            json_text_at(finding, "kind"), json_text_at(launch, "short_name"),
            json_number_at(launch, "number"),
            json_is_true(json_object_get(finding, "estimated")) ? "an estimated " : "",
            json_number_at(finding, "speedup"), json_text_at(finding, "evidence"));
    fprintf(out, "    %s\n", json_text_at(finding, "fix"));
    EACH_ENTRY (other, json_object_get(finding, "other_lines")) {
        print_place(out, other);
        fputs(": note: that gain needs this line fixed too\n", out);
    }
}

static void print_limiter(FILE *out, const json_t *launch)
{
    const char *limiter = json_text_at(launch, "limiter");
    fprintf(out, "%s (launch %.0f) has no findings: ", json_text_at(launch, "short_name"),
            json_number_at(launch, "number"));
    for (enum throughput unit = 0; unit < THROUGHPUT_COUNT; unit++) {
        if (strcmp(limiter, throughput_table[unit].name) != 0)
            continue;
        fprintf(out, "it is limited by %s, at %.0f%% of the peak\n", throughput_table[unit].meaning,
                json_number_at(json_object_get(launch, "speed_of_light_pct"), limiter));
        return;
    }
    struct stall_share shares[STALL_COUNT];
    stalls_ranked(launch, shares);
    fprintf(out, "it is limited by latency, and its warps' commonest stall is %s (%s)\n",
            stall_table[shares[0].reason].name, stall_table[shares[0].reason].meaning);
}

void advice_print(FILE *out, const json_t *report)
{
    json_t *launches = advised_launches(report);
    bool lacks_lines = false;
    EACH_ENTRY (launch, launches) {
        const json_t *findings = json_object_get(launch, "findings");
        fputs(launch_walk.index ? "" : "\nadvice:\n", out);
        EACH_ENTRY (finding, findings) {
            print_finding(out, launch, finding);
            lacks_lines |= json_is_null(json_object_get(finding, "line"));
        }
        if (!json_array_size(findings))
            print_limiter(out, launch);
    }
    if (lacks_lines)
        fputs("Compile with -lineinfo for the lines of these findings.\n", out);
    json_decref(launches);
}
