/* warpsim generate */
#include "cli/cli.h"

#include <string.h>

#include "validate/generate/random.h"

enum { USUAL_COUNT = 100, MOST_KERNELS = 1000000 };

static bool write_random(const struct arguments *arguments, const char *folder, struct error *error)
{
    uint64_t count = USUAL_COUNT, seed = 1;
    return option_count(arguments, OPTION_KERNEL_COUNT, 1, MOST_KERNELS, &count, error) &&
           option_count(arguments, OPTION_SEED, 0, INT64_MAX, &seed, error) &&
           generate_random(folder, count, seed, error);
}

static const struct {
    const char *name;
    bool (*write)(const struct arguments *arguments, const char *folder, struct error *error);
} generators[] = {
    {"random", write_random},
};

int generate_command(const struct arguments *arguments)
{
    struct error error;
    for (size_t i = 0; arguments->operands.count == 2 && i < COUNT_OF(generators); i++)
        if (strcmp(arguments->operands.items[0], generators[i].name) == 0)
            return generators[i].write(arguments, arguments->operands.items[1], &error)
                       ? EXIT_OK
                       : fail(&error);
    return fail_usage("usage: warpsim generate %s", command_table[COMMAND_GENERATE].operands);
}
