/* An operand: where each element of a matrix lies, whichever way BLAS stores it. A vector is a
 * matrix of one column, and a scalar one whose steps are 0. */
#pragma once

#include "runtime/blas/elements.h"
#include "util/error.h"

#define ALL_DIAGONALS (INT64_MAX / 2)

enum { MOST_HELD_BYTES = 5 * sizeof(double) }; /* the parameters of rotm */

struct matrix {
    const char *role; /* "A", for messages; NULL if there is no such operand */
    enum element type;
    enum {
        ON_DEVICE,
        THROUGH_POINTERS, /* the address is of a device array, with a pointer for each batch */
        ON_HOST,          /* so the call waits until it is computed */
        HELD,             /* copied from the host during the call */
    } place;
    union {
        char *address;
        char held[MOST_HELD_BYTES];
    };
    int64_t rows, columns;
    int64_t first, row_step, column_step, batch_step; /* in elements */

    /* How many diagonals are stored on each side of the main one, and what the others hold. */
    int64_t below, above;
    enum { OTHERS_ZERO, SYMMETRIC, HERMITIAN } symmetry;
    enum { UNPACKED, PACKED_UPPER, PACKED_LOWER } packing; /* a triangle with no gaps */
    bool unit_diagonal, conjugated;
};

/* By columns. */
struct matrix operand_matrix(const char *role, const void *address, enum element type, int64_t rows,
                             int64_t columns, int64_t leading_dimension);
struct matrix operand_constant(double value);

struct matrix transposed(struct matrix matrix);
struct matrix conjugated(struct matrix matrix);

enum blas_operation { AS_IT_IS, TRANSPOSE, CONJUGATE_TRANSPOSE }; /* cublasOperation_t */
struct matrix operated(struct matrix matrix, int64_t operation);

static inline bool is_banded(const struct matrix *matrix)
{
    return matrix->below < ALL_DIAGONALS && matrix->above < ALL_DIAGONALS;
}

static inline int64_t first_stored_row(const struct matrix *matrix, int64_t column)
{
    return column > matrix->above ? column - matrix->above : 0;
}

static inline int64_t end_of_stored_rows(const struct matrix *matrix, int64_t column)
{
    return matrix->below < matrix->rows - column ? column + matrix->below + 1 : matrix->rows;
}

#define EACH_STORED(i, j, matrix)                                                              \
    for (int64_t j = 0; j < (matrix)->columns; j++)                                            \
        for (int64_t i = first_stored_row(matrix, j), i##_end = end_of_stored_rows(matrix, j); \
             i < i##_end; i++)

/* One batch of an operand, all of which is known to lie in memory that it may use. */
struct view {
    struct matrix is;
    char *bytes;         /* where the host finds offset 0; NULL for held bytes */
    const char *address; /* the same for the program, if writes must be told to --check */
};

bool view_open(struct view *view, const struct matrix *operand, int64_t batch, struct error *error);

number view_get(const struct view *view, int64_t row, int64_t column);

/* These three are for stored elements. */
void view_put(const struct view *view, int64_t row, int64_t column, number value);
const void *view_bytes(const struct view *view, int64_t row, int64_t column);
void *view_bytes_to_write(const struct view *view, int64_t row, int64_t column);

/* Whether it is real and stores every element, so that the next two can move part of a column. */
bool is_plain(const struct matrix *matrix);
void view_get_column(const struct view *view, int64_t first_row, int64_t column, int64_t count,
                     double *values);
void view_put_column(const struct view *view, int64_t first_row, int64_t column, int64_t count,
                     const double *values);
