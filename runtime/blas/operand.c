#include "runtime/blas/operand.h"

#include <inttypes.h>

#include "driver/copies.h"
#include "driver/memory.h"

struct matrix operand_matrix(const char *role, const void *address, enum element type, int64_t rows,
                             int64_t columns, int64_t leading_dimension)
{
    return (struct matrix){
        .role = role,
        .type = type,
        .address = (char *)address,
        .rows = rows,
        .columns = columns,
        .row_step = 1,
        .column_step = leading_dimension,
        .below = ALL_DIAGONALS,
        .above = ALL_DIAGONALS,
    };
}

struct matrix operand_constant(double value)
{
    struct matrix constant = operand_matrix("constant", NULL, F64, 1, 1, 0);
    constant.place = HELD;
    constant.row_step = 0;
    element_write(F64, constant.held, value);
    return constant;
}

struct matrix transposed(struct matrix matrix)
{
    struct matrix result = matrix;
    result.rows = matrix.columns, result.columns = matrix.rows;
    result.row_step = matrix.column_step, result.column_step = matrix.row_step;
    result.below = matrix.above, result.above = matrix.below;
    return result;
}

struct matrix conjugated(struct matrix matrix)
{
    matrix.conjugated ^= is_complex(matrix.type);
    return matrix;
}

struct matrix operated(struct matrix matrix, int64_t operation)
{
    return operation == AS_IT_IS    ? matrix
           : operation == TRANSPOSE ? transposed(matrix)
                                    : conjugated(transposed(matrix));
}

/* Wide enough that no argument can make it wrap round into a buffer. */
typedef __int128 offset;

ALWAYS_INLINE offset offset_of(const struct matrix *matrix, int64_t row, int64_t column)
{
    if (matrix->packing == UNPACKED)
        return matrix->first + (offset)row * matrix->row_step +
               (offset)column * matrix->column_step;
    offset low = row < column ? row : column, high = row < column ? column : row;
    return matrix->packing == PACKED_UPPER ? low + high * (high + 1) / 2
                                           : high + low * (2 * (offset)matrix->rows - low - 1) / 2;
}

static bool refuse_address(const char *role, const void *address, struct error *error)
{
    return error_set(error, ERROR_ADDRESS, "its %s (%p) is %s", role, address,
                     address ? "not in memory that the GPU can reach" : "null");
}

static bool lies_within(const struct matrix *matrix, const char *address, offset batch_offset,
                        struct gpu_buffer buffer, struct error *error)
{
    offset size = element_bytes(matrix->type), before = address - buffer.start;
    offset least = -(before / size), end = ((offset)buffer.size - before) / size;
    for (int64_t column = 0; column < matrix->columns; column++) {
        int64_t ends[] = {first_stored_row(matrix, column), end_of_stored_rows(matrix, column) - 1};
        for (int i = 0; i < 2 && ends[0] <= ends[1]; i++) {
            offset at = batch_offset + offset_of(matrix, ends[i], column);
            if (at < least || at >= end)
                return error_set(error, ERROR_ADDRESS,
                                 "its %s, of %" PRId64 " x %" PRId64
                                 " elements, reaches %s of %s, which has %" PRIu64 " bytes",
                                 matrix->role, matrix->rows, matrix->columns,
                                 at < least ? "before the start" : "past the end", buffer.name,
                                 buffer.size);
        }
    }
    return true;
}

bool view_open(struct view *view, const struct matrix *operand, int64_t batch, struct error *error)
{
    *view = (struct view){*operand, operand->place == ON_HOST ? operand->address : NULL};
    if (!operand->role || operand->place == HELD || operand->place == ON_HOST ||
        operand->rows == 0 || operand->columns == 0)
        return true;
    const char *address = operand->address;
    struct gpu_buffer buffer = memory_locate(address).buffer;
    offset batch_offset = (offset)batch * operand->batch_step;
    if (operand->place == THROUGH_POINTERS) {
        if (!memory_holds(buffer, address, (batch + 1) * sizeof address))
            return error_set(error, ERROR_ADDRESS,
                             "entry %" PRId64 " of its array of pointers to %s is not in memory "
                             "that the GPU can reach",
                             batch, operand->role);
        memcpy(&address, memory_bytes(address + batch * sizeof address), sizeof address);
        buffer = memory_locate(address).buffer;
        batch_offset = 0;
    }
    if (!buffer.start)
        return refuse_address(operand->role, address, error);
    if (!lies_within(operand, address, batch_offset, buffer, error))
        return false;
    address += (int64_t)batch_offset * element_bytes(operand->type);
    view->bytes = buffer.memory + (address - buffer.start);
    view->address = session.job.run.check ? address : NULL;
    return true;
}

const void *view_bytes(const struct view *view, int64_t row, int64_t column)
{
    return (view->bytes ?: view->is.held) +
           (int64_t)offset_of(&view->is, row, column) * element_bytes(view->is.type);
}

void *view_bytes_to_write(const struct view *view, int64_t row, int64_t column)
{
    char *bytes = (char *)view_bytes(view, row, column);
    if (view->address)
        memory_mark_written(view->address + (bytes - view->bytes), element_bytes(view->is.type));
    return bytes;
}

number view_get(const struct view *view, int64_t row, int64_t column)
{
    const struct matrix *matrix = &view->is;
    if (row - column > matrix->below || column - row > matrix->above) {
        bool has_mirror = column - row <= matrix->below && row - column <= matrix->above;
        if (matrix->symmetry == OTHERS_ZERO || !has_mirror)
            return 0;
        number mirror = view_get(view, column, row);
        return matrix->symmetry == HERMITIAN ? conj(mirror) : mirror;
    }
    if (matrix->unit_diagonal && row == column)
        return 1;
    number value = element_read(matrix->type, view_bytes(view, row, column));
    if (matrix->symmetry == HERMITIAN && row == column)
        return creal(value);
    return matrix->conjugated ? conj(value) : value;
}

void view_put(const struct view *view, int64_t row, int64_t column, number value)
{
    bool is_real = view->is.symmetry == HERMITIAN && row == column;
    element_write(view->is.type, view_bytes_to_write(view, row, column),
                  is_real ? creal(value) : value);
}

bool is_plain(const struct matrix *matrix)
{
    return !is_complex(matrix->type) && matrix->below == ALL_DIAGONALS &&
           matrix->above == ALL_DIAGONALS && matrix->packing == UNPACKED && !matrix->unit_diagonal;
}

void view_get_column(const struct view *view, int64_t first_row, int64_t column, int64_t count,
                     double *values)
{
    elements_read(view->is.type, view_bytes(view, first_row, column), view->is.row_step, count,
                  values);
}

void view_put_column(const struct view *view, int64_t first_row, int64_t column, int64_t count,
                     const double *values)
{
    for (int64_t i = 0; view->address && i < count; i++)
        view_bytes_to_write(view, first_row + i, column);
    elements_write(view->is.type, (char *)view_bytes(view, first_row, column), view->is.row_step,
                   count, values);
}
