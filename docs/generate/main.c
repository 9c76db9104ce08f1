/* generate-manual: prints one of the generated parts of the manual. */
#include "docs/generate/generate.h"

#include <stdio.h>
#include <string.h>

/* The program's own tables, without the functions that would bring in all of it. */
#define AS_COMMAND_INFO(id, name, ...) {#name, __VA_ARGS__},
#define AS_OPTION_INFO(id, ...) {__VA_ARGS__},
const struct command_info command_table[COMMAND_COUNT] = {COMMANDS(AS_COMMAND_INFO)};
const struct option_info option_table[OPTION_COUNT] = {OPTIONS(AS_OPTION_INFO)};

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "man") == 0) {
        print_man_page(argv[2], argv[3]);
    } else if (argc == 2 && strcmp(argv[1], "completion") == 0) {
        print_completion();
    } else if (argc == 2 && strcmp(argv[1], "settings") == 0) {
        print_settings_page();
    } else {
        fprintf(stderr,
                "usage: generate-manual man DATA_FOLDER DOC_FOLDER | completion | settings\n");
        return EXIT_USAGE;
    }
    return fflush(stdout) ? EXIT_FAILED : EXIT_OK;
}
