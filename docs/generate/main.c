/* usage: generate-manual man|completion|settings */
#include "docs/generate/generate.h"

#include <stdio.h>
#include <string.h>

/* The program's own tables, without the functions that would bring in all of it. */
#define AS_COMMAND_INFO(id, name, ...) {#name, __VA_ARGS__},
#define AS_OPTION_INFO(id, ...) {__VA_ARGS__},
const struct command_info command_table[COMMAND_COUNT] = {COMMANDS(AS_COMMAND_INFO)};
const struct option_info option_table[OPTION_COUNT] = {OPTIONS(AS_OPTION_INFO)};

static const struct {
    const char *name;
    void (*print)(void);
} parts[] = {
    {"man", print_man_page},
    {"completion", print_completion},
    {"settings", print_settings_page},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < COUNT_OF(parts); i++) {
        if (strcmp(argv[1], parts[i].name) == 0) {
            parts[i].print();
            return fflush(stdout) ? EXIT_FAILED : EXIT_OK;
        }
    }
    fprintf(stderr, "usage: generate-manual man|completion|settings\n");
    return EXIT_USAGE;
}
