#include "util/file.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "tests/support.h"

START_TEST(text_loses_its_byte_order_mark)
{
    struct error error;
    char *text = file_read_text(scratch_file("marked", "\xef\xbb\xbfgpu: h100"), 100, &error);
    ck_assert_str_eq(text, "gpu: h100");
    free(text);
}
END_TEST

START_TEST(endless_input_is_refused)
{
    struct error error;
    ck_assert_ptr_null(file_read("/dev/zero", 1000, NULL, &error));
    assert_contains(error.message, "limit of 1000 bytes");
}
END_TEST

START_TEST(a_failed_write_keeps_the_old_file)
{
    static const char large[1 << 20];
    const char *path = scratch_file("report", "old");
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof large / 2, sizeof large / 2});

    struct error error;
    ck_assert(!file_write(path, large, sizeof large, &error));
    char *kept = file_read(path, 100, NULL, &error);
    ck_assert_str_eq(kept, "old");
    free(kept);
    glob_t leftovers;
    ck_assert_int_eq(glob(scratch_path("*.partial"), 0, NULL, &leftovers), GLOB_NOMATCH);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_loses_its_byte_order_mark);
    tcase_add_test(tests, endless_input_is_refused);
    tcase_add_test(tests, a_failed_write_keeps_the_old_file);
}
