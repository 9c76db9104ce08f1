/* How values pass between a caller and a function. The addresses for large results come first in
 * the link registers, then the arguments; the other results come back from the first. */
#pragma once

#include "isa/ptx/body.h"

static inline bool passed_by_address(const struct declaration *param)
{
    return param->size > MAX_REGISTER_PARAM_BYTES;
}

/* To and from the link registers, starting at *link, which they advance. */
void ptx_send(struct body *body, const struct item *item, const struct declaration *formal,
              unsigned *link);
void ptx_receive(struct body *body, const struct item *item, const struct declaration *formal,
                 unsigned *link);
