/* GPU descriptions: the YAML form of the settings. */
#include "sim/settings.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/names.h"
#include "util/text.h"
#include "util/yaml.h"

enum { MAX_BASES = 8, COMMENT_COLUMN = 36 };

/* The sections, by origin. What stands outside them is the user's. */
static const char *const sections[ORIGIN_USER] = {
    [ORIGIN_ASSUMED] = "assumed",
    [ORIGIN_PUBLISHED] = "published",
    [ORIGIN_MEASURED] = "measured",
    [ORIGIN_FITTED] = "fitted",
};
static const char *const header_keys[] = {"format", "name", "card", "base"};

struct loader {
    struct settings *settings;
    struct error *error;
    unsigned given_on[SETTING_COUNT]; /* a line, or 0 */
};

static bool load(struct settings *settings, const char *name, const char *beside, unsigned depth,
                 struct error *error);

static bool read_setting(struct loader *loader, const char *key, const struct pair *pair,
                         enum origin origin)
{
    struct error *error = loader->error;
    size_t index;
    if (!setting_find(key, &index, error))
        return node_blame(pair->key, error);
    if (loader->given_on[index])
        return node_error(pair->key, error, "'%s' is given twice, here and on line %u", key,
                          loader->given_on[index]);
    loader->given_on[index] = pair->key->line;
    return node_is(pair->value, NODE_TEXT, key, error) &&
           (setting_assign(loader->settings, index, pair->value->text, origin, error) ||
            node_blame(pair->value, error));
}

/* `group.name: value`, or `group: {name: value, ...}`. */
static bool read_pair(struct loader *loader, const struct pair *pair, enum origin origin)
{
    if (pair->value->kind != NODE_MAP || !pair->value->pairs.count)
        return read_setting(loader, pair->key->text, pair, origin);
    bool valid = true;
    EACH_ITEM (inner, pair->value->pairs) {
        char *key = text_format("%s.%s", pair->key->text, inner->key->text);
        valid = valid && read_setting(loader, key, inner, origin);
        free(key);
    }
    return valid;
}

static bool read_top_pair(struct loader *loader, const struct pair *pair)
{
    struct nearest nearest = {.wanted = pair->key->text};
    for (size_t i = 0; i < COUNT_OF(header_keys); i++) {
        if (strcmp(nearest.wanted, header_keys[i]) == 0)
            return true;
        nearest_offer(&nearest, header_keys[i]);
    }
    for (int origin = 0; origin < ORIGIN_USER; origin++) {
        nearest_offer(&nearest, sections[origin]);
        if (strcmp(nearest.wanted, sections[origin]) != 0)
            continue;
        bool valid = node_is(pair->value, NODE_MAP, sections[origin], loader->error);
        EACH_ITEM (inner, pair->value->pairs)
            valid = valid && read_pair(loader, inner, origin);
        return valid;
    }
    if (read_pair(loader, pair, ORIGIN_USER))
        return true;
    if (nearest.best && nearest.distance <= 2 && !strchr(nearest.wanted, '.')) {
        node_error(pair->key, loader->error, "a GPU description has no key '%s'", nearest.wanted);
        nearest_suggest(&nearest, loader->error);
    }
    return false;
}

static bool read_base(struct settings *settings, const struct node *root, unsigned depth,
                      struct error *error)
{
    const struct node *base = node_get(root, "base");
    if (base && depth >= MAX_BASES)
        return node_error(base, error, "the bases form a loop, or a chain of over %d", MAX_BASES);
    if (base)
        return node_is(base, NODE_TEXT, "base", error) &&
               (load(settings, base->text, root->file, depth + 1, error) ||
                node_blame(base, error));
    if (!load(settings, DEFAULT_GPU, NULL, depth + 1, error))
        return false;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        settings->origin[i] = ORIGIN_ASSUMED;
    settings->card[0] = '\0';
    return true;
}

static bool read_word(const struct node *root, const char *key, setting_WORD word,
                      struct error *error)
{
    const struct node *node = node_get(root, key);
    return !node || (node_is(node, NODE_TEXT, key, error) &&
                     (setting_word_parse(node->text, word, error) || node_blame(node, error)));
}

