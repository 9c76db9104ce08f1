/* The generations of machine code that can be lifted. */
#include "isa/sass/target.h"

const struct sass_target *sass_target_find(unsigned architecture)
{
    static const struct sass_target *const targets[] = {&sm_90_target};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i]->architecture == architecture)
            return targets[i];
    return NULL;
}
