/* Asynchronous copies. */
#include "isa/ptx/body.h"

static void wait_for_copies(struct body *body)
{
    EMIT_BARE(body, OP(CP_COMMIT));
    ptx_next_slot(body);
    EMIT(body, OP(CP_WAIT), NOTHING, NUMBER(0));
    ptx_next_slot(body);
}

/* The thread waits for its copies here, where hardware would go on and arrive later. */
static void arrive_after_copies(struct body *body, struct statement *statement)
{
    bool counts = ptx_take(statement, "noinc");
    ptx_take(statement, "shared");
    if (!ptx_take(statement, "arrive") || !ptx_take(statement, "b64") ||
        !ptx_take(statement, "async"))
        ptx_fail(&body->lexer, "expected cp.async.mbarrier.arrive and .b64");
    if (!ptx_all_taken(body, statement) || !ptx_count(body, statement, 1, 1))
        return;
    wait_for_copies(body);
    if (counts)
        ptx_mbarrier_arrive(body, statement->arguments);
}

/* The last operand is a predicate: if it is true, zeros are written and nothing is read. */
static void copy_unless_ignored(struct body *body, struct statement *statement,
                                struct operation copy)
{
    struct operand size = ptx_input(body, statement, 2, TYPE_U32);
    struct operand ignored = ptx_input(body, statement, 3, TYPE_PRED);
    struct operand read = COMPUTE(body, OP(SELP, TYPE_U32), NUMBER(0), size, ignored);
    statement->count--;
    ptx_lower_as(body, statement, copy);
    body->code->insns.items[body->code->insns.count - 1].src[1] = read;
}

/* Moves the bytes in a loop that takes no issue slots, so that they make one large request. */
static void copy_in_pieces(struct body *body, const struct statement *statement, enum space to,
                           enum space from, struct operand size)
{
    enum { PIECE = 16 };
    struct address at[2] = {ptx_address(body, &statement->arguments[0], &to),
                            ptx_address(body, &statement->arguments[1], &from)};
    struct operand done = COMPUTE_LASTING(body, OP(MOV, TYPE_U32), NUMBER(0));
    for (unsigned i = 0; i < 2; i++) {
        if (at[i].base.kind)
            at[i].base = COMPUTE_LASTING(body, OP(MOV, at[i].base.type), at[i].base);
        at[i].index = done;
        at[i].scale = 1;
    }
    ptx_free_slot(body);
    size_t top = body->code->insns.count;
    struct operand finished =
        COMPUTE_LASTING(body, OP(SETP, TYPE_U32, .compare = COMPARE_GE), done, size);
    ptx_free_slot(body);
    size_t leave = ptx_jump(body, finished);

    ptx_free_slot(body);
    if (from == SPACE_GLOBAL) {
        struct insn *copy = EMIT(body, OP(CP_ASYNC, .flags = FLAG_CG), NOTHING, NUMBER(PIECE));
        memcpy(copy->at, at, sizeof at);
    } else {
        struct operand low = ptx_temporary(body, TYPE_B64), high = ptx_temporary(body, TYPE_B64);
        ptx_add(body, &(struct insn){OP(LD, TYPE_B64, .space = from), .dst = {low, high},
                                     .destinations = 2, .at = {at[1]}});
        EMIT(body, OP(ST, TYPE_B64, .space = to), NOTHING, low, high)->at[0] = at[0];
    }
    EMIT(body, OP(ADD, TYPE_U32), done, done, NUMBER(PIECE));
    EMIT(body, OP(BRA), NOTHING, (struct operand){OPERAND_LABEL, .index = top});
    ptx_land(body, leave);
}

/* The one-dimensional copies of TMA, which thrust::transform and cuda::memcpy_async use. The thread
 * that asks for one waits until it is done, so its groups have nothing left to wait for. */
static void copy_bulk(struct body *body, struct statement *statement)
{
    if (ptx_take_any(statement, "commit_group wait_group prefetch") >= 0) {
        EMIT_BARE(body, OP(NOP));
        return;
    }
    static const struct {
        const char *mnemonic;
        enum space to, from;
    } forms[] = {
        {"cp.async.bulk.shared.global", SPACE_SHARED, SPACE_GLOBAL},
        {"cp.async.bulk.shared.shared", SPACE_SHARED, SPACE_SHARED},
        {"cp.async.bulk.global.shared", SPACE_GLOBAL, SPACE_SHARED},
    };
    bool signals = ptx_take_any(statement, "bulk_group mbarrier::complete_tx::bytes") == 1;
    size_t form = 0;
    while (form < COUNT_OF(forms) && strcmp(forms[form].mnemonic, statement->mnemonic) != 0)
        form++;
    if (form == COUNT_OF(forms)) {
        ptx_unsupported(body, "%s", statement->mnemonic);
    } else if (ptx_count(body, statement, 3 + signals, 3 + signals)) {
        struct operand size =
            COMPUTE_LASTING(body, OP(MOV, TYPE_U32), ptx_input(body, statement, 2, TYPE_U32));
        copy_in_pieces(body, statement, forms[form].to, forms[form].from, size);
        wait_for_copies(body);
        if (signals)
            ptx_mbarrier_complete(body, &statement->arguments[3], size);
    }
}

void ptx_lower_copy(struct body *body, struct statement *statement)
{
    struct operation copy;
    if (strcmp(statement->mnemonic, "cp.async.wait_all") == 0) {
        wait_for_copies(body);
    } else if (ptx_has(statement, "bulk")) {
        ptx_lower_unguarded(body, statement, copy_bulk);
    } else if (ptx_take(statement, "mbarrier")) {
        ptx_lower_unguarded(body, statement, arrive_after_copies);
    } else if (ptx_operation(body, statement, &copy)) {
        uint64_t size = copy.op == OP_CP_ASYNC ? ptx_scalar(body, statement, 2)->number.bits : 4;
        if (size != 4 && size != 8 && size != 16)
            ptx_fail(&body->lexer, "cp.async copies 4, 8 or 16 bytes");
        else if (statement->count == 4 && ptx_item_bits(statement->arguments[3].items) == 1)
            copy_unless_ignored(body, statement, copy);
        else
            ptx_lower_as(body, statement, copy);
    }
}
