/* The one device that a program sees. */
#pragma once

#include "runtime/session.h"

/* `limit` is one of the DEVICE_LIMIT_ constants. */
size_t device_limit(unsigned limit);

unsigned device_cache_preference(void);
