/* Barriers, elect, and mbarrier objects. */
#include "isa/ptx/body.h"

void ptx_lower_barrier(struct body *body, struct statement *statement)
{
    if (ptx_has(statement, "cluster")) {
        ptx_unsupported(body, "%s", statement->mnemonic);
        return;
    }
    ptx_take(statement, "cta");
    ptx_rename(statement, "bar");
    if (ptx_has(statement, "red") && statement->count == 3) { /* of the whole block */
        statement->arguments[statement->count++] = statement->arguments[2];
        statement->arguments[2] = (struct argument){.count = 1, .items = {{ITEM_NUMBER}}};
    }
    ptx_lower_plain(body, statement);
}

/* The leader is the lowest of the member lanes. */
void ptx_lower_elect(struct body *body, struct statement *statement)
{
    ptx_take(statement, "sync");
    if (!ptx_all_taken(body, statement) || !ptx_count(body, statement, 2, 2))
        return;
    const struct argument *results = statement->arguments;
    if (results->count != 2) {
        ptx_fail(&body->lexer, "elect gives a lane and a predicate: d|p");
        return;
    }
    struct operand members = COMPUTE_LASTING(body, OP(VOTE, TYPE_B32, .variant = VARIANT_BALLOT),
                                             NUMBER(1), ptx_input(body, statement, 1, TYPE_U32));
    ptx_free_slot(body);
    struct operand leader =
        COMPUTE(body, OP(CLZ, TYPE_B32), COMPUTE(body, OP(BREV, TYPE_B32), members));
    EMIT(body, OP(MOV, TYPE_B32), ptx_result(body, &results->items[0], TYPE_B32), leader);
    EMIT(body, OP(SETP, TYPE_U32, .compare = COMPARE_EQ),
         ptx_result(body, &results->items[1], TYPE_PRED), leader, operand_special(SPECIAL_LANEID));
}

/* An mbarrier is opaque, so its fields are ours. From the lowest bit: the arrivals still pending,
 * the arrivals expected in each phase, the bytes outstanding and the phase. Each update is one
 * atomic add, and the bytes are biased so that they never borrow from the phase. */
enum { EXPECTED_SHIFT = 20, BYTES_SHIFT = 40, PHASE_SHIFT = 63 };
static const uint64_t COUNT_MASK = (UINT64_C(1) << EXPECTED_SHIFT) - 1;
static const uint64_t PHASE = UINT64_C(1) << PHASE_SHIFT;
static const uint64_t ONE_BYTE = UINT64_C(1) << BYTES_SHIFT;
static const uint64_t BYTES_MASK = (UINT64_C(1) << PHASE_SHIFT) - (UINT64_C(1) << BYTES_SHIFT);
static const uint64_t NO_BYTES = UINT64_C(1) << (PHASE_SHIFT - 1);

static struct insn *emit_on(struct body *body, const struct argument *barrier,
                            struct operation operation, struct operand result, struct operand value)
{
    /* A generic address of shared memory has the shared one in its low word. */
    operation.space = SPACE_SHARED;
    struct address at = ptx_address(body, barrier, &operation.space);
    struct insn *insn = EMIT(body, operation, result, value);
    insn->at[0] = at;
    ptx_next_slot(body);
    return insn;
}

/* Returns the state before. The thread whose change completes the phase begins the next. */
static struct operand update(struct body *body, const struct argument *barrier,
                             struct operand change)
{
    struct operand old = ptx_register(body, TYPE_U64);
    emit_on(body, barrier, OP(ATOM, TYPE_U64, .variant = VARIANT_ADD), old, change);

    struct operand now = COMPUTE(body, OP(ADD, TYPE_U64), old, change);
    struct operand waiting = COMPUTE(body, OP(AND, TYPE_U64), now, NUMBER(COUNT_MASK | BYTES_MASK));
    struct operand done =
        COMPUTE_LASTING(body, OP(SETP, TYPE_U64, .compare = COMPARE_EQ), waiting, NUMBER(NO_BYTES));
    struct operand expected =
        COMPUTE(body, OP(BFE, TYPE_U64), now, NUMBER(EXPECTED_SHIFT), NUMBER(EXPECTED_SHIFT));
    struct operand restart = COMPUTE_LASTING(body, OP(OR, TYPE_U64), expected, NUMBER(PHASE));
    ptx_next_slot(body);
    emit_on(body, barrier, OP(RED, TYPE_U64, .variant = VARIANT_ADD), NOTHING, restart)->guard =
        done;
    return old;
}

