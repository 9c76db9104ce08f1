/* Matrix products, and cuBLASLt's scales and epilogues. */
#include "runtime/blas/computation.h"
#include "runtime/blas/dense.h"
#include "util/bits.h"

/* A dense copy of a band could be vastly larger than the band. */
static void add_band_product(struct dense *sum, const struct view *band, const struct view *vector)
{
    struct matrix whole = band->is;
    if (whole.symmetry != OTHERS_ZERO)
        whole.below = whole.above = whole.below + whole.above;
    EACH_STORED (i, j, &whole)
        dense_put(sum, i, 0,
                  dense_get(sum, i, 0) + times(view_get(band, i, j), view_get(vector, j, 0)));
}

/* cuBLASLt's GELU is the form with tanh. */
static const double GELU_SCALE = 0.7978845608028654 /* the root of 2 / pi */, GELU_CUBIC = 0.044715;

static double gelu_tanh(double x)
{
    return tanh(GELU_SCALE * (x + GELU_CUBIC * x * x * x));
}

static double gelu_slope(double x)
{
    double t = gelu_tanh(x);
    return (1 + t + x * (1 - t * t) * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x)) / 2;
}

/* ReLU's mask has a bit for each element, so its rows are bytes. */
static bool mask_get(const struct view *mask, int64_t i, int64_t j)
{
    return *(const uint8_t *)view_bytes(mask, i / 8, j) >> i % 8 & 1;
}

static void mask_put(const struct view *mask, int64_t i, int64_t j, bool bit)
{
    uint8_t *byte = view_bytes_to_write(mask, i / 8, j);
    *byte = (*byte & ~(1 << i % 8)) | bit << i % 8;
}

static number scaled(const struct view *scale, int64_t i, int64_t j, number value)
{
    return scale->is.role ? times(view_get(scale, i, j), value) : value;
}

/* Stores an element of D or of the auxiliary matrix. The maximum is taken before the scale. */
static void put_scaled(const struct view *matrix, const struct view *scale,
                       const struct view *maximum, int64_t i, int64_t j, number value)
{
    if (maximum->is.role && ((i == 0 && j == 0) || cabs(value) > creal(view_get(maximum, 0, 0))))
        view_put(maximum, 0, 0, cabs(value));
    view_put(matrix, i, j, scaled(scale, i, j, value));
}

static double apply_epilogue(const struct batch *batch, int64_t i, int64_t j, double x)
{
    enum epilogue does = batch->of->epilogue;
    const struct view *view = batch->view, *aux = &view[ROLE_AUX];
    if (does & EPILOGUE_BIAS)
        x += creal(view_get(&view[ROLE_BIAS], i, 0));
    if (does & EPILOGUE_AUX && does & EPILOGUE_RELU)
        mask_put(aux, i, j, x >= 0);
    if (does & EPILOGUE_AUX && does & EPILOGUE_GELU)
        put_scaled(aux, &view[ROLE_AUX_SCALE], &view[ROLE_AUX_MAXIMUM], i, j, x);
    return does & EPILOGUE_RELU            ? (x < 0 ? 0 : x)
           : does & EPILOGUE_GELU          ? x * (1 + gelu_tanh(x)) / 2
           : does & EPILOGUE_RELU_GRADIENT ? (mask_get(aux, i, j) ? x : 0)
           : does & EPILOGUE_GELU_GRADIENT ? x * gelu_slope(creal(view_get(aux, i, j)))
                                           : x;
}

static number product_at(const struct batch *batch, const struct dense *sum, int64_t i, int64_t j)
{
    const struct view *view = batch->view;
    number value = times(view_get(&view[ROLE_ALPHA], i, j), dense_get(sum, i, j));
    return scaled(&view[ROLE_A_SCALE], i, j, scaled(&view[ROLE_B_SCALE], i, j, value));
}

static number result_at(const struct batch *batch, const struct dense *sum, int64_t i, int64_t j)
{
    const struct view *view = batch->view;
    number value = product_at(batch, sum, i, j), beta = view_get(&view[ROLE_BETA], i, j);
    if (batch->of->adds_transpose) {
        number mirror = product_at(batch, sum, j, i);
        value += view[ROLE_D].is.symmetry == HERMITIAN ? conj(mirror) : mirror;
    }
    if (beta != 0)
        value += scaled(&view[ROLE_C_SCALE], i, j, times(beta, view_get(&view[ROLE_C], i, j)));
    return batch->of->epilogue > EPILOGUE_NONE ? apply_epilogue(batch, i, j, creal(value)) : value;
}

/* The sum of each row of the result, of A, or of B's transpose. */
static void store_bias_gradient(const struct batch *batch, const struct dense *results)
{
    enum epilogue does = batch->of->epilogue;
    const struct view *view = batch->view, *bias = &view[ROLE_BIAS];
    int64_t terms = does & EPILOGUE_BIAS_GRADIENT ? results->columns : view[ROLE_A].is.columns;
    for (int64_t i = 0; i < bias->is.rows; i++) {
        number sum = 0;
        for (int64_t j = 0; j < terms; j++)
            sum += does & EPILOGUE_A_GRADIENT   ? view_get(&view[ROLE_A], i, j)
                   : does & EPILOGUE_B_GRADIENT ? view_get(&view[ROLE_B], j, i)
                                                : dense_get(results, i, j);
        view_put(bias, i, 0, sum);
    }
}

