/* The summary as JUnit XML, with a test case for each config or program. */
#include <string.h>

#include "report/report.h"
#include "util/file.h"
#include "validate/summary.h"

/* XML has no way to write a control character, so those become question marks. */
static void write_text(FILE *out, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&\"\n\t", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? '?' : *text, out);
}

static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    write_text(out, value);
    fputc('"', out);
}

static void write_problems(FILE *out, const char *element, const json_t *problems)
{
    const json_t *first = json_array_get(problems, 0), *problem;
    fprintf(out, "      <%s", element);
    write_attribute(out, "message", json_text_at(first, "message"));
    fputc('>', out);
    size_t i;
    json_array_foreach (problems, i, problem) {
        fprintf(out, "%s: ", json_text_at(problem, "check"));
        write_text(out, json_text_at(problem, "message"));
        fputc('\n', out);
    }
    fprintf(out, "</%s>\n", element);
}

static void write_case(FILE *out, const json_t *verdict)
{
    static const char *const elements[VERDICT_STATUSES] = {
        [VERDICT_SKIPPED] = "skipped", [VERDICT_FAILED] = "failure", [VERDICT_ERROR] = "error"};
    fprintf(out, "    <testcase classname=\"warpsim.validate\"");
    write_attribute(out, "name", json_text_at(verdict, "workload"));
    fprintf(out, ">\n");
    if (elements[verdict_status(verdict)])
        write_problems(out, elements[verdict_status(verdict)],
                       json_object_get(verdict, "problems"));
    const json_t *warnings = json_object_get(verdict, "warnings"), *warning;
    size_t i;
    json_array_foreach (warnings, i, warning) {
        fputs(i ? "\n" : "      <system-out>", out);
        write_text(out, json_string_value(warning));
    }
    fprintf(out, "%s    </testcase>\n", json_array_size(warnings) ? "</system-out>\n" : "");
}

bool summary_write_junit(const char *path, const json_t *summary, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    FILE *out = output.stream;
    const json_t *total = json_object_get(summary, "total");
    const json_t *verdicts = json_object_get(summary, "results"), *verdict;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"warpsim validate\" tests=\"%zu\" failures=\"%.0f\" "
            "errors=\"%.0f\" skipped=\"%.0f\">\n",
            json_array_size(verdicts), json_number_at(total, verdict_status_names[VERDICT_FAILED]),
            json_number_at(total, verdict_status_names[VERDICT_ERROR]),
            json_number_at(total, verdict_status_names[VERDICT_SKIPPED]));
    size_t i;
    json_array_foreach (verdicts, i, verdict)
        write_case(out, verdict);
    fprintf(out, "  </testsuite>\n</testsuites>\n");
    return output_commit(&output, error);
}
