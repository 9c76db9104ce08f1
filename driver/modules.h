/* The kernels and variables that a program registers or loads. Registered code is read when it is
 * first needed. */
#pragma once

#include <uthash.h>

#include "driver/contexts.h"
#include "isa/image.h"

struct binary;

/* A kernel, named by the address of its host stub or, in loaded code, of its name. That is
 * its CUfunction, CUkernel and cudaKernel_t too. */
struct function {
    const void *stub;
    const char *name;
    struct binary *binary;

    /* Set by function_find. */
    const struct kernel *kernel; /* its outline */
    struct module *module;
    struct loaded_module *loaded;
    size_t entry;
    uint32_t registers; /* the machine code's, if there is any, even when the PTX runs */
    int dynamic_shared_limit, carveout;
    unsigned cache_preference;
    int allows_large_clusters, cluster_policy;
    uint32_t cluster[3]; /* set as attributes; 0 for none */

    bool has_code, prints, allocates; /* set by function_read_code */

    UT_hash_handle hh;
};

/* These stop the run if the code cannot be read. */
cuda_status function_find(const void *stub, struct function **function) EXPORTED(function_find);
cuda_status variable_find(const void *symbol, struct gpu_buffer *buffer) EXPORTED(variable_find);

/* With its instructions, which are disassembled only now. */
void function_read_code(struct function *function); /* which takes the outline's place */

/* Its wish for shared memory, as struct block_needs takes it. */
unsigned function_carveout(const struct function *function);
unsigned function_resident_blocks(const struct function *function, uint64_t threads,
                                  uint64_t dynamic_bytes);

bool variable_is_managed(const void *memory);

/* After a new GPU has replaced the one that held the modules. */
void modules_reset(void);

struct image wrapped_image(const struct cuda_fatbin_wrapper *wrapper);

/* Reads the code at once. It goes with its context, unless that is NULL. */
struct binary *binary_load(const char *name, struct image image, struct image_options options,
                           struct context *context, struct error *error);
cuda_status binary_check(const struct binary *binary);
cuda_status binary_unload(struct binary *binary);
void binaries_unload_context(const struct context *context);

const char *binary_kernel_name(struct binary *binary, size_t index); /* NULL past the last */
const void *binary_function(struct binary *binary, size_t index);
struct gpu_buffer binary_variable(struct binary *binary, const char *name);

struct binary *binary_register(const struct cuda_fatbin_wrapper *wrapper) EXPORTED(binary_register);
void binary_unregister(struct binary *binary) EXPORTED(binary_unregister);
void function_register(struct binary *binary, const void *stub, const char *name)
    EXPORTED(function_register);
void variable_register(struct binary *binary, const void *symbol, const char *name, void **managed)
    EXPORTED(variable_register);
cuda_status place_managed_variables(void) EXPORTED(place_managed_variables);

struct cuda_function_attributes function_attributes(const struct function *function)
    EXPORTED(function_attributes);
