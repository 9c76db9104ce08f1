/* From the words of a command line to struct arguments. */
#include "cli/cli.h"

#include <math.h>
#include <string.h>

#include "util/names.h"
#include "util/number.h"

#define AS_COMMAND_INFO(id, name, ...) {#name, __VA_ARGS__, name##_command},
#define AS_OPTION_INFO(id, ...) {__VA_ARGS__},
const struct command_info command_table[COMMAND_COUNT] = {COMMANDS(AS_COMMAND_INFO)};
const struct option_info option_table[OPTION_COUNT] = {OPTIONS(AS_OPTION_INFO)};

static bool find_command(const char *word, enum command *command, struct error *error)
{
    struct nearest nearest = {.wanted = word};
    for (*command = 0; *command < COMMAND_COUNT; ++*command) {
        if (strcmp(word, command_table[*command].name) == 0)
            return true;
        nearest_offer(&nearest, command_table[*command].name);
    }
    error_set(error, ERROR_INPUT, "unknown command '%s'", word);
    return nearest_suggest(&nearest, error);
}

/* Reads --name, --name=value, -x or -xvalue. `attached` is the value, or NULL. */
static const struct option_info *find_option(const char *word, enum command command,
                                             const char **attached, struct error *error)
{
    bool is_long = word[1] == '-';
    const char *end = is_long ? strchrnul(word, '=') : word + 2;
    *attached = *end ? end + is_long : NULL;
    char *name = is_long ? text_slice(word + 2, end - word - 2) : text_copy(word + 1);
    struct nearest nearest = {.wanted = name};
    const struct option_info *found = NULL;
    bool elsewhere = false;
    for (const struct option_info *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        bool named = is_long ? strcmp(name, option->name) == 0 : word[1] == option->letter;
        if (!(option->commands >> command & 1))
            elsewhere |= named;
        else if (named)
            found = option;
        else
            nearest_offer(&nearest, option->name);
    }
    free(name);
    if (found)
        return found;
    error_set(error, ERROR_INPUT, elsewhere ? "'%s' does not take %s" : "'%s' has no option %s",
              command_table[command].name, word);
    if (nearest.best && !elsewhere)
        error_append(error, "; did you mean --%s?", nearest.best);
    return NULL;
}

/* Advances `word` when the value is the next word. */
static bool take_option(char *const **word, struct arguments *arguments, struct error *error)
{
    const char *value;
    const struct option_info *option = find_option(**word, arguments->command, &value, error);
    if (!option)
        return false;
    if (!option->argument && value)
        return error_set(error, ERROR_INPUT, "--%s takes no value", option->name);
    if (option->argument && !value && (*word)[1] && strncmp((*word)[1], "--", 2) != 0)
        value = *++*word;
    if (option->argument && (!value || !*value))
        return error_set(error, ERROR_INPUT, "--%s needs a value: %s", option->name,
                         option->argument);
    *LIST_ADD(arguments->values[option - option_table]) = value ? value : "";
    return true;
}

bool arguments_parse(char *const *words, struct arguments *arguments, struct error *error)
{
    *arguments = (struct arguments){0};
    if (!find_command(words[0], &arguments->command, error))
        return false;
    bool takes_program = strstr(command_table[arguments->command].operands, "-- PROGRAM");
    bool options_ended = false;
    for (char *const *word = words + 1; *word; word++) {
        if (options_ended || (*word)[0] != '-' || !(*word)[1]) {
            *LIST_ADD(arguments->operands) = *word;
        } else if (strcmp(*word, "--") != 0) {
            if (!take_option(&word, arguments, error))
                return false;
        } else if (takes_program) {
            arguments->program = word + 1;
            return word[1] || error_set(error, ERROR_INPUT, "a program must follow --");
        } else {
            options_ended = true;
        }
    }
    return true;
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->operands.items);
    for (int i = 0; i < OPTION_COUNT; i++)
        free(arguments->values[i].items);
}

const char *option_text(const struct arguments *arguments, enum option_id option)
{
    size_t count = arguments->values[option].count;
    return count ? arguments->values[option].items[count - 1] : NULL;
}

bool option_count(const struct arguments *arguments, enum option_id option, uint64_t least,
                  uint64_t most, uint64_t *value, struct error *error)
{
    const char *text = option_text(arguments, option);
    return !text || count_parse(text, least, most, value, error) ||
           error_prefix(error, "--%s: ", option_table[option].name);
}

bool option_real(const struct arguments *arguments, enum option_id option, double *value,
                 struct error *error)
{
    const char *text = option_text(arguments, option);
    return !text || real_parse(text, 0, INFINITY, value, error) ||
           error_prefix(error, "--%s: ", option_table[option].name);
}

bool option_choice(const struct arguments *arguments, enum option_id option, unsigned *value,
                   struct error *error)
{
    const char *text = option_text(arguments, option), *word = option_table[option].argument;
    if (!text)
        return true;
    for (unsigned index = 0; *word; index++) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(text, word, length) == 0) {
            *value = index;
            return true;
        }
        word += length + (word[length] == '|');
    }
    return error_set(error, ERROR_INPUT, "--%s takes %s, not '%s'", option_table[option].name,
                     option_table[option].argument, text);
}
