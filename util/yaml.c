#include "util/yaml.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <yaml.h>

#include "util/bits.h"
#include "util/file.h"
#include "util/names.h"

enum { LONGEST_QUOTED = 120 }; /* of a line with a mistake */

struct anchor {
    char *name;
    const struct node *node;
};

struct reader {
    struct document *document;
    const char *text;
    struct error *error;
    yaml_parser_t parser;
    yaml_event_t event; /* the latest */
    LIST(struct anchor) anchors;
    size_t references; /* anchors and aliases */
};

bool node_blame(const struct node *node, struct error *error)
{
    return node->line ? error_prefix(error, "%s:%u: ", node->file, node->line)
                      : error_prefix(error, "%s: ", node->file);
}

bool node_error(const struct node *node, struct error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error->kind = ERROR_INPUT;
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    return node_blame(node, error);
}

static const char *line_start(const char *text, size_t line)
{
    for (const char *end; line && (end = strchr(text, '\n')); line--)
        text = end + 1;
    return text;
}

static bool syntax_error(const struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    size_t line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR)
        for (size_t i = line = 0; i < parser->problem_offset && reader->text[i]; i++)
            line += reader->text[i] == '\n';
    error_set(reader->error, ERROR_INPUT, "%s:%zu: %s", reader->document->name, line + 1,
              parser->problem ? parser->problem : "this is not YAML");
    if (parser->context && parser->context_mark.line != line)
        error_append(reader->error, " %s from line %zu", parser->context,
                     parser->context_mark.line + 1);
    const char *start = line_start(reader->text, line);
    size_t indent = strspn(start, " \t"), length = strcspn(start + indent, "\r\n");
    if (length && length <= LONGEST_QUOTED && parser->error != YAML_READER_ERROR)
        error_append(reader->error, ", in '%.*s'", (int)length, start + indent);
    if (memchr(start, '\t', indent))
        error_append(reader->error, "; YAML is indented with spaces, not tabs");
    if (strstr(reader->text, "\xc2\xa0"))
        error_append(reader->error,
                     "; the file has a no-break space, which is not a space to YAML");
    return false;
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || syntax_error(reader);
}

static struct node *new_node(struct reader *reader, int kind, const char *text)
{
    struct node *node = *LIST_ADD(reader->document->nodes) = NEW(struct node);
    *node = (struct node){.kind = kind,
                          .file = reader->document->name,
                          .line = reader->event.start_mark.line + 1,
                          .text = text_copy(text),
                          .weight = text_weight(text)};
    return node;
}

static bool count_reference(struct reader *reader, const struct node *place)
{
    return ++reader->references <= YAML_MAX_KEYS ||
           node_error(place, reader->error, "past the limit of %d anchors and aliases",
                      YAML_MAX_KEYS);
}

static const struct node *follow_alias(struct reader *reader)
{
    const struct node *place = new_node(reader, NODE_TEXT, (char *)reader->event.data.alias.anchor);
    if (!count_reference(reader, place))
        return NULL;
    for (size_t i = reader->anchors.count; i--;)
        if (strcmp(reader->anchors.items[i].name, place->text) == 0)
            return reader->anchors.items[i].node;
    node_error(place, reader->error, "no finished anchor is named '%s'", place->text);
    return NULL;
}

static int by_key_then_line(const void *left, const void *right)
{
    const struct node *a = ((const struct pair *)left)->key, *b = ((const struct pair *)right)->key;
    int order = strcmp(a->text, b->text);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static bool keys_are_distinct(const struct node *map, struct error *error)
{
    size_t count = map->pairs.count;
    if (count < 2)
        return true;
    struct pair *sorted = alloc_copy(map->pairs.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_key_then_line);
    bool distinct = true;
    for (size_t i = 1; distinct && i < count; i++)
        if (strcmp(sorted[i - 1].key->text, sorted[i].key->text) == 0)
            distinct = node_error(sorted[i].key, error, "'%s' is given twice, here and on line %u",
                                  sorted[i].key->text, sorted[i - 1].key->line);
    free(sorted);
    return distinct;
}

static bool few_enough_keys(const struct node *map, size_t count, struct error *error)
{
    return count <= YAML_MAX_KEYS ||
           node_error(map, error, "past the limit of %d keys in a map", YAML_MAX_KEYS);
}

/* `<<: *other` or `<<: [*one, *other]` brings in the keys of those maps that this one lacks. */
static bool merge(struct node *map, const struct node *other, struct error *error)
{
    EACH_ITEM (one, other->items)
        if (!merge(map, *one, error))
            return false;
    if (other->kind == NODE_LIST)
        return true;
    if (!node_is(other, NODE_MAP, "what << merges", error))
        return false;
    EACH_ITEM (pair, other->pairs)
        if (!node_get(map, pair->key->text))
            *LIST_ADD(map->pairs) = *pair;
    return few_enough_keys(map, map->pairs.count, error);
}

/* Turns the children, which alternate between keys and values, into pairs. */
static bool finish_map(struct node *map, struct error *error)
{
    if (!few_enough_keys(map, map->items.count / 2, error))
        return false;
    const struct node *merged = NULL;
    for (size_t i = 0; i + 1 < map->items.count; i += 2) {
        struct pair pair = {map->items.items[i], map->items.items[i + 1]};
        if (pair.key->kind != NODE_TEXT)
            return node_error(pair.key, error, "a key must be a word, not a list or a map");
        if (!merged && strcmp(pair.key->text, "<<") == 0)
            merged = pair.value;
        else
            *LIST_ADD(map->pairs) = pair;
    }
    map->items.count = 0;
    return keys_are_distinct(map, error) && (!merged || merge(map, merged, error));
}

static const struct node *read_node(struct reader *reader, unsigned depth);

static bool read_children(struct reader *reader, struct node *parent, unsigned depth)
{
    while (depth + parent->height <= YAML_MAX_DEPTH) {
        if (!advance(reader))
            return false;
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return finish_map(parent, reader->error);
        const struct node *child = read_node(reader, depth + 1);
        if (!child)
            return false;
        *LIST_ADD(parent->items) = child;
        parent->weight += child->weight;
        parent->height = max_u64(parent->height, child->height + 1);
        if (max_u64(parent->weight, reader->document->nodes.count) > YAML_MAX_NODES)
            return node_error(parent, reader->error,
                              "past the limit of %d values, counting what aliases stand for",
                              YAML_MAX_NODES);
    }
    return node_error(parent, reader->error, "nested past the limit of %d levels", YAML_MAX_DEPTH);
}

/* The node that begins with the latest event. */
static const struct node *read_node(struct reader *reader, unsigned depth)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return follow_alias(reader);
    bool scalar = event->type == YAML_SCALAR_EVENT, map = event->type == YAML_MAPPING_START_EVENT;
    struct node *node = scalar ? new_node(reader, NODE_TEXT, (char *)event->data.scalar.value)
                               : new_node(reader, map ? NODE_MAP : NODE_LIST, "");
    /* The three kinds of event all begin with an anchor and a tag. */
    const char *name = (char *)event->data.scalar.anchor, *tag = (char *)event->data.scalar.tag;
    char *anchor = name ? text_copy(name) : NULL;
    bool valid =
        (!tag || node_error(node, reader->error, "YAML tags (%s) are not supported", tag)) &&
        (!anchor || count_reference(reader, node)) &&
        (scalar || read_children(reader, node, depth));
    if (anchor)
        *LIST_ADD(reader->anchors) = (struct anchor){anchor, node};
    return valid ? node : NULL;
}

