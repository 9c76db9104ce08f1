#include "isa/passes/graph.h"

#include "util/bits.h"

uint32_t *nodes_filled(uint32_t count, uint32_t value)
{
    uint32_t *nodes = NEW_ARRAY(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = value;
    return nodes;
}

static struct neighbours group_edges(uint32_t nodes, const edge_list *edges, bool reversed)
{
    struct neighbours result = {NEW_ARRAY(uint32_t, nodes + 2), NEW_ARRAY(uint32_t, edges->count)};
    EACH_ITEM (edge, *edges)
        result.start[(reversed ? edge->to : edge->from) + 2]++;
    for (uint32_t node = 0; node < nodes; node++)
        result.start[node + 2] += result.start[node + 1];
    EACH_ITEM (edge, *edges)
        result.node[result.start[(reversed ? edge->to : edge->from) + 1]++] =
            reversed ? edge->from : edge->to;
    return result;
}

struct neighbours neighbours_build(uint32_t nodes, const edge_list *edges)
{
    return group_edges(nodes, edges, false);
}

void neighbours_free(struct neighbours *neighbours)
{
    free(neighbours->start);
    free(neighbours->node);
}

static void search(struct graph *graph, uint32_t root)
{
    uint32_t *followed = NEW_ARRAY(uint32_t, graph->nodes), finished = 0;
    for (uint32_t node = root; node != NO_NODE;) {
        if (!graph_reaches(graph, node)) {
            graph->pre_number[node] = graph->reached;
            graph->preorder[graph->reached++] = node;
        }
        if (followed[node] == neighbour_count(graph->after, node)) {
            graph->post_number[node] = finished;
            graph->postorder[finished++] = node;
            node = graph->parent[node];
            continue;
        }
        uint32_t next = graph->after.node[graph->after.start[node] + followed[node]++];
        if (!graph_reaches(graph, next)) {
            graph->parent[next] = node;
            node = next;
        }
    }
    free(followed);
}

struct graph graph_build(uint32_t nodes, const edge_list *edges, uint32_t root)
{
    struct graph graph = {
        .nodes = nodes,
        .after = group_edges(nodes, edges, false),
        .before = group_edges(nodes, edges, true),
        .preorder = NEW_ARRAY(uint32_t, nodes),
        .postorder = NEW_ARRAY(uint32_t, nodes),
        .pre_number = nodes_filled(nodes, NO_NODE),
        .post_number = nodes_filled(nodes, NO_NODE),
        .parent = nodes_filled(nodes, NO_NODE),
    };
    if (root < nodes)
        search(&graph, root);
    return graph;
}

void graph_free(struct graph *graph)
{
    neighbours_free(&graph->after);
    neighbours_free(&graph->before);
    free(graph->preorder);
    free(graph->postorder);
    free(graph->pre_number);
    free(graph->post_number);
    free(graph->parent);
}

/* The part of the search's tree that has been visited, with its paths shortened. All by node. */
struct forest {
    uint32_t *above; /* NO_NODE at a root */
    uint32_t *semi;  /* the pre_number of the semidominator */
    uint32_t *least; /* the node with the least of those, from here to just under `above` */
    uint32_t *path;  /* scratch */
};

static uint32_t least_on_path(struct forest *forest, uint32_t start)
{
    uint32_t *above = forest->above, *least = forest->least, length = 0;
    for (uint32_t node = start; above[node] != NO_NODE && above[above[node]] != NO_NODE;
         node = above[node])
        forest->path[length++] = node;
    while (length--) {
        uint32_t node = forest->path[length], next = above[node];
        if (forest->semi[least[next]] < forest->semi[least[node]])
            least[node] = least[next];
        above[node] = above[next];
    }
    return least[start];
}

/* Lengauer and Tarjan's method, since iterating is quadratic in the depth of nested loops. */
uint32_t *graph_dominators(const struct graph *graph)
{
    uint32_t nodes = graph->nodes, *dominator = nodes_filled(nodes, NO_NODE);
    struct forest forest = {nodes_filled(nodes, NO_NODE), nodes_filled(nodes, NO_NODE),
                            NEW_ARRAY(uint32_t, nodes), NEW_ARRAY(uint32_t, nodes)};
    /* Each node heads a list of those that it semidominates, linked through `dominator`. */
    uint32_t *waiting = nodes_filled(nodes, NO_NODE), *semi = forest.semi;
    for (uint32_t node = 0; node < nodes; node++) {
        semi[node] = graph->pre_number[node];
        forest.least[node] = node;
    }
    for (uint32_t number = graph->reached; number-- > 1;) {
        uint32_t node = graph->preorder[number], parent = graph->parent[node];
        EACH_NEIGHBOUR (other, graph->before, node)
            semi[node] = min_u64(semi[node], semi[least_on_path(&forest, other)]);
        dominator[node] = waiting[graph->preorder[semi[node]]];
        waiting[graph->preorder[semi[node]]] = node;
        forest.above[node] = parent;
        while (waiting[parent] != NO_NODE) {
            uint32_t below = waiting[parent], least = least_on_path(&forest, below);
            waiting[parent] = dominator[below];
            dominator[below] = semi[least] < semi[below] ? least : parent;
        }
    }
    for (uint32_t number = 0; number < graph->reached; number++) {
        uint32_t node = graph->preorder[number];
        if (!number)
            dominator[node] = node;
        else if (dominator[node] != graph->preorder[semi[node]])
            dominator[node] = dominator[dominator[node]];
    }
    free(waiting);
    free(forest.above);
    free(forest.semi);
    free(forest.least);
    free(forest.path);
    return dominator;
}

/* Kosaraju's method: flood backwards from each node, in reverse postorder. */
uint32_t *graph_components(const struct graph *graph)
{
    uint32_t *leader = nodes_filled(graph->nodes, NO_NODE);
    uint32_t *stack = NEW_ARRAY(uint32_t, graph->nodes);
    for (uint32_t i = graph->reached; i--;) {
        uint32_t first = graph->postorder[i], depth = 0;
        if (leader[first] == NO_NODE)
            stack[depth++] = leader[first] = first;
        while (depth) {
            uint32_t node = stack[--depth];
            EACH_NEIGHBOUR (other, graph->before, node) {
                if (leader[other] == NO_NODE && graph_reaches(graph, other)) {
                    leader[other] = first;
                    stack[depth++] = other;
                }
            }
        }
    }
    free(stack);
    return leader;
}
