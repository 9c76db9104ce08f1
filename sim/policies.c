#include "sim/policies.h"

#include <strings.h>

#include "util/names.h"

/* Each is a file in sim/policy/. */
#define POLICIES(X) X(rr) X(lrf) X(fair) X(caws) X(cggty) X(gtlr) X(gtob)

#define AS_DECLARATION(name) extern const struct warpsim_policy policy_##name;
#define AS_ADDRESS(name) &policy_##name,
POLICIES(AS_DECLARATION)
const struct warpsim_policy *const builtin_policies[] = {POLICIES(AS_ADDRESS) NULL};

const struct warpsim_policy *policy_find(const char *name, struct error *error)
{
    struct nearest nearest = {.wanted = name};
    for (const struct warpsim_policy *const *policy = builtin_policies; *policy; policy++) {
        if (strcasecmp(name, (*policy)->name) == 0)
            return *policy;
        nearest_offer(&nearest, (*policy)->name);
    }
    error_set(error, ERROR_INPUT, "unknown scheduler '%s' (there are", name);
    for (const struct warpsim_policy *const *policy = builtin_policies; *policy; policy++)
        error_append(error, " %s%s", (*policy)->name, policy[1] ? "," : ")");
    nearest_suggest(&nearest, error);
    return NULL;
}
