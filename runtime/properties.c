/* Device properties and attributes, from the GPU's settings. */
#include "runtime/properties.h"

#include <stdio.h>
#include <string.h>

#include "runtime/session.h"

/* Programs work out the peak bandwidth from this and the memory clock. */
static uint64_t bus_bits(const struct settings *gpu)
{
    enum { BITS_PER_SLICE = 64 };
    return gpu->l2_slices * BITS_PER_SLICE;
}

static double double_precision_ratio(const struct settings *gpu)
{
    double single = gpu->timing[TIMING_FP32].interval;
    return single > 0 ? gpu->timing[TIMING_FP64].interval / single : 1;
}

static int attribute_value(int attribute)
{
    const struct settings *gpu = &session.job.settings;
#define AS_CASE(name, number, member, type, offset_12, offset_13, value) \
    case number: return (int64_t)(value);
    switch (attribute) {
        DEVICE_PROPERTIES(AS_CASE, AS_CASE)
    default: return 0;
    }
}

API cuda_status cudaDeviceGetAttribute(int *value, int attribute, int device)
{
    return QUERY(check_device(device)
                     ?: require(attribute > 0 && attribute < DEVICE_ATTRIBUTE_END)
                     ?: STORE(value, attribute_value(attribute)));
}

static cuda_status fill_properties(char *properties)
{
    const struct settings *gpu = &session.job.settings;
    bool old = cuda_version < CUDA_13;
    memset(properties, 0, old ? PROPERTIES_SIZE_12 : PROPERTIES_SIZE_13);
    snprintf(properties, PROPERTY_NAME_SIZE, "%s", gpu->card);
    *(size_t *)(properties + PROPERTY_MEMORY_OFFSET) = gpu->gpu_memory_bytes;
#define AS_STORE(name, number, member, type, offset_12, offset_13, value) \
    *(type *)(properties + (old ? offset_12 : offset_13)) = attribute_value(number);
#define AS_NOTHING(...)
    DEVICE_PROPERTIES(AS_STORE, AS_NOTHING)
    if (old) {
        DEVICE_PROPERTIES(AS_NOTHING, AS_STORE)
    }
    return cudaSuccess;
}

API cuda_status cudaGetDeviceProperties(void *properties, int device)
{
    return QUERY(require(properties) ?: check_device(device) ?: fill_properties(properties));
}
API_ALIAS(cudaGetDeviceProperties, cudaGetDeviceProperties_v2);
