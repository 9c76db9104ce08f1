/* The parts of the manual that are written from the tables of commands, options and settings. Each
 * prints to standard output. */
#pragma once

#include "cli/cli.h"

void print_man_page(const char *data_folder, const char *doc_folder);
void print_completion(void);
void print_settings_page(void);

#define EACH_OPTION(option)                                                                     \
    for (const struct option_info *option = option_table; option < option_table + OPTION_COUNT; \
         option++)

static inline bool takes(int command, const struct option_info *option)
{
    return option->commands >> command & 1;
}
