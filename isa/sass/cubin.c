/* Reads a cubin. */
#include "isa/module.h"

struct module *cubin_read(const char *name, const void *bytes, size_t size, struct error *error)
{
    (void)bytes, (void)size;
    error_set(error, ERROR_UNSUPPORTED, "%s: machine code cannot be read yet", name);
    return NULL;
}