/* The default GPU is the one description that builds on nothing, and so must be complete. */
static bool read_description(struct settings *settings, const struct node *root, bool is_default,
                             unsigned depth, struct error *error)
{
    *settings = (struct settings){0};
    const struct node *format = node_get(root, "format");
    if (format && strcmp(format->text, "1") != 0)
        return node_error(format, error, "this version reads only 'format: 1'");
    if (!node_is(root, NODE_MAP, "a GPU description", error) ||
        (!is_default && !read_base(settings, root, depth, error)))
        return false;
    const char *file = basename(root->file);
    snprintf(settings->name, sizeof settings->name, "%.*s", (int)strcspn(file, "."), file);
    struct loader loader = {.settings = settings, .error = error};
    EACH_ITEM (pair, root->pairs)
        if (!read_top_pair(&loader, pair))
            return false;
    for (size_t i = 0; is_default && i < SETTING_COUNT; i++)
        if (!loader.given_on[i])
            return node_error(root, error, "the default GPU lacks %s", setting_at(i).key);
    return read_word(root, "name", settings->name, error) &&
           read_word(root, "card", settings->card, error);
}

static bool parse(struct settings *settings, const char *name, const char *text, bool is_default,
                  unsigned depth, struct error *error)
{
    struct document document;
    bool valid = document_parse(&document, name, text, error) &&
                 read_description(settings, document.root, is_default, depth, error);
    document_free(&document);
    return valid;
}

const struct preset *preset_find(const char *name)
{
    for (const struct preset *preset = presets; preset->name; preset++)
        if (strcasecmp(name, preset->name) == 0)
            return preset;
    return NULL;
}

static bool unknown_gpu(const char *name, struct error *error)
{
    struct nearest nearest = {.wanted = name};
    error_set(error, ERROR_INPUT, "the GPU '%s' is neither a file nor a preset (", name);
    for (const struct preset *preset = presets; preset->name; preset++) {
        nearest_offer(&nearest, preset->name);
        error_append(error, "%s%s", preset->name, preset[1].name ? ", " : ")");
    }
    return nearest_suggest(&nearest, error);
}

static bool load(struct settings *settings, const char *name, const char *beside, unsigned depth,
                 struct error *error)
{
    const struct preset *preset = preset_find(name);
    if (preset)
        return parse(settings, preset->name, preset->text, preset == preset_find(DEFAULT_GPU),
                     depth, error);
    char *path = path_beside(beside ? beside : "", name), *text = NULL;
    if (!strpbrk(name, "./") && access(path, F_OK) != 0)
        unknown_gpu(name, error);
    else
        text = file_read_text(path, YAML_MAX_BYTES, error);
    bool valid = text && parse(settings, path, text, false, depth, error);
    free(text);
    free(path);
    return valid;
}

bool settings_load(struct settings *settings, const char *name_or_path, struct error *error)
{
    return load(settings, name_or_path, NULL, 0, error);
}

bool settings_load_beside(struct settings *settings, const char *name_or_path, const char *file,
                          struct error *error)
{
    return load(settings, name_or_path, file, 0, error);
}

bool settings_parse(struct settings *settings, const char *name, const char *text,
                    struct error *error)
{
    return parse(settings, name, text, false, 0, error);
}

static void write_quoted(struct text *out, const char *text)
{
    text_add(out, "'");
    for (; *text; text++)
        text_add(out, *text == '\'' ? "'%c" : "%c", *text);
    text_add(out, "'");
}

static void write_section(struct text *out, const struct settings *settings, enum origin origin)
{
    bool begun = false, plain = origin == ORIGIN_USER;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (settings->origin[i] != origin)
            continue;
        if (!begun)
            text_add(out, "\n%s:\n", plain ? "# Set by the user" : sections[origin]);
        begun = true;
        struct setting setting = setting_at(i);
        setting_WORD text;
        setting_text(settings, i, text);
        size_t start = out->length;
        text_add(out, "%s%s: ", plain ? "" : "  ", setting.key);
        if (setting.kind == SETTING_KIND_WORD)
            write_quoted(out, text);
        else
            text_add(out, "%s", text);
        int used = (int)(out->length - start);
        text_add(out, "%*s # %s\n", used < COMMENT_COLUMN ? COMMENT_COLUMN - used : 0, "",
                 setting.meaning);
    }
}

char *settings_describe(const struct settings *settings)
{
    static const enum origin order[] = {ORIGIN_USER, ORIGIN_PUBLISHED, ORIGIN_MEASURED,
                                        ORIGIN_FITTED, ORIGIN_ASSUMED};
    struct text text = {0}, *out = &text;
    text_add(out, "# A GPU description for warpsim. Times are SM cycles.\nformat: 1\n");
    const char *const words[][2] = {{"name", settings->name}, {"card", settings->card}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!*words[i][1])
            continue;
        text_add(out, "%s: ", words[i][0]);
        write_quoted(out, words[i][1]);
        text_add(out, "\n");
    }
    for (size_t i = 0; i < COUNT_OF(order); i++)
        write_section(out, settings, order[i]);
    return text_finish(out);
}
