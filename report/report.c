/* Puts the JSON report together. */
#include "report/report.h"

#include "report/energy.h"

const char *const work_list_keys[WORK_LISTS] = {"launches", "copies", "fills", "library_calls"};
const char *const work_time_keys[WORK_LISTS] = {"duration_ns", "copy_ns", "fill_ns",
                                                "estimated_ns"};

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

void report_add_caveat(json_t *report, const char *sentence)
{
    json_t *caveats = json_object_get(report, "caveats"), *text = json_text(sentence);
    bool known = false;
    EACH_ENTRY (caveat, caveats)
        known |= json_equal(caveat, text);
    if (!known)
        json_array_append(caveats, text);
    json_decref(text);
}

static void add_sampling_caveat(json_t *report, const json_t *total)
{
    double cycles = json_number_at(total, "cycles");
    char *sentence = text_format("--sample estimated %.1f%% of the cycles, in %.0f of the "
                                 "launches; the total should be within %.1f%% of a full run's",
                                 100 * json_number_at(total, "estimated_cycles") / cycles,
                                 json_number_at(total, "estimated_launches"),
                                 100 * json_number_at(total, "error_bound_cycles") / cycles);
    report_add_caveat(report, sentence);
    free(sentence);
}

static void add_lenient_caveat(json_t *report, double loads)
{
    char *sentence = text_format("--lenient let %.0f load%s out of bounds give zero", loads,
                                 loads == 1 ? "" : "s");
    report_add_caveat(report, sentence);
    free(sentence);
}

static void add_caveats(json_t *report)
{
    static const char ROUGH[] =
        "cycles from PTX are rough, because PTX lacks the real registers, spills and order of "
        "instructions. Machine code runs by default where warpsim finds ptxas and nvdisasm: "
        "install the CUDA Toolkit, or conda-forge's cuda-nvcc and cuda-nvdisasm";
    static const char ESTIMATED[] =
        "library calls are computed on the host, and their times are estimated, not simulated";
    const json_t *total = json_object_get(report, "total");
    json_object_set_new(report, "caveats", json_array());
    if (ran_from_ptx(total))
        report_add_caveat(report, ROUGH);
    if (json_number_at(total, "estimated_ns") > 0)
        report_add_caveat(report, ESTIMATED);
    if (json_object_get(total, "estimated_cycles"))
        add_sampling_caveat(report, total);
    if (json_number_at(total, "out_of_bounds_loads") > 0)
        add_lenient_caveat(report, json_number_at(total, "out_of_bounds_loads"));
}

json_t *report_create(const char *workload, const struct settings *settings, const char *scheduler,
                      json_t *options, json_t *work)
{
    json_t *report =
        json_pack("{si ss so so so so}", "format", REPORT_FORMAT, "version", WARPSIM_VERSION,
                  "workload", json_text(workload), "gpu", json_text(settings->name), "scheduler",
                  json_text(scheduler), "options", options);
    json_object_update(report, work);
    for (enum work_list list = 0; list < WORK_LISTS; list++) /* these go after the caveats */
        json_object_del(report, work_list_keys[list]);
    add_caveats(report);
    if (!settings_are_measured(settings)) {
        char *sentence =
            text_format("%s has not been checked against a real card, so its times are estimates",
                        settings->name);
        report_add_caveat(report, sentence);
        free(sentence);
    }
    json_object_set_new(report, "energy_assumed", json_boolean(energy_is_assumed(settings)));
    json_object_update_new(report, work);
    json_object_set_new(report, "settings", settings_to_json(settings));
    return report;
}

bool report_has_work(const json_t *report)
{
    return entries_count(work_of(report, LIST_LAUNCHES)) ||
           entries_count(work_of(report, LIST_LIBRARY_CALLS));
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
