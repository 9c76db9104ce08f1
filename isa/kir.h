/* The .kir language as its author wrote it. For a module that runs, see kir_read. */
#pragma once

#include "isa/module.h"

/* Every entry has its kernel, verified, with its names and with no pass applied. */
struct module *kir_parse(const char *name, const char *text, struct error *error);

/* That of an array or parameter: the largest power of two, up to 16, that divides its size. */
static inline uint64_t kir_alignment(uint64_t size)
{
    return (size | 16) & -(size | 16);
}
