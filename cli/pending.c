/* Commands that are not in this build. */
#include "cli/cli.h"

__attribute__((weak)) int validate_command(const struct arguments *arguments)
{
    return fail_usage("this build lacks '%s'", command_table[arguments->command].name);
}

__attribute__((weak, alias("validate_command"))) int calibrate_command(const struct arguments *);
