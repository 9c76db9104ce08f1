/* The file in which the preloaded tracer notes what a CUDA program does. */
#pragma once

#include <stdint.h>

#define TRACE_LOG_VARIABLE "WARPSIM_TRACE"
#define TRACE_LAUNCHES_VARIABLE "WARPSIM_TRACE_LAUNCHES" /* without it, only copies are noted */

/* `size` bytes follow: what a copy brought to the host, a kernel's name, or CUDA's word for a
 * fault. */
struct trace_entry {
    enum { TRACE_COPY, TRACE_LAUNCH, TRACE_FAULT } kind;
    int thread; /* of the host */
    uint32_t threads, registers, blocks_per_sm;
    uint64_t size, static_shared_bytes, dynamic_shared_bytes, elapsed_ns;
};
