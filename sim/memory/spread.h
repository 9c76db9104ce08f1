/* Choosing a cache's set or a table's place for a key. */
#pragma once

#include <stdint.h>

#define GOLDEN_FRACTION UINT32_C(0x9e3779b1) /* of 2^32 */

/* Multiplying by the golden ratio spreads both runs and strides evenly. */
static inline uint32_t spread(uint32_t key, uint32_t places)
{
    return (uint64_t)(key * GOLDEN_FRACTION) * places >> 32;
}
