/* Linear scan. A value keeps its registers from the first instruction at which it is live to the
 * last, both included, so a result never shares one with a source of the same instruction. */
#include "isa/passes/packing.h"

#include "isa/passes/graph.h"
#include "isa/passes/liveness.h"
#include "util/bits.h"

struct cell {
    uint32_t first, end; /* instructions; `end` is 0 if nothing names the cell */
    bool follows;        /* it is the high word of some operand */
    uint32_t words;      /* in a run of cells that stay together, if this is its first */
    uint32_t packed;
};

struct packing {
    const struct kernel *kernel;
    struct cell *cells;
};

static void cover(struct cell *cell, uint32_t insn)
{
    cell->first = cell->end ? min_u64(cell->first, insn) : insn;
    cell->end = max_u64(cell->end, insn + 1);
}

static void cover_point(void *context, const struct live_point *point)
{
    struct packing *packing = context;
    for (uint32_t i = 0; point->at_edge && i < point->count; i++)
        cover(&packing->cells[point->cells[i]], point->insn);
    struct operand *operands[MAX_OPERANDS];
    for (unsigned i = insn_operands(&packing->kernel->insns.items[point->insn], operands); i--;) {
        EACH_CELL (cell, packing->kernel, *operands[i]) {
            cover(&packing->cells[cell], point->insn);
            packing->cells[cell].follows |= cell != operand_cell(packing->kernel, *operands[i]);
        }
    }
}

/* Free registers of one kind. The longest free goes first, which makes the fewest false hazards. */
struct pool {
    LIST(uint32_t) free;
    size_t taken;
};

enum { PREDICATES, SINGLES, PAIRS, POOLS };

/* NULL for a run longer than a pair, which keeps its registers. */
static struct pool *pool_for(const struct packing *packing, struct pool pools[POOLS], uint32_t cell)
{
    uint32_t kind = cell >= packing->kernel->registers ? PREDICATES : packing->cells[cell].words;
    return kind < POOLS ? &pools[kind] : NULL;
}

/* Gathers cells into runs, and lists those by the instruction at which they begin and end. */
static void find_runs(struct packing *packing, struct neighbours *begin, struct neighbours *end)
{
    const struct kernel *kernel = packing->kernel;
    edge_list begins = {0}, ends = {0};
    for (uint32_t i = kernel->registers + kernel->predicates; i--;) {
        struct cell *cell = &packing->cells[i];
        cell->words++;
        if (cell->follows) {
            cell[-1].words = cell->words;
            cover(&cell[-1], cell->first);
            cover(&cell[-1], cell->end - 1);
        } else if (cell->end) {
            *LIST_ADD(begins) = (struct edge){cell->first, i};
            *LIST_ADD(ends) = (struct edge){cell->end - 1, i};
        }
    }
    *begin = neighbours_build(kernel->insns.count, &begins);
    *end = neighbours_build(kernel->insns.count, &ends);
    free(begins.items);
    free(ends.items);
}

static void assign(struct packing *packing, uint32_t *registers, uint32_t *predicates)
{
    struct neighbours begin, end;
    find_runs(packing, &begin, &end);
    struct pool pools[POOLS] = {0};
    for (uint32_t insn = 0; insn < packing->kernel->insns.count; insn++) {
        EACH_NEIGHBOUR (cell, begin, insn) {
            struct pool *pool = pool_for(packing, pools, cell);
            uint32_t *used = pool == &pools[PREDICATES] ? predicates : registers, packed = *used;
            if (pool && pool->taken < pool->free.count)
                packed = pool->free.items[pool->taken++];
            else
                *used += packing->cells[cell].words;
            for (uint32_t word = 0; word < packing->cells[cell].words; word++)
                packing->cells[cell + word].packed = packed + word;
        }
        EACH_NEIGHBOUR (cell, end, insn) {
            struct pool *pool = pool_for(packing, pools, cell);
            if (pool)
                *LIST_ADD(pool->free) = packing->cells[cell].packed;
        }
    }
    for (unsigned kind = 0; kind < POOLS; kind++)
        free(pools[kind].free.items);
    neighbours_free(&begin);
    neighbours_free(&end);
}

bool kernel_pack_registers(struct kernel *kernel, struct error *error)
{
    struct packing packing = {kernel,
                              NEW_ARRAY(struct cell, kernel->registers + kernel->predicates)};
    bool ok = liveness_walk(kernel, cover_point, &packing, error);
    if (ok) {
        uint32_t registers = 0, predicates = 0;
        assign(&packing, &registers, &predicates);
        EACH_ITEM (insn, kernel->insns) {
            struct operand *operands[MAX_OPERANDS];
            for (unsigned i = insn_operands(insn, operands); i--;)
                if (operands[i]->kind == OPERAND_REGISTER)
                    operands[i]->index = packing.cells[operand_cell(kernel, *operands[i])].packed;
        }
        kernel->registers = registers;
        kernel->predicates = predicates;
        EACH_ITEM (name, kernel->names)
            free(name->name);
        kernel->names.count = 0;
    }
    free(packing.cells);
    return ok;
}
