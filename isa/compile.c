/* Turns a kernel file into PTX or a cubin, with the Toolkit's compilers where they are needed. */
#include <stdio.h>
#include <string.h>

#include "isa/source.h"
#include "util/file.h"
#include "util/process.h"

enum { LARGEST_KERNEL_FILE = 1 << 28, LARGEST_KIR_FILE = 1 << 24 };

static const char *const suffixes[] = {
    [SOURCE_KIR] = ".kir", [SOURCE_PTX] = ".ptx", [SOURCE_CUDA] = ".cu", [SOURCE_CUBIN] = ".cubin"};

enum source_kind source_kind(const char *path, struct error *error)
{
    for (enum source_kind kind = SOURCE_KIR; kind < COUNT_OF(suffixes); kind++)
        if (path_has_suffix(path, suffixes[kind]))
            return kind;
    error_set(error, ERROR_INPUT, "%s: a kernel file's name ends in .kir, .ptx, .cu or .cubin",
              path);
    return SOURCE_UNKNOWN;
}

char *source_text(const char *path, struct error *error)
{
    return file_read_text(
        path, path_has_suffix(path, ".kir") ? LARGEST_KIR_FILE : LARGEST_KERNEL_FILE, error);
}

typedef LIST(const char *) command_line;

/* Adds the architecture, the output and the input, and returns what the compiler wrote. */
static char *compile(command_line *command, unsigned capability, const char *input,
                     const char *folder, size_t *size, struct error *error)
{
    char *architecture = text_format("-arch=sm_%u", capability);
    char *output = text_format("%s/kernel.out", folder);
    char *path = text_format("%s%s", *input == '-' ? "./" : "", input);
    const char *rest[] = {architecture, "-lineinfo", "-o", output, path, NULL};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        *LIST_ADD(*command) = rest[i];
    char *printed = process_output(command->items, NULL, error);
    char *result = printed ? file_read(output, LARGEST_KERNEL_FILE, size, error) : NULL;
    if (!printed && error->kind == ERROR_SYSTEM)
        error_append(error, "; it comes with the CUDA Toolkit");
    free(printed);
    free(path);
    free(output);
    free(architecture);
    free(command->items);
    return result;
}

/* nvcc hands its paths and flags to a shell, in double quotes, and escapes only a flag's quotes. */
static bool safe_for_nvcc(const char *path, const char *const *flags, struct error *error)
{
    if (strpbrk(path, "\"$`\\\n"))
        return error_set(error, ERROR_INPUT,
                         "%s: nvcc cannot take a path with \", $, `, \\ or a line break in it",
                         path);
    for (; flags && *flags; flags++)
        if (strpbrk(*flags, "$`"))
            return error_set(error, ERROR_INPUT, "%s: nvcc cannot take a flag with $ or ` in it",
                             *flags);
    return true;
}

static char *run_nvcc(const char *path, struct source_options options, const char *phase,
                      unsigned capability, size_t *size, struct error *error)
{
    if (!safe_for_nvcc(path, options.nvcc_flags, error))
        return NULL;
    char *text = source_text(path, error), *folder = text ? folder_temporary(error) : NULL;
    free(text);
    if (!folder)
        return NULL;
    command_line command = {0};
    const char *first[] = {"nvcc", phase, "-O3", "-x", "cu"};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        *LIST_ADD(command) = first[i];
    for (const char *const *flag = options.nvcc_flags; flag && *flag; flag++)
        *LIST_ADD(command) = *flag;
    char *result = compile(&command, capability, path, folder, size, error);
    folder_remove(folder);
    free(folder);
    return result;
}

/* It reads a clean copy, so that a byte-order mark does no harm. */
static char *run_ptxas(const char *path, const char *ptx, unsigned capability, size_t *size,
                       struct error *error)
{
    char *folder = folder_temporary(error), *cubin = NULL;
    if (!folder)
        return NULL;
    char *input = text_format("%s/kernel.ptx", folder);
    if (file_write(input, ptx, strlen(ptx), error)) {
        command_line command = {0};
        *LIST_ADD(command) = "ptxas";
        cubin = compile(&command, capability, input, folder, size, error);
    }
    if (!cubin)
        error_prefix(error, "%s: ", path);
    folder_remove(folder);
    free(input);
    free(folder);
    return cubin;
}

static char *ptx_for(const char *path, struct source_options options, unsigned capability,
                     struct error *error)
{
    enum source_kind kind = source_kind(path, error);
    if (kind == SOURCE_CUDA)
        return run_nvcc(path, options, "-ptx", capability, NULL, error);
    if (kind == SOURCE_CUBIN)
        error_set(error, ERROR_INPUT, "%s: a cubin holds machine code and no PTX", path);
    char *text = kind == SOURCE_KIR || kind == SOURCE_PTX ? source_text(path, error) : NULL;
    if (!text || kind == SOURCE_PTX)
        return text;
    char *ptx = kir_to_ptx(path, text, capability, error);
    free(text);
    return ptx;
}

char *source_ptx(const char *path, struct source_options options, struct error *error)
{
    return ptx_for(path, options, SIMULATED_CAPABILITY, error);
}

void *source_cubin(const char *path, struct source_options options, unsigned compute_capability,
                   size_t *size, struct error *error)
{
    enum source_kind kind = source_kind(path, error);
    if (kind == SOURCE_CUBIN)
        return file_read(path, LARGEST_KERNEL_FILE, size, error);
    if (kind == SOURCE_CUDA)
        return run_nvcc(path, options, "-cubin", compute_capability, size, error);
    char *ptx = ptx_for(path, options, compute_capability, error);
    char *cubin = ptx ? run_ptxas(path, ptx, compute_capability, size, error) : NULL;
    free(ptx);
    return cubin;
}
