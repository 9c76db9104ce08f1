/* The top level of a config, and its parameters. */
#include "config/reader.h"

#include <string.h>

#include "sim/policies.h"
#include "util/file.h"
#include "util/names.h"
#include "util/text.h"

bool read_count(const struct node *node, const char *what, uint64_t least, uint64_t most,
                uint64_t *value, struct error *error)
{
    return !node || (node_is(node, NODE_TEXT, what, error) &&
                     (count_parse(node->text, least, most, value, error) ||
                      error_prefix(error, "%s: ", what) || node_blame(node, error)));
}

bool read_switch(const struct node *node, const char *what, bool *value, struct error *error)
{
    return !node || (node_is(node, NODE_TEXT, what, error) &&
                     (switch_parse(node->text, value, error) || error_prefix(error, "%s: ", what) ||
                      node_blame(node, error)));
}

bool read_number(const struct node *node, struct number *number, struct error *error)
{
    if (!node_is(node, NODE_TEXT, "a number", error))
        return false;
    bool truth = strcasecmp(node->text, "true") == 0,
         falsehood = strcasecmp(node->text, "false") == 0;
    return number_parse(truth       ? "1"
                        : falsehood ? "0"
                                    : node->text,
                        number, error) ||
           node_blame(node, error);
}

bool read_element(const struct node *node, enum type type, uint64_t *bits, struct error *error)
{
    struct number number;
    return read_number(node, &number, error) &&
           (element_encode(type, number, bits, error) || node_blame(node, error));
}

bool read_npy(const struct node *node, const char *config_path, struct npy_array *array,
              struct error *error)
{
    *array = (struct npy_array){0};
    if (!node_is(node, NODE_TEXT, "a file's name", error))
        return false;
    char *path = path_beside(config_path, node->text);
    bool loaded = npy_load(path, array, error) || node_blame(node, error);
    free(path);
    return loaded;
}

/* The values of `params`, some of them from --set, and the work of putting them in place. */
struct params {
    struct node values; /* a map */
    LIST(struct document) overrides;
    size_t nodes_visited;
    struct error *error;
};

static bool is_reference(const struct node *node)
{
    return node->text[0] == '$';
}

static bool is_plain_value(const struct node *node, struct error *error)
{
    if (node->kind == NODE_MAP || is_reference(node))
        return node_error(node, error, "a parameter is a number, a word or a list of them");
    EACH_ITEM (item, node->items)
        if (!is_plain_value(*item, error))
            return false;
    return true;
}

/* A value from --set is a list if it looks like one; otherwise it is taken as it is. */
static bool override_param(struct params *params, struct pair *param, const char *value)
{
    struct document *document = LIST_ADD(params->overrides);
    char *name = text_format("--set %s", param->key->text);
    bool valid = document_parse(document, name, *value == '[' ? value : "''", params->error);
    free(name);
    if (valid && *value != '[') {
        struct node *text = document->nodes.items[0];
        free(text->text);
        text->text = text_copy(value);
    }
    EACH_ITEM (node, document->nodes)
        (*node)->line = 0;
    param->value = document->root;
    return valid;
}

static void add_value(struct text *text, const struct node *node)
{
    text_add(text, "%s", node->kind == NODE_LIST ? "[" : node->text);
    EACH_ITEM (item, node->items) {
        text_add(text, "%s", item == node->items.items ? "" : ", ");
        add_value(text, *item);
    }
    text_add(text, "%s", node->kind == NODE_LIST ? "]" : "");
}

static bool read_params(struct params *params, const struct node *node,
                        const char *const *overrides, struct config *config)
{
    if (!node_is(node, NODE_MAP, "params", params->error))
        return false;
    EACH_ITEM (pair, node->pairs) {
        struct pair *param = LIST_ADD(params->values.pairs);
        *param = *pair;
        const char *name = pair->key->text;
        size_t length = strlen(name);
        if (strpbrk(name, ".=$"))
            return node_error(pair->key, params->error,
                              "a parameter's name has no '.', '=' or '$'; settings go under 'set'");
        for (const char *const *given = overrides; given && *given; given++)
            if (strncmp(*given, name, length) == 0 && (*given)[length] == '=' &&
                !override_param(params, param, *given + length + 1))
                return false;
        if (!is_plain_value(param->value, params->error))
            return false;
        struct text value = {0};
        add_value(&value, param->value);
        *LIST_ADD(config->params) =
            (struct config_assignment){text_copy(name), text_finish(&value)};
    }
    return true;
}

static bool unknown_param(const struct params *params, const struct node *reference)
{
    struct nearest nearest = {.wanted = reference->text + 1};
    node_error(reference, params->error, "there is no parameter '%.80s'", nearest.wanted);
    if (strpbrk(nearest.wanted, "+-*/( "))
        return error_append(params->error, "; a config has no arithmetic");
    EACH_ITEM (param, params->values.pairs)
        nearest_offer(&nearest, param->key->text);
    return nearest_suggest(&nearest, params->error);
}

/* Replaces each `$name` at or below `place` by the parameter's value. */
static bool substitute(struct params *params, const struct node **place)
{
    if (is_reference(*place)) {
        const struct node *value = node_get(&params->values, (*place)->text + 1);
        if (!value)
            return unknown_param(params, *place);
        *place = value;
    }
    if (++params->nodes_visited > YAML_MAX_NODES)
        return node_error(*place, params->error,
                          "past the limit of %d values, counting what parameters stand for",
                          YAML_MAX_NODES);
    EACH_ITEM (item, (*place)->items)
        if (!substitute(params, item))
            return false;
    EACH_ITEM (pair, (*place)->pairs)
        if (!substitute(params, &pair->value))
            return false;
    return true;
}

