/* The container in which nvcc embeds a program's PTX and machine code. */
#pragma once

#include "isa/module.h"

/* The size that the header at `bytes` states for the whole container, or 0 if it is no fatbin. */
size_t fatbin_size(const void *bytes);

/* Reads the best image of one form: ISA_SASS is a cubin that warpsim can lift, and ISA_PTX the
 * newest PTX that it can. Without one, or without a disassembler, the error says why. */
struct module *fatbin_read(const char *name, const void *bytes, size_t size, enum isa isa,
                           struct error *error);

/* cubin_registers, for the machine code that fatbin_read would choose. */
uint32_t fatbin_registers(const void *bytes, size_t size, const char *name);
