/* The one device that a program sees, and the limits that its context sets. */
#pragma once

#include "driver/contexts.h"

enum { UUID_BYTES = 16, UUID_TEXT_SIZE = 41, PCI_BUS = 1, MOST_PERSISTING_UNITS = 10 };

/* Whether CUDA_VISIBLE_DEVICES shows it. The variable is read once. */
cuda_status device_visibility(void) EXPORTED(device_visibility);

/* The runtime does what cuInit does for itself. */
cuda_status device_check_started(enum api api);

void device_uuid(unsigned char uuid[UUID_BYTES]) EXPORTED(device_uuid);
void device_uuid_text(char text[UUID_TEXT_SIZE]) EXPORTED(device_uuid_text);
cuda_status device_by_bus_id(const char *text) EXPORTED(device_by_bus_id);
int device_attribute(int attribute) EXPORTED(device_attribute);

/* `limit` is one of the DEVICE_LIMIT_ constants. */
size_t device_limit(unsigned limit);

/* The sizes of the heap and of printf's buffer are fixed once a kernel that uses them starts. */
void device_fix_limits(bool prints, bool allocates);

/* The share of L2 that a program may set aside is a multiple of this. */
static inline uint64_t persisting_unit(const struct settings *gpu)
{
    return gpu->l2_bytes / 16;
}
