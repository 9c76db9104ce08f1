#include "tests/cli/sweep_rig.h"

#include <glob.h>

#include "util/alloc.h"

const char *counting_config(const char *name)
{
    scratch_file("k.kir", "kernel add(n: u32)\n mov.u32 k, n\n"
                          "more: sub.u32 k, k, 1\n setp.ne.u32 go, k, 0\n @go bra more\n exit\n"
                          "kernel twice()\n nop\n nop\n nop\n exit\n");
    return scratch_file(name,
                        "gpu: teaching\nparams: {n: 10, block: 32}\nlaunches:\n"
                        "  - {kernel: k.kir, entry: add, grid: 1, block: $block, args: [$n]}\n"
                        "  - {kernel: k.kir, entry: twice, grid: 1, block: $block}\n");
}

const char *plugin_source(const char *file, const char *name, const char *body)
{
    char *text =
        text_format("#include <warpsim/policy.h>\n"
                    "static unsigned pick(const struct warpsim_view *view, uint64_t ready)\n"
                    "{ %s }\n"
                    "const struct warpsim_policy warpsim_policy =\n"
                    "    {WARPSIM_POLICY_VERSION, \"%s\", pick};\n",
                    body, name);
    const char *path = scratch_file(file, text);
    free(text);
    return path;
}

const json_t *listed(const struct outcome *outcome, const char *list, size_t index)
{
    return json_array_get(json_object_get(outcome->report, list), index);
}

size_t count_of(const struct outcome *outcome, const char *list)
{
    return json_array_size(json_object_get(outcome->report, list));
}

double cycles_in(const json_t *report)
{
    return json_number_at(json_object_get(report, "total"), "cycles");
}

size_t matching(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) ? 0 : found.gl_pathc;
    globfree(&found);
    return count;
}
