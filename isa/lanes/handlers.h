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

/* These return NULL for an operation that is not theirs. */
typedef row_handler *handler_finder(struct operation operation);
VECTOR_DECLARE(handler_finder, whole_row_handler); /* moves, and logic on predicates */
VECTOR_DECLARE(handler_finder, collective_handler);
VECTOR_DECLARE(handler_finder, fast_mma_handler);

/* The plain ones, which are also what the others are tested against. */
row_handler *generic_handler(struct operation operation);
row_handler generic_mma;
