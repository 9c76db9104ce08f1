/* YAML files as trees, within limits, and errors that name the file and line. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "util/alloc.h"
#include "util/error.h"

enum {
    YAML_MAX_BYTES = 16 << 20,
    YAML_MAX_DEPTH = 32,
    YAML_MAX_NODES = 1 << 20, /* with every alias written out */
    YAML_MAX_KEYS = 4096,     /* in one map; also anchors and aliases in one file */
};

/* How many values a text counts as, so that copies of a long one are bounded too. */
static inline size_t text_weight(const char *text)
{
    return 1 + strlen(text) / 64;
}

struct node;
struct pair {
    const struct node *key, *value;
};

struct node {
    enum { NODE_TEXT, NODE_LIST, NODE_MAP } kind;
    const char *file;
    unsigned line; /* 0 for a value that is not from a file */
    char *text;    /* "" for a missing value, a list or a map */
    LIST(const struct node *) items;
    LIST(struct pair) pairs; /* keys are distinct texts */
    size_t weight;           /* the nodes in it, with aliases written out */
    unsigned height;
};

/* Owns its nodes. Free it even after a failure. */
struct document {
    const struct node *root;
    char *name;
    LIST(struct node *) nodes;
};

bool document_parse(struct document *document, const char *name, const char *text,
                    struct error *error);
bool document_load(struct document *document, const char *path, struct error *error);
void document_free(struct document *document);

/* NULL when the key is absent, or the node is no map. */
const struct node *node_get(const struct node *map, const char *key);

/* Set the error, or put "FILE:LINE: " before the one that is there. Both return false. */
__attribute__((format(printf, 3, 4))) bool node_error(const struct node *node, struct error *error,
                                                      const char *format, ...);
bool node_blame(const struct node *node, struct error *error);

/* Refuses a node of another kind, by the name `what`. Nothing, or null, is an empty list or map. */
bool node_is(const struct node *node, int kind, const char *what, struct error *error);

/* Refuses anything but a map whose keys are among `keys`, which NULL ends. */
bool node_has_only(const struct node *map, const char *what, const char *const *keys,
                   struct error *error);
