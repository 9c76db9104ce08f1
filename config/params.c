/* A config's `params`, some of them from --set, and putting them in place of each `$name`. */
#include "config/reader.h"

#include <string.h>

#include "util/names.h"
#include "util/text.h"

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

static bool assigns(const char *assignment, const char *name)
{
    size_t length = strlen(name);
    return strcspn(assignment, "=") == length && strncmp(assignment, name, length) == 0;
}

bool config_has_param(const struct config *config, const char *assignment)
{
    EACH_ITEM (param, config->params)
        if (assigns(assignment, param->name))
            return true;
    return false;
}

/* A value from --set is a list if it looks like one; otherwise it is taken as it is. */
static bool override(struct config_param *param, const char *value, struct error *error)
{
    struct document *document = &param->override;
    char *name = text_format("--set %s", param->name);
    document_free(document);
    bool valid = document_parse(document, name, *value == '[' ? value : "''", error);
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

static bool read_param(struct config_reader *reader, const struct pair *pair)
{
    struct config_param *param = LIST_ADD(reader->params);
    *param = (struct config_param){pair->key->text, pair->value};
    if (strpbrk(param->name, ".=$"))
        return node_error(pair->key, reader->error,
                          "a parameter's name has no '.', '=' or '$'; settings go under 'set'");
    for (const char *const *given = reader->options.params; given && *given; given++)
        if (assigns(*given, param->name) &&
            !override(param, strchr(*given, '=') + 1, reader->error))
            return false;
    if (!is_plain_value(param->value, reader->error))
        return false;
    struct text value = {0};
    add_value(&value, param->value);
    *LIST_ADD(reader->config->params) =
        (struct config_assignment){text_copy(param->name), text_finish(&value)};
    return true;
}

static const struct node *value_of(struct config_reader *reader, const struct node *reference)
{
    struct nearest nearest = {.wanted = reference->text + 1};
    EACH_ITEM (param, reader->params) {
        if (strcmp(param->name, nearest.wanted) == 0) {
            param->used = true;
            return param->value;
        }
    }
    node_error(reference, reader->error, "there is no parameter '%.80s'", nearest.wanted);
    EACH_ITEM (param, reader->params)
        nearest_offer(&nearest, param->name);
    if (strpbrk(nearest.wanted, "+-*/( "))
        error_append(reader->error, "; a config has no arithmetic");
    else
        nearest_suggest(&nearest, reader->error);
    return NULL;
}

/* Replaces each `$name` at or below `place`. `weight` gains the values that it passes. */
static bool substitute(struct config_reader *reader, const struct node **place, size_t *weight)
{
    const struct node *node = is_reference(*place) ? value_of(reader, *place) : *place;
    if (!node)
        return false;
    *place = node;
    if ((*weight += text_weight(node->text)) > YAML_MAX_NODES)
        return node_error(node, reader->error,
                          "past the limit of %d values, counting what parameters stand for",
                          YAML_MAX_NODES);
    EACH_ITEM (item, node->items)
        if (!substitute(reader, item, weight))
            return false;
    EACH_ITEM (pair, node->pairs)
        if (!substitute(reader, &pair->value, weight))
            return false;
    return true;
}

bool read_params(struct config_reader *reader, const struct node *root)
{
    const struct node *params = node_get(root, "params");
    if (params && !node_is(params, NODE_MAP, "params", reader->error))
        return false;
    for (size_t i = 0; params && i < params->pairs.count; i++)
        if (!read_param(reader, &params->pairs.items[i]))
            return false;
    size_t weight = 0;
    if (!substitute(reader, &root, &weight))
        return false;
    EACH_ITEM (param, reader->params)
        if (param->override.root && !param->used)
            return node_error(param->value, reader->error,
                              "it would change nothing, since %s never uses $%s", root->file,
                              param->name);
    return true;
}
