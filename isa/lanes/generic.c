/* The handler for any operation that has a lane function, deciding everything as it runs. */
#include "isa/lanes/handlers.h"
#include "isa/lanes/template.h"

#define AS_LANE_FUNCTION(op) [OP_##op] = lane_##op,
static word (*const lane_functions[OP_COUNT])(struct operation,
                                              struct lane *) = {LANE_OPS(AS_LANE_FUNCTION)};

ROW_HANDLER(run_generic, op->operation, lane_functions[op->operation.op])

row_handler *generic_handler(struct operation operation)
{
    if (operation.op == OP_MMA)
        return generic_mma;
    return lane_functions[operation.op] && operation.type != TYPE_PRED ? run_generic : NULL;
}
