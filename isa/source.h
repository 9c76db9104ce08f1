/* Kernel files of every kind, compiled with the Toolkit where that is needed. */
#pragma once

#include "isa/module.h"

enum isa_choice { CHOOSE_DEFAULT, CHOOSE_PTX, CHOOSE_SASS };

struct source_options {
    enum isa_choice isa;
    const char *const *nvcc_flags; /* NULL-terminated, or NULL */
};

/* Opens a .kir, .ptx, .cu or .cubin file. By default .kir and .ptx run as they are, and .cu runs
 * from machine code; if it has to run from PTX, `note` gets a new string that says why. */
struct module *source_open(const char *path, struct source_options options, char **note,
                           struct error *error);

/* The PTX of a .kir, .ptx or .cu file, in a new string. */
char *source_ptx(const char *path, struct source_options options, struct error *error);

/* The PTX that computes the same as a .kir file, in a new string. */
char *kir_to_ptx(const char *name, const char *text, struct error *error);

/* A new string: the name as its author wrote it, with template arguments and no parameter list. */
char *demangle(const char *name);

/* Finds an entry by its mangled or demangled name; NULL means the only one. */
bool module_find_entry(const struct module *module, const char *name, size_t *entry,
                       struct error *error);
