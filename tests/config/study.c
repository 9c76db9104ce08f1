/* The study's workloads, at a small size, against plain C. Those that share a kernel with an
 * example are checked there. */
#include "tests/config/simulate.h"

#include <complex.h>
#include <math.h>

enum { THREADS = 1024 };

#define WORKLOAD(name)                                                                           \
    simulate(source_path("configs/study/" name ".yaml"), (const char *[]){"threads=1024", NULL}, \
             (struct run_options){.functional = true})

START_TEST(btree)
{
    WORKLOAD("btree");
    const int32_t *wanted = buffer_named("wanted"), *places = buffer_named("places");
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(places[i], wanted[i] % 3 ? -1 : wanted[i] / 3);
}
END_TEST

START_TEST(kmeans)
{
    WORKLOAD("kmeans");
    const float(*points)[32] = buffer_named("points"), (*centres)[32] = buffer_named("centres");
    const uint32_t *nearest = buffer_named("nearest");
    for (int i = 0; i < THREADS; i++) {
        double distances[3] = {0};
        for (int c = 0; c < 3; c++)
            for (int f = 0; f < 32; f++)
                distances[c] += pow(points[i][f] - centres[c][f], 2);
        ck_assert_double_eq_tol(distances[nearest[i]],
                                fmin(distances[0], fmin(distances[1], distances[2])), 1e-5);
    }
}
END_TEST

static double dot(const float *a, const float *b)
{
    return (double)a[0] * b[0] + (double)a[1] * b[1] + (double)a[2] * b[2];
}

START_TEST(angles)
{
    WORKLOAD("angles");
    const float(*many)[4] = buffer_named("many"), (*few)[4] = buffer_named("few");
    uint32_t histogram[8] = {0};
    for (int i = 0; i < THREADS; i++) {
        for (int j = 0; j < 8; j++) {
            double angle =
                acos(dot(many[i], few[j]) / sqrt(dot(many[i], many[i]) * dot(few[j], few[j])));
            histogram[(int)fmin(log2(M_PI / angle), 7)]++;
        }
    }
    ck_assert_mem_eq(buffer_named("histogram"), histogram, sizeof histogram);
}
END_TEST

START_TEST(spmv)
{
    WORKLOAD("spmv");
    const uint32_t *length = buffer_named("length"), (*columns)[16] = buffer_named("columns");
    const float(*values)[16] = buffer_named("values"), *x = buffer_named("x"),
          *y = buffer_named("y");
    for (int row = 0; row < THREADS; row++) {
        double sum = 0;
        for (uint32_t e = 0; e < length[row]; e++)
            sum += (double)values[row][e] * x[columns[row][e]];
        ck_assert_double_eq_tol(y[row], sum, 1e-5);
    }
}
END_TEST

START_TEST(stencil)
{
    static const int neighbours[] = {-1, 1, -256, 256};
    WORKLOAD("stencil");
    const float *before = buffer_named("old"), *after = buffer_named("new");
    for (int i = 0; i < THREADS; i++) {
        double sum = 0;
        for (int k = 0; k < 4; k++)
            sum += before[(i + neighbours[k] + THREADS) % THREADS];
        ck_assert_double_eq_tol(after[i], sum / 4, 1e-6);
    }
}
END_TEST

/* Rounding can move a pixel on the edge by a step. */
START_TEST(mandelbrot)
{
    WORKLOAD("mandelbrot");
    const uint32_t(*times)[256] = buffer_named("times");
    unsigned different = 0;
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 256; column++) {
            double complex c = column * 3.0 / 256 - 2 + (row * 2.5 / 4 - 1.25) * I, z = 0;
            uint32_t time = 0;
            for (; time < 32 && cabs(z) <= 2; time++)
                z = z * z + c;
            different += times[row][column] != time;
        }
    }
    ck_assert_uint_le(different, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, btree);
    tcase_add_test(tests, kmeans);
    tcase_add_test(tests, angles);
    tcase_add_test(tests, spmv);
    tcase_add_test(tests, stencil);
    tcase_add_test(tests, mandelbrot);
}
