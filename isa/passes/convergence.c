/* A join's region is the code between it and the branches that it immediately post-dominates.
 * Regions nest. Every edge into one passes a bssy and every edge to its join a bsync, so loops and
 * gotos need no case of their own, and one register serves each depth. */
#include "isa/passes/convergence.h"

#include "isa/passes/joins.h"
#include "util/bits.h"

enum { DEEPEST = 128 }; /* regions inside so many others leave their lanes to the outer joins */

/* A region goes by the number of its join. */
struct regions {
    struct flow flow;
    struct graph joins;
    uint32_t *innermost; /* by block: the region that holds it, or NO_NODE */
    uint32_t *outer;     /* by region: the one around it, or NO_NODE */
    uint32_t *shortcut;  /* by region: some region around it, or itself */
    uint32_t *depth;     /* by region: 1 for an outermost one; 0 if the block joins nothing */
};

static uint32_t outermost(struct regions *regions, uint32_t region)
{
    uint32_t *shortcut = regions->shortcut;
    while (shortcut[region] != region)
        region = shortcut[region] = shortcut[shortcut[region]];
    return region;
}

/* Claims what a branch reaches before its join. A region that it meets is swallowed whole. */
static void grow_region(struct regions *regions, uint32_t branch, uint32_t join)
{
    LIST(uint32_t) stack = {0};
    regions->shortcut[join] = join;
    *LIST_ADD(stack) = branch;
    while (stack.count) {
        uint32_t block = stack.items[--stack.count];
        if (block == join)
            continue;
        if (regions->innermost[block] == NO_NODE) {
            regions->innermost[block] = join;
            EACH_NEIGHBOUR (next, regions->joins.before, block)
                *LIST_ADD(stack) = next;
            continue;
        }
        uint32_t inner = outermost(regions, regions->innermost[block]);
        if (inner != join) {
            regions->outer[inner] = regions->shortcut[inner] = join;
            *LIST_ADD(stack) = inner;
        }
    }
    free(stack.items);
}

static uint32_t depth_of(const struct regions *regions, uint32_t region)
{
    return region == NO_NODE ? 0 : regions->depth[region];
}

static void find_regions(struct regions *regions)
{
    const struct graph *joins = &regions->joins;
    uint32_t *join_of = graph_dominators(joins), root = joins->nodes - 1;
    edge_list pairs = {0};
    for (uint32_t block = 0; block < root; block++)
        if (neighbour_count(joins->before, block) > 1 && join_of[block] < root)
            *LIST_ADD(pairs) = (struct edge){join_of[block], block};
    struct neighbours branches = neighbours_build(joins->nodes, &pairs);

    /* Postorder has a join ahead of those that post-dominate it. */
    for (uint32_t i = 0; i < joins->reached; i++)
        EACH_NEIGHBOUR (branch, branches, joins->postorder[i])
            grow_region(regions, branch, joins->postorder[i]);
    for (uint32_t i = joins->reached; i--;) {
        uint32_t join = joins->postorder[i];
        if (neighbour_count(branches, join))
            regions->depth[join] = depth_of(regions, regions->outer[join]) + 1;
    }
    neighbours_free(&branches);
    free(pairs.items);
    free(join_of);
}

static uint32_t barriers_in(const struct regions *regions, uint32_t region)
{
    return min_u64(depth_of(regions, region), DEEPEST);
}

enum { THROUGH_BSYNC = DEEPEST + 1 };

/* How many of the barriers that a block needs are set already along an edge, or THROUGH_BSYNC. */
static uint32_t barriers_along(const struct regions *regions, uint32_t from, uint32_t to)
{
    uint32_t region = regions->innermost[from];
    if (!graph_reaches(&regions->flow.graph, from))
        return DEEPEST;
    EACH_NEIGHBOUR (next, regions->joins.before, from)
        if (next == to)
            return region == to && regions->depth[to] <= DEEPEST ? THROUGH_BSYNC
                                                                 : barriers_in(regions, region);
    return 0; /* an early exit starts afresh */
}

/* What stands before a block: its bsync if it is a join, then a ladder of bssy that ends at the
 * block itself. Each edge comes in at the rung that it needs. */
struct doorstep {
    uint32_t bsync, block; /* in the new code */
};

