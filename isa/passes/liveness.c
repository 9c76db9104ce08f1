#include "isa/passes/liveness.h"

#include "isa/passes/flow.h"

enum { MOST_LIVE_PAIRS = 1 << 25 }; /* of a block and a cell live at its end */

struct liveness {
    const struct kernel *kernel;
    struct flow flow;
    uint32_t cells;
    uint32_t *first_write; /* by cell: an instruction that no other write precedes, loops aside */
    struct neighbours live_out; /* by block: cells */
};

static uint32_t rank_of(const struct liveness *liveness, uint32_t insn)
{
    uint32_t block = liveness->flow.block_of[insn];
    return graph_reaches(&liveness->flow.graph, block) ? flow_rank(&liveness->flow, block)
                                                       : NO_NODE;
}

static void find_first_writes(struct liveness *liveness)
{
    const struct kernel *kernel = liveness->kernel;
    uint32_t *first = liveness->first_write = nodes_filled(liveness->cells, NO_NODE);
    for (uint32_t i = 0; i < kernel->insns.count; i++)
        for (unsigned d = 0; d < MAX_DESTINATIONS; d++)
            EACH_CELL (cell, kernel, kernel->insns.items[i].dst[d])
                if (first[cell] == NO_NODE || rank_of(liveness, i) < rank_of(liveness, first[cell]))
                    first[cell] = i;
}

/* A guarded write keeps the old value in some lanes, unless there can be none yet. */
static bool kills(const struct liveness *liveness, uint32_t insn, uint32_t cell)
{
    return liveness->kernel->insns.items[insn].guard.kind == OPERAND_NONE ||
           (liveness->first_write[cell] == insn &&
            !flow_in_loop(&liveness->flow, liveness->flow.block_of[insn]));
}

/* For each cell, the blocks that read it before they kill it, and the blocks that kill it. */
static void find_uses(const struct liveness *liveness, struct neighbours *readers,
                      struct neighbours *killers)
{
    const struct kernel *kernel = liveness->kernel;
    uint32_t *killed_in = nodes_filled(liveness->cells, NO_NODE);
    edge_list read = {0}, killed = {0};
    for (uint32_t i = 0; i < kernel->insns.count; i++) {
        const struct insn *insn = &kernel->insns.items[i];
        uint32_t block = liveness->flow.block_of[i];
        struct operand *reads[MAX_READS];
        for (unsigned r = insn_reads(insn, reads); r--;)
            EACH_CELL (cell, kernel, *reads[r])
                if (killed_in[cell] != block)
                    *LIST_ADD(read) = (struct edge){cell, block};
        for (unsigned d = 0; d < MAX_DESTINATIONS; d++) {
            EACH_CELL (cell, kernel, insn->dst[d]) {
                if (killed_in[cell] != block && kills(liveness, i, cell)) {
                    killed_in[cell] = block;
                    *LIST_ADD(killed) = (struct edge){cell, block};
                }
            }
        }
    }
    *readers = neighbours_build(liveness->cells, &read);
    *killers = neighbours_build(liveness->cells, &killed);
    free(read.items);
    free(killed.items);
    free(killed_in);
}

/* Follows each cell back from its readers, as far as a killer or the code before any write. */
static bool find_live_out(struct liveness *liveness)
{
    const struct flow *flow = &liveness->flow;
    struct neighbours readers, killers;
    find_uses(liveness, &readers, &killers);
    uint32_t *killed = nodes_filled(flow->graph.nodes, NO_NODE);
    uint32_t *seen = nodes_filled(flow->graph.nodes, NO_NODE);
    LIST(uint32_t) stack = {0};
    edge_list pairs = {0};
    for (uint32_t cell = 0; cell < liveness->cells && pairs.count <= MOST_LIVE_PAIRS; cell++) {
        if (liveness->first_write[cell] == NO_NODE)
            continue;
        uint32_t earliest = rank_of(liveness, liveness->first_write[cell]);
        EACH_NEIGHBOUR (block, killers, cell)
            killed[block] = cell;
        EACH_NEIGHBOUR (block, readers, cell)
            *LIST_ADD(stack) = block;
        while (stack.count) {
            uint32_t block = stack.items[--stack.count];
            EACH_NEIGHBOUR (from, flow->graph.before, block) {
                if (seen[from] == cell || flow_rank(flow, from) < earliest)
                    continue;
                seen[from] = cell;
                *LIST_ADD(pairs) = (struct edge){from, cell};
                if (killed[from] != cell)
                    *LIST_ADD(stack) = from;
            }
        }
    }
    bool fits = pairs.count <= MOST_LIVE_PAIRS;
    if (fits)
        liveness->live_out = neighbours_build(flow->graph.nodes, &pairs);
    free(pairs.items);
    free(stack.items);
    free(seen);
    free(killed);
    neighbours_free(&readers);
    neighbours_free(&killers);
    return fits;
}

/* A set that is emptied by zeroing its count. */
struct cell_set {
    uint32_t *cells, *place, count;
};

static bool set_has(const struct cell_set *set, uint32_t cell)
{
    return set->place[cell] < set->count && set->cells[set->place[cell]] == cell;
}

static void set_add(struct cell_set *set, uint32_t cell)
{
    if (!set_has(set, cell))
        set->cells[set->place[cell] = set->count++] = cell;
}

static void set_remove(struct cell_set *set, uint32_t cell)
{
    if (!set_has(set, cell))
        return;
    uint32_t moved = set->cells[--set->count];
    set->cells[set->place[moved] = set->place[cell]] = moved;
}

static void step_back(const struct liveness *liveness, struct cell_set *live, uint32_t index)
{
    const struct insn *insn = &liveness->kernel->insns.items[index];
    for (unsigned d = 0; d < MAX_DESTINATIONS; d++)
        EACH_CELL (cell, liveness->kernel, insn->dst[d])
            if (kills(liveness, index, cell))
                set_remove(live, cell);
    struct operand *reads[MAX_READS];
    for (unsigned r = insn_reads(insn, reads); r--;)
        EACH_CELL (cell, liveness->kernel, *reads[r])
            set_add(live, cell);
}

bool liveness_walk(const struct kernel *kernel, live_visitor *visit, void *context,
                   struct error *error)
{
    struct liveness liveness = {kernel, flow_build(kernel), kernel->registers + kernel->predicates};
    find_first_writes(&liveness);
    bool fits = find_live_out(&liveness);
    struct cell_set live = {NEW_ARRAY(uint32_t, liveness.cells),
                            NEW_ARRAY(uint32_t, liveness.cells)};
    for (uint32_t block = 0; fits && block < liveness.flow.graph.nodes; block++) {
        uint32_t first = liveness.flow.first[block], end = liveness.flow.first[block + 1];
        live.count = 0;
        EACH_NEIGHBOUR (cell, liveness.live_out, block)
            set_add(&live, cell);
        for (uint32_t i = end; i-- > first;) {
            visit(context,
                  &(struct live_point){i, i == first || i + 1 == end, live.cells, live.count});
            step_back(&liveness, &live, i);
        }
    }
    free(live.cells);
    free(live.place);
    neighbours_free(&liveness.live_out);
    free(liveness.first_write);
    flow_free(&liveness.flow);
    return fits ||
           error_set(error, ERROR_INPUT, "too many values are live across too many branches");
}
