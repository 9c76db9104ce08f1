/* The handlers that row_handler_for chooses among. */
#pragma once

#include "isa/row.h"

/* A handler compiled for one operation, in its plainest spelling. A NULL handler ends a list. */
struct hot_handler {
    struct operation operation;
    row_handler *run;
};

typedef const struct hot_handler hot_list[];
VECTOR_DECLARE(hot_list, hot_narrow);
VECTOR_DECLARE(hot_list, hot_floats);
VECTOR_DECLARE(hot_list, hot_wide);
VECTOR_DECLARE(hot_list, hot_addressing);
VECTOR_DECLARE(hot_list, hot_mma);

/* A row of LIST is X(name, op, type, other fields), spelt as plainest_spelling in isa/row.c leaves
 * it. AS_HANDLER makes the function hot_NAME of a row. */
#define DEFINE_HOT_LIST(name, LIST, AS_HANDLER) \
    LIST(AS_HANDLER)                            \
    hot_list VECTOR_NAME(name) = {LIST(AS_HOT_ENTRY){{0}}};
#define AS_HOT_ENTRY(name, op, type, ...) {{OP_##op, TYPE_##type, __VA_ARGS__}, hot_##name},

/* For a file with an inline `run` of its own, which takes the operation last. */
#define AS_CALL_OF_RUN(name, code, type, ...)                                                   \
    static void hot_##name(const struct row_op *op, const struct frame *frame, uint32_t active) \
    {                                                                                           \
        run(op, frame, active, (struct operation){OP_##code, TYPE_##type, __VA_ARGS__});        \
    }

/* These return NULL for an operation that is not theirs. */
typedef row_handler *handler_finder(struct operation operation);
VECTOR_DECLARE(handler_finder, whole_row_handler); /* moves, and logic on predicates */
VECTOR_DECLARE(handler_finder, collective_handler);

/* The plain ones, which the hot lists are tested against; NULL where a finder has the only one. */
row_handler *generic_handler(struct operation operation);
row_handler generic_mma;
