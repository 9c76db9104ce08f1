#include "report/energy.h"

#include <string.h>

#include "report/table.h"

static const char PARTS_KEY[] = "energy_by_part_j";

void put_energy(struct text *figures, const double joules[ENERGY_PARTS], double duration_ns)
{
    double all = 0;
    for (enum energy_part part = 0; part < ENERGY_PARTS; part++)
        all += joules[part];
    put_precise(figures, "energy_j", all);
    put_open(figures, PARTS_KEY);
    for (enum energy_part part = 0; part < ENERGY_PARTS; part++)
        put_precise(figures, energy_part_names[part], joules[part]);
    put_close(figures);
    put_real(figures, "power_w", duration_ns > 0 ? all / duration_ns * 1e9 : 0);
}

void energy_add(double joules[ENERGY_PARTS], const json_t *launch)
{
    for (enum energy_part part = 0; part < ENERGY_PARTS; part++)
        joules[part] += json_number_at(json_object_get(launch, PARTS_KEY), energy_part_names[part]);
}

bool energy_is_assumed(const struct settings *settings)
{
    static const char GROUP[] = "energy.";
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (strncmp(setting_at(i).key, GROUP, strlen(GROUP)) == 0 &&
            settings->origin[i] == ORIGIN_ASSUMED)
            return true;
    return false;
}

void energy_print(FILE *out, const json_t *figures, bool assumed)
{
    enum { PARTS_SHOWN = 3 };
    double all = json_number_at(figures, "energy_j"), joules[ENERGY_PARTS] = {0};
    fprintf(out, "%s at %.0f W%s", as_energy(all).text, json_number_at(figures, "power_w"),
            assumed ? " (assumed)" : "");
    energy_add(joules, figures);
    for (int shown = 0; all > 0 && shown < PARTS_SHOWN; shown++) {
        enum energy_part most = 0;
        for (enum energy_part part = 0; part < ENERGY_PARTS; part++)
            most = joules[part] > joules[most] ? part : most;
        if (joules[most] < all / 100)
            break;
        fprintf(out, "%s %s %.0f%%", shown ? "," : ":", energy_part_names[most],
                100 * joules[most] / all);
        joules[most] = 0;
    }
    fputc('\n', out);
}
