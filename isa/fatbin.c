/* Finds the best image in a fatbin and unpacks it. */
#include "isa/fatbin.h"

#include <lz4.h>
#include <string.h>
#include <zstd.h>

#include "isa/sass/target.h"

#define FATBIN_MAGIC 0xba55ed50u
enum { IMAGE_PTX = 1, IMAGE_CUBIN = 2 };
enum { PACKED_LZ4 = 0x2000, PACKED_ZSTD = 0x8000 };
enum { MAX_IMAGE_BYTES = 1 << 30, NEWEST_PTX_TARGET = 90 };

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct image_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size, options_offset;
    uint16_t minor, major;
    uint32_t architecture, name_offset, name_size;
    uint64_t flags, reserved, unpacked_size;
};

struct image {
    struct image_header header;
    const char *bytes;
};

size_t fatbin_size(const void *bytes)
{
    struct fatbin_header header;
    memcpy(&header.magic, bytes, sizeof header.magic);
    if (header.magic != FATBIN_MAGIC)
        return 0;
    memcpy(&header, bytes, sizeof header);
    return header.size > SIZE_MAX - header.header_size ? 0 : header.header_size + header.size;
}

/* How much an image is wanted; 0 for not at all. PTX for a later GPU is a last resort. */
static uint64_t preference(const struct image_header *image, enum isa isa)
{
    if (isa == ISA_SASS)
        return image->kind == IMAGE_CUBIN && sass_target_find(image->architecture)
                   ? image->architecture
                   : 0;
    if (image->kind != IMAGE_PTX)
        return 0;
    return image->architecture <= NEWEST_PTX_TARGET ? (UINT64_C(1) << 33) + image->architecture
                                                    : (UINT64_C(1) << 32) - image->architecture;
}

static bool choose(const char *bytes, size_t size, enum isa isa, struct image *best,
                   struct error *error)
{
    struct fatbin_header header;
    if (size < sizeof header || !fatbin_size(bytes))
        return error_set(error, ERROR_INPUT, "not a fatbin");
    memcpy(&header, bytes, sizeof header);
    size_t end = fatbin_size(bytes);
    if (end > size)
        return error_set(error, ERROR_INPUT, "the fatbin is cut short");

    struct error held = {0};
    uint64_t most = 0;
    for (size_t at = header.header_size; end - at >= sizeof(struct image_header);) {
        struct image_header image;
        memcpy(&image, bytes + at, sizeof image);
        if (image.header_size < sizeof image || image.header_size > end - at ||
            image.size > end - at - image.header_size || image.packed_size > image.size)
            return error_set(error, ERROR_INPUT, "the fatbin is damaged at byte %zu", at);
        if (preference(&image, isa) > most) {
            most = preference(&image, isa);
            *best = (struct image){image, bytes + at + image.header_size};
        }
        if (image.kind == IMAGE_CUBIN || image.kind == IMAGE_PTX)
            error_append(&held, "%s%s_%u", *held.message ? ", " : "",
                         image.kind == IMAGE_CUBIN ? "sm" : "compute", image.architecture);
        at += image.header_size + image.size;
    }
    return most || error_set(error, ERROR_UNSUPPORTED, "it has no %s (it holds %s)",
                             isa == ISA_SASS ? SASS_TARGET_NAMES " machine code" : "PTX",
                             *held.message ? held.message : "no code");
}

/* The image's bytes and a NUL after them. */
static char *unpack(const struct image *image, size_t *size, struct error *error)
{
    const struct image_header *header = &image->header;
    *size = header->flags & (PACKED_LZ4 | PACKED_ZSTD) ? header->unpacked_size : header->size;
    if (*size > MAX_IMAGE_BYTES || header->size > MAX_IMAGE_BYTES) {
        error_set(error, ERROR_INPUT, "an image is larger than the limit of %d bytes",
                  MAX_IMAGE_BYTES);
        return NULL;
    }
    char *bytes = alloc_zeroed(*size + 1, 1);
    size_t made = *size;
    if (header->flags & PACKED_ZSTD)
        made = ZSTD_decompress(bytes, *size, image->bytes, header->packed_size);
    else if (header->flags & PACKED_LZ4)
        made = LZ4_decompress_safe(image->bytes, bytes, header->packed_size, *size);
    else
        memcpy(bytes, image->bytes, *size);
    if (made == *size)
        return bytes;
    error_set(error, ERROR_INPUT, "a compressed image is damaged");
    free(bytes);
    return NULL;
}

struct module *fatbin_read(const char *name, const void *bytes, size_t size, enum isa isa,
                           struct error *error)
{
    struct image image = {0};
    char *code = choose(bytes, size, isa, &image, error) ? unpack(&image, &size, error) : NULL;
    if (!code) {
        error_prefix(error, "%s: ", name);
        return NULL;
    }
    struct module *module =
        isa == ISA_SASS ? cubin_read(name, code, size, error) : ptx_read(name, code, error);
    if (module && !module->ptx_architecture)
        module->ptx_architecture = image.header.architecture;
    free(code);
    return module;
}

uint32_t fatbin_registers(const void *bytes, size_t size, const char *name)
{
    struct image image = {0};
    struct error none;
    char *code = choose(bytes, size, ISA_SASS, &image, &none) ? unpack(&image, &size, &none) : NULL;
    uint32_t registers = code ? cubin_registers(code, size, name) : 0;
    free(code);
    return registers;
}
