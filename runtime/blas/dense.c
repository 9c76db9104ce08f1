#include "runtime/blas/dense.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>

#include "driver/job.h"

/* The program may have another BLAS with the same symbols, as PyTorch has MKL. So ours is loaded
 * privately and binds to itself, which the sanitizers do not allow. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define BINDS_TO_ITSELF 0
#else
#define BINDS_TO_ITSELF RTLD_DEEPBIND
#endif

/* Fortran's interface, which is the same for real and complex numbers. Every argument is a pointer,
 * and the length of each text follows the rest. */
typedef const int *count;
typedef const char *letter;
static struct openblas {
    void (*gemm)(letter, letter, count m, count n, count k, const number *alpha, const double *a,
                 count lda, const double *b, count ldb, const number *beta, double *c, count ldc,
                 size_t, size_t);
    void (*trsm)(letter, letter, letter, letter, count m, count n, const number *alpha,
                 const double *a, count lda, double *b, count ldb, size_t, size_t, size_t, size_t);
    void (*getrf)(count m, count n, double *a, count lda, int *pivots, int *info);
    void (*getrs)(letter, count n, count nrhs, const double *a, count lda, const int *pivots,
                  double *b, count ldb, int *info, size_t);
    void (*geqrf)(count m, count n, double *a, count lda, double *tau, number *work, count lwork,
                  int *info);
    void (*gels)(letter, count m, count n, count nrhs, double *a, count lda, double *b, count ldb,
                 number *work, count lwork, int *info, size_t);
} openblas[2]; /* for real and complex numbers */
static void (*rotmg)(double *d1, double *d2, double *x, const double *y, double *parameters);

static const number one = 1;
static char *why_not_loaded;

static void *find(void *library, bool is_complex, const char *routine)
{
    char name[16];
    snprintf(name, sizeof name, "%c%s_", is_complex ? 'z' : 'd', routine);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function && !why_not_loaded)
        why_not_loaded = text_format(
            "warpsim computes it with OpenBLAS, which is missing (%s); install libopenblas0",
            dlerror());
    return function;
}

static void load_openblas(void)
{
    void *library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL | BINDS_TO_ITSELF);
#define FIND(routine) .routine = find(library, i, #routine)
    for (int i = 0; i < 2; i++)
        openblas[i] = (struct openblas){FIND(gemm),  FIND(trsm),  FIND(getrf),
                                        FIND(getrs), FIND(geqrf), FIND(gels)};
    rotmg = find(library, false, "rotmg");
}

void dense_prepare(struct call call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_openblas);
    if (why_not_loaded)
        job_stop_unsupported(call, why_not_loaded);
}

void dense_free(struct dense *matrix)
{
    free(matrix->values);
}

bool dense_zeros(struct dense *matrix, int64_t rows, int64_t columns, bool is_complex,
                 struct error *error)
{
    *matrix = (struct dense){rows, columns, is_complex};
    if (rows <= INT_MAX && columns <= INT_MAX)
        matrix->values = calloc(rows * columns + 1, is_complex ? sizeof(number) : sizeof(double));
    return matrix->values || error_set(error, ERROR_SYSTEM,
                                       "the host has no room for a working copy of %" PRId64
                                       " x %" PRId64 " elements",
                                       rows, columns);
}

static void load_block(struct dense *block, const struct view *view, int64_t first_row,
                       int64_t first_column)
{
    bool by_columns = is_plain(&view->is) && !block->is_complex;
    for (int64_t j = 0; j < block->columns; j++) {
        if (by_columns)
            view_get_column(view, first_row, first_column + j, block->rows,
                            block->values + j * block->rows);
        else
            for (int64_t i = 0; i < block->rows; i++)
                dense_put(block, i, j, view_get(view, first_row + i, first_column + j));
    }
}

bool dense_load(struct dense *matrix, const struct view *view, bool is_complex, struct error *error)
{
    if (!dense_zeros(matrix, view->is.rows, view->is.columns, is_complex, error))
        return false;
    load_block(matrix, view, 0, 0);
    return true;
}

void dense_store(const struct dense *matrix, const struct view *view)
{
    EACH_STORED (i, j, &view->is)
        view_put(view, i, j, dense_get(matrix, i, j));
}

