/* The table of machine-code generations. */
#include "isa/sass/target.h"

static const struct driver_constant sm_90_constants[] = {
    {0x00, SPECIAL_NTID_X},   {0x04, SPECIAL_NTID_Y},   {0x08, SPECIAL_NTID_Z},
    {0x0c, SPECIAL_NCTAID_X}, {0x10, SPECIAL_NCTAID_Y}, {0x14, SPECIAL_NCTAID_Z},
    {0x28, SPECIAL_STACK_TOP},
};

static const struct sass_target targets[] = {
    {90, 0x210, 1024, sm_90_constants, COUNT_OF(sm_90_constants)},
};

const struct sass_target *sass_target_find(unsigned architecture)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i].architecture == architecture)
            return &targets[i];
    return NULL;
}