static bool read_gpu(struct config *config, const struct node *node, struct error *error)
{
    struct settings settings;
    if (!node_is(node, NODE_TEXT, "gpu", error))
        return false;
    if (!settings_load_beside(&settings, node->text, config->path, error))
        return node_blame(node, error);
    config->gpu =
        preset_find(node->text) ? text_copy(node->text) : path_beside(config->path, node->text);
    return true;
}

static bool read_scheduler(struct config *config, const struct node *node, struct error *error)
{
    config->scheduler = text_copy(node->text);
    return node_is(node, NODE_TEXT, "scheduler", error) &&
           (policy_find(node->text, error) || node_blame(node, error));
}

/* `group` is the dotted prefix of nested keys. The values are tried now, while their lines are
 * known. */
static bool read_set(struct config *config, const struct node *map, const char *group,
                     struct error *error)
{
    bool valid = node_is(map, NODE_MAP, "set", error);
    for (size_t i = 0; valid && i < map->pairs.count; i++) {
        const struct pair *pair = &map->pairs.items[i];
        char *key = text_format("%s%s%s", group, *group ? "." : "", pair->key->text);
        struct settings trial = {0};
        if (pair->value->kind == NODE_MAP && !*group) {
            valid = read_set(config, pair->value, key, error);
        } else {
            valid = node_is(pair->value, NODE_TEXT, key, error) &&
                    (settings_set(&trial, key, pair->value->text, error) ||
                     node_blame(pair->key, error));
            *LIST_ADD(config->settings) =
                (struct config_assignment){text_copy(key), text_copy(pair->value->text)};
        }
        free(key);
    }
    return valid;
}

static bool read_root(struct config_reader *reader, const struct node *root, struct params *params,
                      const char *const *overrides)
{
    static const char *const keys[] = {"format", "description", "gpu",      "scheduler", "set",
                                       "params", "buffers",     "launches", NULL};
    struct config *config = reader->config;
    struct error *error = reader->error;
    const struct node *node = node_get(root, "format");
    if (node && strcmp(node->text, "1") != 0)
        return node_error(node, error, "this version reads only 'format: 1'");
    if (!node_has_only(root, "a config", keys, error) ||
        ((node = node_get(root, "params")) && !read_params(params, node, overrides, config)) ||
        !substitute(params, &root) ||
        ((node = node_get(root, "description")) &&
         !node_is(node, NODE_TEXT, "description", error)) ||
        ((node = node_get(root, "gpu")) && !read_gpu(config, node, error)) ||
        ((node = node_get(root, "scheduler")) && !read_scheduler(config, node, error)) ||
        ((node = node_get(root, "set")) && !read_set(config, node, "", error)) ||
        ((node = node_get(root, "buffers")) && !read_buffers(reader, node)))
        return false;
    if (!(node = node_get(root, "launches")))
        return node_error(root, error, "a config needs 'launches'");
    return read_steps(reader, node);
}

struct config *config_read(const char *path, struct config_options options, struct error *error)
{
    struct config *config = NEW(struct config);
    config->path = text_copy(path);
    struct config_reader reader = {.config = config, .isa = options.isa, .error = error};
    struct params params = {.error = error};
    struct document document;
    if (!document_load(&document, path, error) ||
        !read_root(&reader, document.root, &params, options.params)) {
        config_free(config);
        config = NULL;
    }
    EACH_ITEM (override, params.overrides)
        document_free(override);
    EACH_ITEM (module, reader.uncompiled)
        module_free(*module);
    free(params.overrides.items);
    free(params.values.pairs.items);
    free(reader.uncompiled.items);
    document_free(&document);
    return config;
}

bool config_set(const struct config *config, struct settings *settings, struct error *error)
{
    EACH_ITEM (setting, config->settings)
        if (!settings_set(settings, setting->name, setting->value, error))
            return false;
    return true;
}

void packed_free(struct packed *packed)
{
    free(packed->bytes.items);
    free(packed->pointers.items);
}

static void assignments_free(struct config_assignment *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(items[i].name);
        free(items[i].value);
    }
    free(items);
}

void config_source_free(struct config_source *source)
{
    EACH_ITEM (flag, source->nvcc_flags)
        free(*flag);
    free(source->nvcc_flags.items);
    free(source->path);
    free(source->note);
    module_free(source->module);
}

void config_free(struct config *config)
{
    if (!config)
        return;
    EACH_ITEM (buffer, config->buffers) {
        free(buffer->name);
        free(buffer->save);
        free(buffer->initial.array);
        free(buffer->expected.array);
    }
    EACH_ITEM (source, config->sources)
        config_source_free(source);
    EACH_ITEM (step, config->steps) {
        EACH_ITEM (symbol, step->launch.symbols)
            packed_free(&symbol->value);
        free(step->launch.symbols.items);
        packed_free(&step->launch.arguments);
        free(step->contents.array);
    }
    assignments_free(config->params.items, config->params.count);
    assignments_free(config->settings.items, config->settings.count);
    free(config->buffers.items);
    free(config->sources.items);
    free(config->steps.items);
    free(config->path);
    free(config->gpu);
    free(config->scheduler);
    free(config);
}
