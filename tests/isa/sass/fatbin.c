/* Choosing and unpacking the images of hand-made fatbins. */
#include "isa/fatbin.h"

#include <lz4.h>
#include <zstd.h>

#include "tests/support.h"

enum { PTX = 1, CUBIN = 2, PLAIN = 0, LZ4 = 0x2000, ZSTD = 0x8000 };

struct fatbin {
    uint32_t magic, version_and_header_size;
    uint64_t size;
    char images[4096];
};

static const struct fatbin empty = {0xba55ed50, 16 << 16 | 1};

/* The image has one entry, which is named after its architecture. */
static void add_image(struct fatbin *fatbin, uint32_t kind, uint32_t architecture, uint32_t packing)
{
    enum { ROOM = 256 };
    char *text = text_format(".version 8.0\n.target sm_80\n.address_size 64\n"
                             ".visible .entry for_%u() { ret; }\n",
                             architecture);
    uint32_t size = strlen(text) + 1;
    uint32_t header[16] = {
        kind, sizeof header, ROOM, [7] = architecture, [10] = packing, [14] = size};
    char *start = fatbin->images + fatbin->size, *bytes = start + sizeof header;
    if (packing == LZ4)
        header[4] = LZ4_compress_default(text, bytes, size, ROOM);
    else if (packing == ZSTD)
        header[4] = ZSTD_compress(bytes, ROOM, text, size, 3);
    else
        memcpy(bytes, text, size);
    memcpy(start, header, sizeof header);
    fatbin->size += sizeof header + ROOM;
    free(text);
}

START_TEST(the_newest_ptx_for_this_gpu_is_unpacked)
{
    static const uint32_t packings[] = {PLAIN, LZ4, ZSTD};
    struct fatbin fatbin = empty;
    add_image(&fatbin, PTX, 100, PLAIN);
    add_image(&fatbin, PTX, 86, packings[_i]);
    add_image(&fatbin, PTX, 75, PLAIN);
    ck_assert_uint_eq(fatbin_size(&fatbin), 16 + 3 * (64 + 256));
    struct error error;
    struct module *module = fatbin_read("f", &fatbin, sizeof fatbin, ISA_PTX, &error);
    assert_ok(module, error);
    ck_assert_str_eq(module->entries.items[0].name, "for_86");
    module_free(module);
}
END_TEST

static void assert_refused(const struct fatbin *fatbin, size_t size, enum isa isa, const char *why)
{
    struct error error;
    ck_assert_ptr_null(fatbin_read("f", fatbin, size, isa, &error));
    assert_contains(error.message, why);
}

START_TEST(a_refusal_says_why)
{
    struct fatbin fatbin = empty;
    add_image(&fatbin, PTX, 80, ZSTD);
    add_image(&fatbin, CUBIN, 80, PLAIN);
    assert_refused(&fatbin, sizeof fatbin, ISA_SASS,
                   "no sm_90 machine code (it holds compute_80, sm_80)");
    assert_refused(&fatbin, 100, ISA_PTX, "cut short");
    fatbin.images[64] ^= 1;
    assert_refused(&fatbin, sizeof fatbin, ISA_PTX, "compressed image is damaged");
    fatbin.images[61] = 1;
    assert_refused(&fatbin, sizeof fatbin, ISA_PTX, "larger than the limit");
    fatbin.images[14] = 1;
    assert_refused(&fatbin, sizeof fatbin, ISA_PTX, "damaged at byte 16");
    fatbin.magic = 0;
    ck_assert_uint_eq(fatbin_size(&fatbin), 0);
    assert_refused(&fatbin, sizeof fatbin, ISA_PTX, "not a fatbin");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_newest_ptx_for_this_gpu_is_unpacked, 0, 3);
    tcase_add_test(tests, a_refusal_says_why);
}
