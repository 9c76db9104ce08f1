#include "tests/isa/lanes/rig.h"

#include <stdio.h>

#include "tests/support.h"
#include "util/bits.h"

form_list all_forms(void)
{
    form_list forms = {0};
    struct error error;
    assert_ok(forms_list(&forms, &error), error);
    return forms;
}

struct form form_of(const char *text)
{
    struct form form = {0};
    struct error error;
    snprintf(form.text, sizeof form.text, "%s", text);
    assert_ok(form_read(&form, &error), error);
    return form;
}

uint64_t computed(const struct form *form, const uint64_t sources[4])
{
    struct rig rig;
    rig_prepare(&rig, form);
    for (unsigned i = 0; i < form->sources; i++)
        EACH_LANE (lane)
            lane_put(rig.sources[i], form_source_type(form, i), lane, sources[i]);
    rig_run(&rig, row_handler_for(&rig.op, vector_width_best()), UINT32_MAX);
    return lane_get(rig.destinations[0], form_destination_type(form, 0), WARP_LANES - 1);
}

void rig_prepare(struct rig *rig, const struct form *form)
{
    *rig = (struct rig){.op = {.operation = form->operation,
                               .destinations = form->destinations,
                               .sources = form->sources}};
    memset(rig->destinations, 0xa5, sizeof rig->destinations);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        rig->op.src[i] = (char *)rig->sources[i] - (char *)rig;
    for (unsigned i = 0; i < MAX_DESTINATIONS; i++)
        rig->op.dst[i] = (char *)rig->destinations[i] - (char *)rig;
}

void rig_load(struct rig *rig, const struct form *form, unsigned warp)
{
    for (unsigned i = 0; i < form->sources; i++) {
        struct column column = form_column(form, i);
        enum type type = form_source_type(form, i);
        bool is_number = form->ends_in_number && i + 1 == form->sources;
        EACH_LANE (lane)
            lane_put(rig->sources[i], type, lane,
                     is_number ? form->number : column_value(column, warp * WARP_LANES + lane));
    }
}

void rig_run(struct rig *rig, row_handler *handler, uint32_t active)
{
    handler(&rig->op, &(struct frame){.area[AREA_WARP] = (char *)rig}, active);
}

void lane_put(row rows[2], enum type type, unsigned lane, uint64_t value)
{
    if (type == TYPE_PRED) {
        rows[0].lane[0] = (rows[0].lane[0] & ~(1U << lane)) | (uint32_t)(value & 1) << lane;
        return;
    }
    rows[0].lane[lane] = (uint32_t)value;
    rows[1].lane[lane] = (uint32_t)(value >> 32);
}

uint64_t lane_get(const row rows[2], enum type type, unsigned lane)
{
    if (type == TYPE_PRED)
        return rows[0].lane[0] >> lane & 1;
    return (rows[0].lane[lane] | (uint64_t)rows[1].lane[lane] << 32) &
           low_bits(type_table[type].bits);
}
