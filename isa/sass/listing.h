/* The lines of nvdisasm's text that belong to one kernel. */
#pragma once

#include "isa/sass/code.h"

struct listed_insn {
    char *text; /* with single spaces and no semicolon */
    uint64_t address;
    uint64_t words[2];
    struct source_place source;
};

struct listed_label {
    const char *name; /* in the listing, and not terminated */
    size_t length;
    uint64_t address;
};

struct listing {
    LIST(struct listed_insn) insns; /* section after section, without their padding */
    LIST(struct listed_label) labels;
};

/* Adds the source files that it names to the kernel's. The listing is always to be freed. */
bool listing_read(const struct sass_code *code, struct kernel *kernel, struct listing *listing,
                  struct error *error);
void listing_free(struct listing *listing);

const struct listed_label *listing_label(const struct listing *listing, const char *name,
                                         size_t length);