/* Some columns of a factor. It is read in the order of its memory, so the copy may be transposed.
 */
static letter load_panel(struct dense *panel, struct view factor, int64_t first, int width)
{
    bool by_rows = llabs(factor.is.column_step) < llabs(factor.is.row_step) && width > 1;
    panel->rows = by_rows ? width : factor.is.rows;
    panel->columns = by_rows ? factor.is.rows : width;
    if (by_rows)
        factor.is = transposed(factor.is);
    load_block(panel, &factor, by_rows ? first : 0, by_rows ? 0 : first);
    return by_rows ? "T" : "N";
}

/* The factors are copied a panel at a time, since doubles can take eight times their room. */
bool dense_add_product(struct dense *sum, const struct view *a, const struct view *b,
                       struct error *error)
{
    enum { PANEL_ELEMENTS = 1 << 17, LEAST_PANEL_WIDTH = 384 };
    int64_t depth = a->is.columns, sides = (int64_t)sum->rows + sum->columns;
    int width = min_u64(depth, max_u64(LEAST_PANEL_WIDTH, PANEL_ELEMENTS / sides));
    struct view b_transposed = *b;
    b_transposed.is = transposed(b->is);
    DENSE(left);
    DENSE(right);
    if (!dense_zeros(&left, sum->rows, width, sum->is_complex, error) ||
        !dense_zeros(&right, sum->columns, width, sum->is_complex, error))
        return false;
    for (int64_t done = 0; done < depth; done += width) {
        width = min_u64(width, depth - done);
        letter left_form = load_panel(&left, *a, done, width);
        letter right_form = *load_panel(&right, b_transposed, done, width) == 'T' ? "N" : "T";
        openblas[sum->is_complex].gemm(left_form, right_form, &sum->rows, &sum->columns, &width,
                                       &one, left.values, &left.rows, right.values, &right.rows,
                                       &one, sum->values, &sum->rows, 1, 1);
    }
    return true;
}

void dense_solve_triangular(const struct dense *triangle, bool is_upper, struct dense *right)
{
    openblas[right->is_complex].trsm("L", is_upper ? "U" : "L", "N", "N", &right->rows,
                                     &right->columns, &one, triangle->values, &triangle->rows,
                                     right->values, &right->rows, 1, 1, 1, 1);
}

void dense_make_modified_rotation(double *d1, double *d2, double *x, double y, double result[5])
{
    rotmg(d1, d2, x, &y, result);
}

int dense_factor_lu(struct dense *matrix, int *pivots)
{
    int info;
    openblas[matrix->is_complex].getrf(&matrix->rows, &matrix->columns, matrix->values,
                                       &matrix->rows, pivots, &info);
    return info;
}

void dense_solve_lu(const struct dense *factors, const int *pivots, enum blas_operation operation,
                    struct dense *right)
{
    int info;
    openblas[right->is_complex].getrs(&"NTC"[operation], &right -> rows, &right -> columns,
                                      factors -> values, &factors -> rows, pivots, right -> values,
                                      &right -> rows, &info, 1);
}

enum { WORK_PER_COLUMN = 64 }; /* enough for LAPACK to work in blocks */

void dense_factor_qr(struct dense *matrix, struct dense *reflector_scales)
{
    int info, size = min_u64(INT_MAX, (uint64_t)WORK_PER_COLUMN * matrix->columns);
    number *work = NEW_ARRAY(number, size);
    openblas[matrix->is_complex].geqrf(&matrix->rows, &matrix->columns, matrix->values,
                                       &matrix->rows, reflector_scales->values, work, &size, &info);
    free(work);
}

int dense_least_squares(struct dense *matrix, struct dense *right)
{
    int info,
        size = min_u64(INT_MAX, WORK_PER_COLUMN * ((uint64_t)matrix->columns + right->columns));
    number *work = NEW_ARRAY(number, size);
    openblas[matrix->is_complex].gels("N", &matrix->rows, &matrix->columns, &right->columns,
                                      matrix->values, &matrix->rows, right->values, &right->rows,
                                      work, &size, &info, 1);
    free(work);
    return info;
}
