/* Runs nvdisasm, and keeps its text in the user's cache folder. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "isa/sass/reader.h"
#include "util/bits.h"
#include "util/file.h"
#include "util/process.h"

#define DISASSEMBLER "nvdisasm"

bool disassembler_found(struct error *error)
{
    const char *folders = getenv("PATH");
    bool found = false;
    for (const char *at = folders ? folders : ""; *at && !found;) {
        int length = (int)strcspn(at, ":");
        char *path = text_format("%.*s/" DISASSEMBLER, length, at);
        found = access(path, X_OK) == 0;
        free(path);
        at += length + (at[length] == ':');
    }
    return found ||
           error_set(error, ERROR_SYSTEM,
                     "there is no disassembler: machine code needs the CUDA Toolkit's " DISASSEMBLER
                     " on the PATH");
}

/* NULL when the user has no such place. */
static char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/')
        return text_format("%s/warpsim", cache);
    return home && *home ? text_format("%s/.cache/warpsim", home) : NULL;
}

/* An entry's first line, by which damage to the rest is noticed. */
static char *entry_heading(const char *text)
{
    return text_format("// format: 1, checksum: %016" PRIx64 "\n",
                       hash_bytes(HASH_SEED, text, strlen(text)));
}

static char *read_entry(const char *path)
{
    struct error ignored;
    char *entry = file_read(path, INT32_MAX, NULL, &ignored);
    const char *first_end = entry ? strchr(entry, '\n') : NULL;
    char *heading = first_end ? entry_heading(first_end + 1) : NULL;
    if (!heading || strncmp(entry, heading, strlen(heading)) != 0) {
        free(entry);
        entry = NULL;
    }
    free(heading);
    return entry;
}

/* A cache that cannot be written only costs time. */
static void write_entry(const char *folder, const char *path, const char *text)
{
    struct error ignored;
    char *heading = entry_heading(text), *entry = text_format("%s%s", heading, text);
    if (folder_create(folder, &ignored))
        file_write(path, entry, strlen(entry), &ignored);
    free(heading);
    free(entry);
}

/* The text is mostly the spaces that align its columns. */
static void squeeze_spaces(char *text)
{
    char *out = text;
    for (const char *in = text; *in;) {
        bool comment = strncmp(in + strspn(in, "\t "), "//", 2) == 0;
        for (const char *end = strchrnul(in, '\n'); *in && in <= end; in++)
            if (comment || in[0] != ' ' || in[1] != ' ')
                *out++ = *in;
    }
    *out = '\0';
}

static char *run_disassembler(const struct cubin *cubin, const char *functions, struct error *error)
{
    char *folder = folder_temporary(error);
    if (!folder)
        return NULL;
    char *path = text_format("%s/code.cubin", folder), *text = NULL;
    const char *argv[] = {DISASSEMBLER,
                          "--print-code",
                          "--print-line-info-inline",
                          "--no-dataflow",
                          path,
                          functions ? "--cuda-function-index" : NULL,
                          functions,
                          NULL};
    if (file_write(path, cubin->bytes, cubin->size, error))
        text = process_output(argv, NULL, error);
    if (text)
        squeeze_spaces(text);
    folder_remove(folder);
    free(path);
    free(folder);
    return text;
}

char *disassemble(const struct cubin *cubin, const char *functions, struct error *error)
{
    uint64_t key = hash_bytes(HASH_SEED, cubin->bytes, cubin->size);
    if (functions)
        key = hash_bytes(key, functions, strlen(functions));
    char *folder = cache_folder();
    char *path =
        folder ? text_format("%s/%016" PRIx64 "-%zu.sass", folder, key, cubin->size) : NULL;
    char *text = path ? read_entry(path) : NULL;
    if (!text) {
        text = run_disassembler(cubin, functions, error);
        if (text && path)
            write_entry(folder, path, text);
    }
    free(path);
    free(folder);
    return text;
}
