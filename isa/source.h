/* Kernel files of every kind, compiled with the Toolkit where that is needed. */
#pragma once

#include "isa/module.h"

enum { SIMULATED_CAPABILITY = 90 }; /* kernels are compiled for sm_90, whatever GPU is described */

enum source_kind { SOURCE_UNKNOWN, SOURCE_KIR, SOURCE_PTX, SOURCE_CUDA, SOURCE_CUBIN };

/* By the file's name. SOURCE_UNKNOWN comes with an error. */
enum source_kind source_kind(const char *path, struct error *error);

/* The file's own text, in a new string. */
char *source_text(const char *path, struct error *error);

enum isa_choice { CHOOSE_DEFAULT, CHOOSE_PTX, CHOOSE_SASS };

struct source_options {
    enum isa_choice isa;
    const char *const *nvcc_flags; /* NULL-terminated, or NULL */
};

/* Opens a .kir, .ptx, .cu or .cubin file. By default .kir and .ptx run as they are, and .cu runs
 * from machine code; if it has to run from PTX, `note` gets a new string that says why. */
struct module *source_open(const char *path, struct source_options options, char **note,
                           struct error *error);

/* The same, for printing: a .kir file keeps its names, and is not ready to run. */
struct module *source_open_as_written(const char *path, struct source_options options, char **note,
                                      struct error *error);

/* The machine code of any kernel file, for a card with this compute capability (90 for 9.0). */
void *source_cubin(const char *path, struct source_options options, unsigned compute_capability,
                   size_t *size, struct error *error);

/* The PTX of a .kir, .ptx or .cu file, in a new string. */
char *source_ptx(const char *path, struct source_options options, struct error *error);

/* The PTX that computes the same as a .kir file, in a new string. */
char *kir_to_ptx(const char *name, const char *source, unsigned compute_capability,
                 struct error *error);

/* A new string: the name as its author wrote it, with template arguments and no parameter list. */
char *demangle(const char *name);
char *demangle_fully(const char *name); /* with the result's type and the parameter list */

/* Finds an entry by its mangled or demangled name; NULL means the only one. */
bool module_find_entry(const struct module *module, const char *name, size_t *entry,
                       struct error *error);