static bool read_stream(struct reader *reader)
{
    struct document *document = reader->document;
    while (advance(reader)) {
        switch (reader->event.type) {
        case YAML_STREAM_START_EVENT:
        case YAML_DOCUMENT_START_EVENT:
        case YAML_DOCUMENT_END_EVENT: break;
        case YAML_STREAM_END_EVENT:
            return document->root ||
                   error_set(reader->error, ERROR_INPUT, "%s is empty", document->name);
        default:
            if (document->root)
                return node_error(new_node(reader, NODE_TEXT, ""), reader->error,
                                  "a second YAML document begins here; a file holds one");
            if (!(document->root = read_node(reader, 0)))
                return false;
        }
    }
    return false;
}

bool document_parse(struct document *document, const char *name, const char *text,
                    struct error *error)
{
    *document = (struct document){.name = text_copy(name)};
    struct reader reader = {.document = document, .text = text, .error = error};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    bool parsed = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    EACH_ITEM (anchor, reader.anchors)
        free(anchor->name);
    free(reader.anchors.items);
    return parsed;
}

bool document_load(struct document *document, const char *path, struct error *error)
{
    *document = (struct document){0};
    char *text = file_read_text(path, YAML_MAX_BYTES, error);
    bool loaded = text && document_parse(document, path, text, error);
    free(text);
    return loaded;
}

void document_free(struct document *document)
{
    EACH_ITEM (node, document->nodes) {
        free((*node)->text);
        free((*node)->items.items);
        free((*node)->pairs.items);
        free(*node);
    }
    free(document->nodes.items);
    free(document->name);
    *document = (struct document){0};
}

const struct node *node_get(const struct node *map, const char *key)
{
    EACH_ITEM (pair, map->pairs)
        if (strcmp(pair->key->text, key) == 0)
            return pair->value;
    return NULL;
}

bool node_is(const struct node *node, int kind, const char *what, struct error *error)
{
    static const char *const kinds[] = {"a single value", "a list", "a map of keys and values"};
    if (node->kind == NODE_TEXT && !*node->text)
        return kind != NODE_TEXT || node_error(node, error, "%s needs a value", what);
    bool is_null = strcmp(node->text, "null") == 0 || strcmp(node->text, "~") == 0;
    return (int)node->kind == kind || is_null ||
           node_error(node, error, "%s must be %s, not %s", what, kinds[kind], kinds[node->kind]);
}

static bool unknown_key(const struct node *key, const char *what, const char *const *keys,
                        struct error *error)
{
    node_error(key, error, "%s has no key '%.80s'", what, key->text);
    if (isdigit((unsigned char)*key->text))
        return error_append(error, "; between braces a comma ends a value, even within a number");
    if (strpbrk(key->text, ":="))
        return error_append(error, "; a key ends with a colon and a space");
    struct nearest nearest = {.wanted = key->text};
    for (size_t i = 0; keys[i]; i++)
        nearest_offer(&nearest, keys[i]);
    for (size_t i = 0; keys[i] && !nearest.best; i++)
        error_append(error, "%s%s", i ? ", " : "; its keys are ", keys[i]);
    return nearest_suggest(&nearest, error);
}

bool node_has_only(const struct node *map, const char *what, const char *const *keys,
                   struct error *error)
{
    if (!node_is(map, NODE_MAP, what, error))
        return false;
    EACH_ITEM (pair, map->pairs) {
        const char *const *key = keys;
        while (*key && strcmp(*key, pair->key->text) != 0)
            key++;
        if (!*key)
            return unknown_key(pair->key, what, keys, error);
    }
    return true;
}