struct jump {
    uint32_t insn, block, barriers;
};

struct rewrite {
    const struct regions *regions;
    struct kernel *kernel;
    __typeof__(((struct kernel *)0)->insns) insns;
    struct doorstep *doorsteps;
    LIST(struct jump) jumps;
    uint32_t *polls_before; /* by instruction */
    uint32_t first_barrier;
};

static struct insn *add_hidden(struct rewrite *rewrite, enum op op, uint32_t block)
{
    const struct insn *near = &rewrite->kernel->insns.items[rewrite->regions->flow.first[block]];
    struct insn *insn = LIST_ADD(rewrite->insns);
    *insn = (struct insn){
        .operation.op = op, .no_issue = true, .source = near->source, .line = near->line};
    return insn;
}

static void aim_last_jump(struct rewrite *rewrite, uint32_t block, uint32_t barriers)
{
    *LIST_ADD(rewrite->jumps) = (struct jump){rewrite->insns.count - 1, block, barriers};
}

static void add_jump(struct rewrite *rewrite, uint32_t block, uint32_t barriers)
{
    add_hidden(rewrite, OP_BRA, block)->src[0].kind = OPERAND_LABEL;
    aim_last_jump(rewrite, block, barriers);
}

static struct operand barrier_at(struct rewrite *rewrite, uint32_t level)
{
    uint32_t index = rewrite->first_barrier + level;
    rewrite->kernel->registers = max_u64(rewrite->kernel->registers, index + 1);
    return operand_register(TYPE_U32, index);
}

static void add_doorstep(struct rewrite *rewrite, uint32_t block)
{
    const struct regions *regions = rewrite->regions;
    const struct flow *flow = &regions->flow;
    uint32_t needed = barriers_in(regions, regions->innermost[block]);
    bool joins = regions->depth[block] && regions->depth[block] <= DEEPEST;
    uint32_t after_bsync = joins ? regions->depth[block] - 1 : needed;
    uint32_t lowest = block ? after_bsync : 0;
    EACH_NEIGHBOUR (from, flow->graph.before, block)
        lowest = min_u64(lowest, barriers_along(regions, from, block));

    if (!block || (graph_reaches(&flow->graph, block - 1) &&
                   insn_falls_through(flow_last(flow, block - 1)))) {
        uint32_t falling = block ? barriers_along(regions, block - 1, block) : 0;
        if (falling != (joins ? THROUGH_BSYNC : lowest))
            add_jump(rewrite, block, falling);
    }
    if (joins) {
        rewrite->doorsteps[block].bsync = rewrite->insns.count;
        add_hidden(rewrite, OP_BSYNC, block)->src[0] = barrier_at(rewrite, after_bsync);
        if (after_bsync != lowest)
            add_jump(rewrite, block, after_bsync);
    }
    for (uint32_t level = lowest; level < needed; level++) {
        struct insn *bssy = add_hidden(rewrite, OP_BSSY, block);
        bssy->dst[bssy->destinations++] = barrier_at(rewrite, level);
    }
}

/* Whether the instruction's result can show what another thread has done since last time. */
static bool polls(const struct insn *insn)
{
    if (insn->operation.op == OP_ATOM)
        return insn->dst[0].kind != OPERAND_NONE;
    return insn->operation.flags & FLAG_VOLATILE && !op_has(insn->operation.op, STORES);
}

/* Every cycle through an instruction has a backward branch across it. */
static bool closes_polling_loop(const struct rewrite *rewrite, uint32_t block)
{
    const struct flow *flow = &rewrite->regions->flow;
    const struct insn *last = flow_last(flow, block);
    return last->operation.op == OP_BRA &&
           rewrite->polls_before[last->src[0].index] <
               rewrite->polls_before[flow->first[block + 1]] &&
           flow->component[flow->block_of[last->src[0].index]] == flow->component[block];
}

