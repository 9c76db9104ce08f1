/* Choosing the device, its flags and limits, and resetting it. */
#include "runtime/device.h"

#include <stdio.h>
#include <string.h>

#include "runtime/memory.h"
#include "runtime/modules.h"
#include "runtime/streams.h"
#include "util/bits.h"

enum { STACK_UNIT = 16 };

/* What a program can set. Of the limits, only the stack and the heap change what a kernel does. */
static struct choices {
    size_t limits[DEVICE_LIMIT_L2_PERSIST + 1];
    unsigned limits_set; /* a bit for each */
    unsigned flags, cache_preference;
} choices;

size_t device_limit(unsigned limit)
{
    const struct settings *gpu = &session.job.settings;
    const size_t defaults[COUNT_OF(choices.limits)] = {
        [DEVICE_LIMIT_STACK] = 1024,
        [DEVICE_LIMIT_PRINTF] = gpu->sm_count * gpu->sm_warps * 1024,
        [DEVICE_LIMIT_HEAP] = 8 << 20,
        [DEVICE_LIMIT_PENDING] = 2048,
        [DEVICE_LIMIT_L2_FETCH] = gpu->dram_access_bytes,
        [DEVICE_LIMIT_L2_PERSIST] = gpu->l2_bytes * 3 / 16,
    };
    return choices.limits_set >> limit & 1 ? choices.limits[limit] : defaults[limit];
}

unsigned device_cache_preference(void)
{
    return choices.cache_preference;
}

API cuda_status cudaRuntimeGetVersion(int *version)
{
    return QUERY(STORE(version, cuda_version));
}
API_ALIAS(cudaRuntimeGetVersion, cudaDriverGetVersion);

API cuda_status cudaGetDeviceCount(int *count)
{
    return QUERY(STORE(count, 1));
}

API cuda_status cudaGetDevice(int *device)
{
    return QUERY(STORE(device, 0));
}
API_ALIAS(cudaGetDevice, cudaChooseDevice);

API cuda_status cudaSetDevice(int device)
{
    return QUERY(check_device(device));
}

API cuda_status cudaSetValidDevices(const int *devices, int count)
{
    return QUERY(require(count == 0 || (count == 1 && devices))
                     ?: check_device(count ? *devices : 0));
}

static cuda_status set_flags(unsigned flags)
{
    return require(flags <= DEVICE_FLAGS) ?: ASSIGN(choices.flags, flags);
}

API cuda_status cudaSetDeviceFlags(unsigned flags)
{
    return QUERY(set_flags(flags));
}

API cuda_status cudaInitDevice(int device, unsigned flags, unsigned flags_are_valid)
{
    return QUERY(check_device(device) ?: set_flags(flags_are_valid ? flags : choices.flags));
}

API cuda_status cudaGetDeviceFlags(unsigned *flags)
{
    return QUERY(STORE(flags, choices.flags | DEVICE_MAP_HOST));
}

API cuda_status cudaDeviceSynchronize(void)
{
    return SYNCHRONOUS_CALL(cudaSuccess);
}
API_ALIAS(cudaDeviceSynchronize, cudaThreadSynchronize);

static cuda_status reset(void)
{
    choices = (struct choices){0};
    memory_reset();
    streams_reset();
    session_restart();
    modules_reset();
    return cudaSuccess;
}

API cuda_status cudaDeviceReset(void)
{
    return QUERY(check_process() ?: reset());
}
API_ALIAS(cudaDeviceReset, cudaThreadExit);

static cuda_status check_limit(unsigned limit)
{
    if (limit >= COUNT_OF(choices.limits))
        return cudaErrorInvalidValue;
    return limit == DEVICE_LIMIT_SYNC_DEPTH ? cudaErrorUnsupportedLimit : cudaSuccess;
}

API cuda_status cudaDeviceGetLimit(size_t *value, unsigned limit)
{
    return CALL(check_limit(limit) ?: STORE(value, device_limit(limit)));
}
API_ALIAS(cudaDeviceGetLimit, cudaThreadGetLimit);

static cuda_status set_limit(unsigned limit, size_t value)
{
    if (limit == DEVICE_LIMIT_STACK && value > MAX_LOCAL_BYTES)
        return cudaErrorInvalidValue;
    choices.limits[limit] = limit == DEVICE_LIMIT_STACK ? round_up(value, STACK_UNIT) : value;
    choices.limits_set |= 1u << limit;
    return cudaSuccess;
}

API cuda_status cudaDeviceSetLimit(unsigned limit, size_t value)
{
    return SYNCHRONOUS_CALL(check_limit(limit) ?: set_limit(limit, value));
}
API_ALIAS(cudaDeviceSetLimit, cudaThreadSetLimit);

API cuda_status cudaDeviceGetCacheConfig(unsigned *preference)
{
    return CALL(STORE(preference, choices.cache_preference));
}
API_ALIAS(cudaDeviceGetCacheConfig, cudaThreadGetCacheConfig);

API cuda_status cudaDeviceSetCacheConfig(unsigned preference)
{
    return CALL(require(preference <= CACHE_PREFER_EQUAL)
                    ?: ASSIGN(choices.cache_preference, preference));
}
API_ALIAS(cudaDeviceSetCacheConfig, cudaThreadSetCacheConfig);

API cuda_status cudaDeviceGetSharedMemConfig(int *banks)
{
    return CALL(STORE(banks, BANKS_OF_FOUR_BYTES));
}

/* The profiler sees every launch, banks have one size, and no line of L2 persists. */
API cuda_status cudaProfilerStart(void)
{
    return CALL(cudaSuccess);
}
API_ALIAS(cudaProfilerStart, cudaProfilerStop);
API_ALIAS(cudaProfilerStart, cudaDeviceSetSharedMemConfig);
API_ALIAS(cudaProfilerStart, cudaCtxResetPersistingL2Cache);

API cuda_status cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    return QUERY(check_device(device) ?: check_device(peer) ?: STORE(can, 0));
}

/* No device is its own peer, and there is no other. */
API cuda_status cudaDeviceEnablePeerAccess(int peer)
{
    return CALL(check_device(peer) ?: cudaErrorPeerAccessUnsupported);
}

API cuda_status cudaDeviceDisablePeerAccess(int peer)
{
    return CALL(check_device(peer) ?: cudaErrorPeerAccessNotEnabled);
}

API cuda_status cudaDeviceGetP2PAttribute(void)
{
    return QUERY(cudaErrorInvalidDevice);
}

API cuda_status cudaDeviceGetPCIBusId(char *text, int size, int device)
{
    return QUERY(check_device(device)
                     ?: require(text && size > 0 &&
                                snprintf(text, size, "%04x:%02x:%02x.0", 0, 0, device) < size));
}

API cuda_status cudaDeviceGetByPCIBusId(int *device, const char *text)
{
    return QUERY(require(text) ?: check_device(text[strspn(text, "0:.")]) ?: STORE(device, 0));
}

/* Pure arithmetic, which headers call ahead of the texture calls that then stop the run. */
API struct cuda_channel_format cudaCreateChannelDesc(int x, int y, int z, int w, int kind)
{
    return (struct cuda_channel_format){x, y, z, w, kind};
}
