/* What goes into the hashes that tell a stale record. */
#include "validate/fingerprint.h"

#include <gelf.h>
#include <string.h>
#include <sys/stat.h>

#include "util/bits.h"
#include "util/file.h"

enum { CHUNK_VALUES = 4096 };

#define MOST_FILE_BYTES ((size_t)2 << 30)

static void mix(uint64_t *hash, uint64_t number)
{
    *hash = hash_bytes(*hash, &number, sizeof number);
}

static void mix_text(uint64_t *hash, const char *text)
{
    *hash = hash_bytes(*hash, text, strlen(text) + 1);
}

/* The name in `#include "name"`, as a new string, or NULL for any other line. */
static char *included_by(const char *line)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (strncmp(line, "include", strlen("include")) != 0)
        return NULL;
    line += strlen("include");
    line += strspn(line, " \t");
    return *line == '"' ? text_slice(line + 1, strcspn(line + 1, "\"\n")) : NULL;
}

typedef LIST(struct stat) file_list;

static bool is_first_visit(file_list *visited, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    EACH_ITEM (known, *visited)
        if (known->st_dev == file.st_dev && known->st_ino == file.st_ino)
            return false;
    *LIST_ADD(*visited) = file;
    return true;
}

/* A header that is not beside its file belongs to a library, and is left out. */
static bool mix_source(uint64_t *hash, const char *path, file_list *headers, struct error *error)
{
    char *text = file_read_text(path, MOST_FILE_BYTES, error);
    for (const char *at = text; at && *at; at++) {
        if (*at != '\r')
            *hash = hash_bytes(*hash, at, 1);
        char *name = at == text || at[-1] == '\n' ? included_by(at) : NULL;
        char *header = name ? path_beside(path, name) : NULL;
        struct error unreadable;
        if (header && is_first_visit(headers, header))
            mix_source(hash, header, headers, &unreadable);
        free(header);
        free(name);
    }
    bool found = text;
    free(text);
    return found;
}

/* Of an ELF file only what is loaded, because nvcc puts temporary names in the symbol table. */
static bool mix_binary(uint64_t *hash, const char *path, struct error *error)
{
    size_t size;
    char *bytes = file_read(path, MOST_FILE_BYTES, &size, error);
    if (!bytes)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, size);
    if (elf_kind(elf) != ELF_K_ELF)
        *hash = hash_bytes(*hash, bytes, size);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = elf_rawdata(section, NULL);
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
            header.sh_flags & SHF_ALLOC && data && data->d_buf)
            *hash = hash_bytes(*hash, data->d_buf, data->d_size);
    }
    elf_end(elf);
    free(bytes);
    return true;
}

static uint64_t contents_hash(const struct contents *contents, enum type type, uint64_t count)
{
    uint64_t hash = HASH_SEED, chunk[CHUNK_VALUES];
    for (uint64_t first = 0; first < count; first += CHUNK_VALUES) {
        uint64_t length = min_u64(CHUNK_VALUES, count - first);
        contents_generate(contents, type, first, length, chunk);
        hash = hash_bytes(hash, chunk, length * element_size(type));
    }
    return hash;
}

static void mix_packed(uint64_t *hash, const struct packed *packed)
{
    mix(hash, hash_bytes(HASH_SEED, packed->bytes.items, packed->bytes.count));
    EACH_ITEM (pointer, packed->pointers) {
        mix(hash, pointer->at);
        mix(hash, pointer->buffer);
        mix(hash, pointer->offset);
    }
}

static void mix_launch(uint64_t *hash, const struct config *config,
                       const struct config_launch *launch)
{
    const struct module *module = config->sources.items[launch->source].module;
    mix(hash, launch->source);
    mix_text(hash, launch->kernel->name);
    *hash = hash_bytes(*hash, launch->grid, sizeof launch->grid);
    *hash = hash_bytes(*hash, launch->block, sizeof launch->block);
    mix(hash, launch->shared_bytes);
    mix(hash, launch->cooperative);
    mix_packed(hash, &launch->arguments);
    EACH_ITEM (symbol, launch->symbols) {
        mix_text(hash, module->variables.items[symbol->variable].name);
        mix_packed(hash, &symbol->value);
    }
}

static void mix_step(uint64_t *hash, const struct config *config, const struct config_step *step)
{
    mix(hash, step->kind);
    switch (step->kind) {
    case STEP_LAUNCH: mix_launch(hash, config, &step->launch); break;
    case STEP_FILL: {
        const struct config_buffer *buffer = &config->buffers.items[step->buffer];
        mix(hash, step->buffer);
        mix(hash, contents_hash(&step->contents, buffer->type, buffer->count));
        break;
    }
    case STEP_SWAP:
        mix(hash, step->buffer);
        mix(hash, step->other);
        break;
    case STEP_REPEAT:
        mix(hash, step->has_flag ? step->buffer + 1 : 0);
        mix(hash, step->times);
        mix(hash, step->body);
        break;
    }
}

bool fingerprint_config(const struct config *config, struct fingerprint *fingerprint,
                        struct error *error)
{
    *fingerprint = (struct fingerprint){HASH_SEED, HASH_SEED};
    EACH_ITEM (source, config->sources) {
        file_list headers = {0};
        bool read = path_has_suffix(source->path, ".cubin")
                        ? mix_binary(&fingerprint->kernels, source->path, error)
                        : mix_source(&fingerprint->kernels, source->path, &headers, error);
        free(headers.items);
        if (!read)
            return false;
        for (char **flag = source->nvcc_flags.items; flag && *flag; flag++)
            mix_text(&fingerprint->kernels, *flag);
    }
    EACH_ITEM (buffer, config->buffers) {
        mix_text(&fingerprint->inputs, type_table[buffer->type].name);
        mix(&fingerprint->inputs, buffer->tolerance.unordered); /* the record is of sorted values */
        mix(&fingerprint->inputs, contents_hash(&buffer->initial, buffer->type, buffer->count));
    }
    EACH_ITEM (step, config->steps)
        mix_step(&fingerprint->inputs, config, step);
    return true;
}

bool fingerprint_program(const char *path, char *const *arguments, struct fingerprint *fingerprint,
                         struct error *error)
{
    *fingerprint = (struct fingerprint){HASH_SEED, HASH_SEED};
    for (; *arguments; arguments++)
        mix_text(&fingerprint->inputs, *arguments);
    return mix_binary(&fingerprint->kernels, path, error);
}
