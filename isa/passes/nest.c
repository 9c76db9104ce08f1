#include "isa/passes/nest.h"

struct nest nest_create(uint32_t nodes)
{
    return (struct nest){nodes_filled(nodes, NO_NODE), nodes_filled(nodes, NO_NODE),
                         nodes_filled(nodes, NO_NODE), NEW_ARRAY(uint32_t, nodes)};
}

void nest_free(struct nest *nest)
{
    free(nest->innermost);
    free(nest->outer);
    free(nest->shortcut);
    free(nest->depth);
}

static uint32_t outermost(struct nest *nest, uint32_t set)
{
    uint32_t *shortcut = nest->shortcut;
    while (shortcut[set] != set)
        set = shortcut[set] = shortcut[shortcut[set]];
    return set;
}

void nest_grow(struct nest *nest, uint32_t set, uint32_t start, struct neighbours next)
{
    LIST(uint32_t) stack = {0};
    nest->shortcut[set] = set;
    *LIST_ADD(stack) = start;
    while (stack.count) {
        uint32_t node = stack.items[--stack.count];
        if (node == set)
            continue;
        if (nest->innermost[node] == NO_NODE) {
            nest->innermost[node] = set;
            EACH_NEIGHBOUR (other, next, node)
                *LIST_ADD(stack) = other;
            continue;
        }
        uint32_t inner = outermost(nest, nest->innermost[node]);
        if (inner != set) {
            nest->outer[inner] = nest->shortcut[inner] = set;
            *LIST_ADD(stack) = inner;
        }
    }
    free(stack.items);
}

void nest_finish(struct nest *nest, const struct graph *graph, uint32_t deepest)
{
    uint32_t *kept = nest->shortcut; /* by set: itself, or the one that it is dissolved in */
    for (uint32_t i = graph->reached; i--;) {
        uint32_t set = graph->postorder[i], outer = nest->outer[set];
        if (kept[set] == NO_NODE)
            continue;
        outer = outer == NO_NODE ? outer : kept[outer];
        bool fits = nest_depth(nest, outer) < deepest;
        nest->depth[set] = fits ? nest_depth(nest, outer) + 1 : 0;
        kept[set] = fits ? set : outer;
    }
    for (uint32_t node = 0; node < graph->nodes; node++)
        if (nest->innermost[node] != NO_NODE)
            nest->innermost[node] = kept[nest->innermost[node]];
}

uint32_t nest_common(const struct nest *nest, uint32_t one, uint32_t other)
{
    while (one != other) {
        if (nest_depth(nest, one) > nest_depth(nest, other))
            one = nest->outer[one];
        else
            other = nest->outer[other];
    }
    return one;
}
