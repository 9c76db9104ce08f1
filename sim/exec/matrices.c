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

static void load_matrix(uint32_t *lanes, char *const *rows, bool turned)
{
    matrix elements;
    for (unsigned r = 0; r < MATRIX_ROWS; r++)
        memcpy(elements[r], rows[r], MATRIX_ROW_BYTES);
    if (turned)
        transpose(elements);
    memcpy(lanes, elements, sizeof elements);
}

static void store_matrix(const uint32_t *lanes, char *const *rows, bool turned)
{
    matrix elements;
    memcpy(elements, lanes, sizeof elements);
    if (turned)
        transpose(elements);
    for (unsigned r = 0; r < MATRIX_ROWS; r++)
        memcpy(rows[r], elements[r], MATRIX_ROW_BYTES);
}

void VECTOR_NAME(move_matrices)(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    const struct transfer *transfer = &step_of(op)->transfer;
    uint32_t lanes = addressing_lanes(transfer, active);
    if (!lanes)
        return;
    row sums[2];
    struct addresses addresses = find_addresses(core, transfer, false, sums);
    struct access access = {0};
    char *rows[WARP_LANES], strays[WARP_LANES][MATRIX_ROW_BYTES];
    const struct step *step = step_of(op);
    uint32_t stray_lanes = 0;
    bool as_before =
        locate(core, step, transfer->use, SPACE_SHARED, addresses, lanes, true, &access);
    for (uint32_t left = as_before ? 0 : lanes; left;) {
        unsigned lane = lowest_bit(left);
        if (likely(
                locate(core, step, transfer->use, SPACE_SHARED, addresses, left, false, &access))) {
            left &= ~access.shape->lanes;
            continue;
        }
        if (!region_stray(core, step, lane, address_of_lane(addresses, lane), strays[lane]))
            return;
        stray_lanes |= 1u << lane;
        left &= ~stray_lanes;
    }
    EACH_LANE (lane)
        rows[lane] =
            access.shape ? access.memory + access.shape->offsets[lane] : strays[lowest_bit(lanes)];
    EACH_BIT (lane, stray_lanes)
        rows[lane] = strays[lane];

    bool turned = op->operation.flags & FLAG_TRANS;
    for (unsigned i = 0; i < transfer->units; i++) {
        uint32_t *elements = lanes_at(core, transfer->data[i]);
        if (transfer->use == USE_LOAD)
            load_matrix(elements, &rows[i * MATRIX_ROWS], turned);
        else
            store_matrix(elements, &rows[i * MATRIX_ROWS], turned);
    }
    if (core->grid->timed && access.shape)
        demand_shared(core, access.shape);
}
