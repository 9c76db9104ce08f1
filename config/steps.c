/* The list under `launches`: launches, fills, swaps and repeats. */
#include "config/reader.h"

#include "util/names.h"

enum { DEFAULT_MAX_ROUNDS = 100000 };

static struct config_step *add_step(struct config_reader *reader, int kind, const struct node *node)
{
    struct config_step *step = LIST_ADD(reader->config->steps);
    *step = (struct config_step){.kind = kind, .line = node->line};
    return step;
}

static bool read_fill(struct config_reader *reader, const struct node *node)
{
    static const char *const keys[] = {"fill", NULL};
    const struct node *fills = node_get(node, "fill");
    if (!node_has_only(node, "a fill step", keys, reader->error))
        return false;
    if (!fills->pairs.count)
        return node_error(fills, reader->error, "fill takes buffers and values, as in {flag: 0}");
    EACH_ITEM (pair, fills->pairs) {
        struct config_step *step = add_step(reader, STEP_FILL, pair->key);
        if (!find_buffer(reader, pair->key, &step->buffer) ||
            !read_contents(reader, pair->value, &reader->config->buffers.items[step->buffer],
                           &step->contents))
            return false;
    }
    return true;
}

static bool read_swap(struct config_reader *reader, const struct node *node)
{
    static const char *const keys[] = {"swap", NULL};
    const struct node *names = node_get(node, "swap");
    if (!node_has_only(node, "a swap step", keys, reader->error))
        return false;
    if (names->items.count != 2)
        return node_error(names, reader->error, "swap takes two buffers, as in [old, new]");
    struct config_step *step = add_step(reader, STEP_SWAP, node);
    if (!find_buffer(reader, names->items.items[0], &step->buffer) ||
        !find_buffer(reader, names->items.items[1], &step->other))
        return false;
    const struct config_buffer *buffers = reader->config->buffers.items;
    const struct config_buffer *a = &buffers[step->buffer], *b = &buffers[step->other];
    return (a->type == b->type && a->count == b->count) ||
           node_error(names, reader->error, "'%s' and '%s' differ in type or count, so cannot swap",
                      a->name, b->name);
}

static bool read_condition(struct config_reader *reader, const struct node *node,
                           struct config_step *step)
{
    static const char *const keys[] = {"while", "max", NULL};
    struct error *error = reader->error;
    const struct node *flag = node_get(node, "while");
    if (!node_has_only(node, "a repeat", keys, error))
        return false;
    if (!flag)
        return node_error(node, error, "repeat takes a count, or {while: BUFFER}");
    step->has_flag = true;
    step->times = DEFAULT_MAX_ROUNDS;
    return read_count(node_get(node, "max"), "max", 1, MAX_STEPS, &step->times, error) &&
           find_buffer(reader, flag, &step->buffer) &&
           (reader->config->buffers.items[step->buffer].count ||
            node_error(flag, error, "the flag '%s' is empty", flag->text));
}

/* `total` gains the steps that are sure to run. */
static bool read_list(struct config_reader *reader, const struct node *steps, uint64_t *total);

static bool read_repeat(struct config_reader *reader, const struct node *node, uint64_t *total)
{
    static const char *const keys[] = {"repeat", "launches", NULL};
    const struct node *times = node_get(node, "repeat"), *body = node_get(node, "launches");
    if (!body)
        return node_error(node, reader->error,
                          "a repeat needs 'launches', the steps that it repeats");
    size_t index = reader->config->steps.count;
    struct config_step *step = add_step(reader, STEP_REPEAT, node);
    uint64_t each_round = 0;
    if (!node_has_only(node, "a repeat step", keys, reader->error) ||
        !(times->kind == NODE_MAP
              ? read_condition(reader, times, step)
              : read_count(times, "repeat", 0, MAX_STEPS, &step->times, reader->error)) ||
        !read_list(reader, body, &each_round))
        return false;
    step = &reader->config->steps.items[index]; /* the list has grown */
    step->body = reader->config->steps.count - index - 1;
    *total += each_round * (step->has_flag ? 1 : step->times);
    return true;
}

static bool read_step(struct config_reader *reader, const struct node *node, uint64_t *total)
{
    static const char *const kinds[] = {"kernel", "fill", "swap", "repeat"};
    if (!node_is(node, NODE_MAP, "a step", reader->error))
        return false;
    ++*total;
    if (node_get(node, "kernel"))
        return read_launch(reader, node, &add_step(reader, STEP_LAUNCH, node)->launch);
    if (node_get(node, "repeat"))
        return read_repeat(reader, node, total);
    if (node_get(node, "fill"))
        return read_fill(reader, node);
    if (node_get(node, "swap"))
        return read_swap(reader, node);
    node_error(node, reader->error, "a step needs one of the keys kernel, fill, swap and repeat");
    EACH_ITEM (pair, node->pairs) {
        struct nearest nearest = {.wanted = pair->key->text};
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            nearest_offer(&nearest, kinds[i]);
        if (nearest.best) {
            node_error(pair->key, reader->error, "a step has no key '%s'", nearest.wanted);
            return nearest_suggest(&nearest, reader->error);
        }
    }
    return false;
}

static bool read_list(struct config_reader *reader, const struct node *steps, uint64_t *total)
{
    if (!node_is(steps, NODE_LIST, "launches", reader->error))
        return false;
    if (!steps->items.count)
        return node_error(steps, reader->error, "launches is empty");
    EACH_ITEM (step, steps->items) {
        if (!read_step(reader, *step, total))
            return false;
        if (*total > MAX_STEPS)
            return node_error(*step, reader->error, "past the limit of %d steps in a run",
                              MAX_STEPS);
    }
    return true;
}

bool read_steps(struct config_reader *reader, const struct node *steps)
{
    uint64_t total = 0;
    return read_list(reader, steps, &total);
}
