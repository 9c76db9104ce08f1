/* ldmatrix and stmatrix. Compiled for each vector width. */
#include "sim/exec/handlers.h"
#include "sim/exec/locate.h"

typedef uint16_t matrix[MATRIX_ROWS][MATRIX_ROWS];

static void transpose(matrix elements)
{
    matrix before;
    memcpy(before, elements, sizeof before);
    for (unsigned r = 0; r < MATRIX_ROWS; r++)
        for (unsigned c = 0; c < MATRIX_ROWS; c++)
            elements[r][c] = before[c][r];
}

static void load_matrix(uint32_t *lanes, const char *memory, const uint32_t *offsets, bool turned)
{
    matrix elements;
    for (unsigned r = 0; r < MATRIX_ROWS; r++)
        memcpy(elements[r], memory + offsets[r], MATRIX_ROW_BYTES);
    if (turned)
        transpose(elements);
    memcpy(lanes, elements, sizeof elements);
}

static void store_matrix(const uint32_t *lanes, char *memory, const uint32_t *offsets, bool turned)
{
    matrix elements;
    memcpy(elements, lanes, sizeof elements);
    if (turned)
        transpose(elements);
    for (unsigned r = 0; r < MATRIX_ROWS; r++)
        memcpy(memory + offsets[r], elements[r], MATRIX_ROW_BYTES);
}

void VECTOR_NAME(move_matrices)(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    const struct transfer *transfer = &step_of(op)->transfer;
    uint32_t rows = addressing_lanes(transfer, active);
    if (!rows)
        return;
    struct addresses addresses;
    find_addresses(core, transfer, false, &addresses);
    struct access access;
    for (; rows; rows &= ~access.lanes)
        if (!locate(core, step_of(op), transfer->use, SPACE_SHARED, &addresses, rows, &access))
            return;

    bool turned = op->operation.flags & FLAG_TRANS;
    for (unsigned i = 0; i < transfer->units; i++) {
        uint32_t *lanes = lanes_at(core, transfer->data[i]);
        const uint32_t *offsets = &access.offsets.lane[i * MATRIX_ROWS];
        if (transfer->use == USE_LOAD)
            load_matrix(lanes, access.region.memory, offsets, turned);
        else
            store_matrix(lanes, access.region.memory, offsets, turned);
    }
    if (core->grid->timed)
        core->demand.shared_wavefronts +=
            bank_wavefronts(core, &access, core->grid->settings->shared_banks, false);
}