void ptx_mbarrier_arrive(struct body *body, const struct argument *barrier)
{
    update(body, barrier, NUMBER(UINT64_MAX));
}

/* count * each + rest */
static struct operand scaled(struct body *body, struct operand count, uint64_t each, uint64_t rest)
{
    struct operand wide = COMPUTE(body, OP(CVT, TYPE_U64, TYPE_U32), count);
    return COMPUTE_LASTING(body, OP(MAD, TYPE_U64), wide, NUMBER(each), NUMBER(rest));
}

void ptx_mbarrier_complete(struct body *body, const struct argument *barrier, struct operand bytes)
{
    update(body, barrier, scaled(body, bytes, -ONE_BYTE, 0));
}

static void arrive(struct body *body, struct statement *statement, bool drops)
{
    bool expects_bytes = ptx_take(statement, "expect_tx");
    ptx_take(statement, "noComplete");
    if (!ptx_count(body, statement, 2 + expects_bytes, 3))
        return;
    uint64_t one = -(1 + ((uint64_t)drops << EXPECTED_SHIFT));
    struct operand change = NUMBER(one);
    if (statement->count == 3)
        change = scaled(body, ptx_input(body, statement, 2, TYPE_U32),
                        expects_bytes ? ONE_BYTE : one, expects_bytes ? one : 0);
    struct operand old = update(body, &statement->arguments[1], change);
    ptx_free_slot(body);
    EMIT(body, OP(MOV, TYPE_B64), ptx_output(body, statement, TYPE_B64), old);
}

/* try_wait may give up at any time, so it is the same as test_wait. */
static void test_wait(struct body *body, struct statement *statement)
{
    bool by_parity = ptx_take(statement, "parity");
    if (!ptx_count(body, statement, 3, 4))
        return;
    struct operand now = ptx_register(body, TYPE_U64);
    emit_on(body, &statement->arguments[1], OP(LD, TYPE_U64, .flags = FLAG_VOLATILE), now, NOTHING);
    struct operand then = by_parity
                              ? scaled(body, ptx_input(body, statement, 2, TYPE_U32), PHASE, 0)
                              : ptx_input(body, statement, 2, TYPE_U64);
    EMIT(body, OP(SETP, TYPE_S64, .compare = COMPARE_LT), ptx_output(body, statement, TYPE_PRED),
         COMPUTE(body, OP(XOR, TYPE_U64), now, then), NUMBER(0));
}

void ptx_lower_mbarrier(struct body *body, struct statement *statement)
{
    enum { ARRIVE, ARRIVE_DROP, TEST, TRY, INIT, EXPECT, COMPLETE, PENDING, INVALIDATE };
    static const char actions[] =
        "arrive arrive_drop test_wait try_wait init expect_tx complete_tx pending_count inval";
    int action = ptx_take_any(statement, actions);
    while (ptx_take_any(statement, "shared b64 relaxed acquire release cta cluster") >= 0)
        continue;
    const struct argument *barrier = statement->arguments;
    if (action < 0) {
        ptx_fail(&body->lexer, "mbarrier needs one of: %s", actions);
    } else if (action <= ARRIVE_DROP) {
        arrive(body, statement, action == ARRIVE_DROP);
    } else if (action <= TRY) {
        test_wait(body, statement);
    } else if (action == INVALIDATE) {
        EMIT_BARE(body, OP(NOP));
    } else if (!ptx_count(body, statement, 2, 2)) {
        return;
    } else if (action == PENDING) {
        struct operand pending = COMPUTE(
            body, OP(AND, TYPE_U64), ptx_input(body, statement, 1, TYPE_U64), NUMBER(COUNT_MASK));
        EMIT(body, OP(UNPACK), ptx_output(body, statement, TYPE_U32), pending)->destinations++;
    } else if (action == INIT) {
        struct operand count = ptx_input(body, statement, 1, TYPE_U32);
        emit_on(body, barrier, OP(ST, TYPE_U64), NOTHING,
                scaled(body, count, 1 + (1 << EXPECTED_SHIFT), NO_BYTES));
    } else {
        uint64_t byte = action == EXPECT ? ONE_BYTE : -ONE_BYTE;
        update(body, barrier, scaled(body, ptx_input(body, statement, 1, TYPE_U32), byte, 0));
    }
    ptx_all_taken(body, statement);
}