static void add_block(struct rewrite *rewrite, uint32_t block)
{
    const struct flow *flow = &rewrite->regions->flow;
    const struct insn *insns = rewrite->kernel->insns.items, *last = flow_last(flow, block);
    const struct insn *last_slot = last;
    while (last_slot->same_slot && last_slot > insns)
        last_slot--;
    for (const struct insn *insn = insns + flow->first[block]; insn <= last; insn++) {
        if (insn == last_slot && closes_polling_loop(rewrite, block))
            add_hidden(rewrite, OP_YIELD, block);
        *LIST_ADD(rewrite->insns) = *insn;
    }
    if (last->operation.op == OP_BRA) {
        uint32_t target = flow->block_of[last->src[0].index];
        aim_last_jump(rewrite, target, barriers_along(rewrite->regions, block, target));
    }
}

static uint32_t jump_target(const struct rewrite *rewrite, const struct jump *jump)
{
    const struct regions *regions = rewrite->regions;
    const struct doorstep *doorstep = &rewrite->doorsteps[jump->block];
    if (jump->block == regions->flow.graph.nodes)
        return rewrite->insns.count;
    if (jump->barriers == THROUGH_BSYNC)
        return doorstep->bsync;
    uint32_t needed = barriers_in(regions, regions->innermost[jump->block]);
    return doorstep->block - (needed - min_u64(jump->barriers, needed));
}

static void rewrite_code(struct kernel *kernel, const struct regions *regions)
{
    const struct flow *flow = &regions->flow;
    struct rewrite rewrite = {.regions = regions,
                              .kernel = kernel,
                              .doorsteps = NEW_ARRAY(struct doorstep, flow->graph.nodes + 1),
                              .polls_before = NEW_ARRAY(uint32_t, kernel->insns.count + 1),
                              .first_barrier = kernel->registers};
    for (size_t i = 0; i < kernel->insns.count; i++)
        rewrite.polls_before[i + 1] = rewrite.polls_before[i] + polls(&kernel->insns.items[i]);
    LIST_RESERVE(rewrite.insns, kernel->insns.count + flow->graph.nodes);
    for (uint32_t block = 0; block < flow->graph.nodes; block++) {
        if (graph_reaches(&flow->graph, block))
            add_doorstep(&rewrite, block);
        rewrite.doorsteps[block].block = rewrite.insns.count;
        add_block(&rewrite, block);
    }
    EACH_ITEM (jump, rewrite.jumps)
        rewrite.insns.items[jump->insn].src[0].index = jump_target(&rewrite, jump);
    free(kernel->insns.items);
    kernel->insns = rewrite.insns;
    free(rewrite.jumps.items);
    free(rewrite.polls_before);
    free(rewrite.doorsteps);
}

/* An atomic whose result nothing reads cannot be a spin, and nothing need wait for it. */
static void discard_unread_atomics(struct kernel *kernel)
{
    bool *is_read = NEW_ARRAY(bool, kernel->registers + 1);
    EACH_ITEM (insn, kernel->insns) {
        struct operand *reads[MAX_READS];
        for (unsigned i = insn_reads(insn, reads); i--;)
            if (reads[i]->kind == OPERAND_REGISTER && reads[i]->type != TYPE_PRED)
                is_read[reads[i]->index] =
                    is_read[reads[i]->index + (type_words(reads[i]->type) > 1)] = true;
    }
    EACH_ITEM (insn, kernel->insns) {
        struct operand *result = &insn->dst[0];
        if (insn->operation.op == OP_ATOM && result->kind == OPERAND_REGISTER &&
            !is_read[result->index] && !is_read[result->index + (type_words(result->type) > 1)])
            *result = (struct operand){0};
    }
    free(is_read);
}

void kernel_add_convergence(struct kernel *kernel)
{
    discard_unread_atomics(kernel);
    struct regions regions = {.flow = flow_build(kernel)};
    regions.joins = joins_graph(&regions.flow);
    regions.innermost = nodes_filled(regions.joins.nodes, NO_NODE);
    regions.outer = nodes_filled(regions.joins.nodes, NO_NODE);
    regions.shortcut = NEW_ARRAY(uint32_t, regions.joins.nodes);
    regions.depth = NEW_ARRAY(uint32_t, regions.joins.nodes);
    find_regions(&regions);
    rewrite_code(kernel, &regions);
    free(regions.innermost);
    free(regions.outer);
    free(regions.shortcut);
    free(regions.depth);
    graph_free(&regions.joins);
    flow_free(&regions.flow);
}