/* As in BLAS, what is multiplied by a scalar 0 is not read, and may be null or hold NaNs. */
static bool is_zero(const struct view *scalars)
{
    return scalars->is.rows == 1 && view_get(scalars, 0, 0) == 0;
}

static bool is_scalar(const struct view *scalars)
{
    return scalars->is.rows == 1 && scalars->is.column_step == 0 && !is_complex(scalars->is.type);
}

/* Whether the result is alpha A B + beta C, and perhaps a bias, as nearly all are. */
static bool has_plain_result(const struct batch *batch)
{
    const struct view *view = batch->view;
    const enum role extras[] = {ROLE_A_SCALE, ROLE_B_SCALE, ROLE_C_SCALE, ROLE_D_SCALE,
                                ROLE_D_MAXIMUM};
    for (size_t i = 0; i < COUNT_OF(extras); i++)
        if (view[extras[i]].is.role)
            return false;
    return !(batch->of->epilogue & ~(EPILOGUE_NONE | EPILOGUE_BIAS)) &&
           !batch->of->adds_transpose && is_plain(&view[ROLE_D].is) &&
           is_scalar(&view[ROLE_ALPHA]) && is_scalar(&view[ROLE_BETA]) &&
           (is_zero(&view[ROLE_BETA]) || is_plain(&view[ROLE_C].is));
}

static void add_column(double *sums, double factor, const struct view *matrix, int64_t column,
                       int64_t rows)
{
    enum { PIECE = 512 };
    double terms[PIECE];
    for (int64_t first = 0; first < rows; first += PIECE) {
        int64_t count = (int64_t)min_u64(PIECE, rows - first);
        view_get_column(matrix, first, column, count, terms);
        for (int64_t i = 0; i < count; i++)
            sums[first + i] += factor * terms[i];
    }
}

/* The arithmetic of result_at, a column at a time. */
static void store_plain_result(const struct batch *batch, struct dense *sum)
{
    const struct view *view = batch->view;
    double alpha = creal(view_get(&view[ROLE_ALPHA], 0, 0));
    double beta = creal(view_get(&view[ROLE_BETA], 0, 0));
    for (int64_t j = 0, rows = sum->rows; j < sum->columns; j++) {
        double *column = sum->values + j * rows;
        for (int64_t i = 0; alpha != 1 && i < rows; i++)
            column[i] *= alpha;
        if (beta != 0)
            add_column(column, beta, &view[ROLE_C], j, rows);
        if (batch->of->epilogue & EPILOGUE_BIAS)
            add_column(column, 1, &view[ROLE_BIAS], 0, rows);
        view_put_column(&view[ROLE_D], 0, j, rows, column);
    }
}

bool multiply(const struct batch *batch)
{
    const struct view *view = batch->view, *a = &view[ROLE_A], *d = &view[ROLE_D];
    enum epilogue does = batch->of->epilogue;
    bool sums_a_factor = does & (EPILOGUE_A_GRADIENT | EPILOGUE_B_GRADIENT);
    DENSE(sum);
    if (!OPEN(batch, ROLE_ALPHA, ROLE_BETA, ROLE_D, ROLE_BIAS, ROLE_AUX, ROLE_A_SCALE, ROLE_B_SCALE,
              ROLE_C_SCALE, ROLE_D_SCALE, ROLE_AUX_SCALE, ROLE_D_MAXIMUM, ROLE_AUX_MAXIMUM))
        return false;
    bool multiplies = !is_zero(&view[ROLE_ALPHA]);
    if (((multiplies || sums_a_factor) && !OPEN(batch, ROLE_A, ROLE_B)) ||
        (!is_zero(&view[ROLE_BETA]) && !OPEN(batch, ROLE_C)) ||
        !dense_zeros(&sum, d->is.rows, d->is.columns, is_complex(d->is.type), batch->error))
        return false;
    if (multiplies && is_banded(&a->is))
        add_band_product(&sum, a, &view[ROLE_B]);
    else if (multiplies && !dense_add_product(&sum, a, &view[ROLE_B], batch->error))
        return false;

    if (has_plain_result(batch)) {
        store_plain_result(batch, &sum);
        return true;
    }
    EACH_STORED (i, j, &d->is) {
        number result = result_at(batch, &sum, i, j);
        put_scaled(d, &view[ROLE_D_SCALE], &view[ROLE_D_MAXIMUM], i, j, result);
        if (does & EPILOGUE_BIAS_GRADIENT)
            dense_put(&sum, i, j, result);
    }
    if (sums_a_factor || does & EPILOGUE_BIAS_GRADIENT)
        store_bias_gradient(batch, &sum);
    return true;
}
