/* A context's limits and preferences. Of the limits, only the stack and the heap change what a
 * kernel does. How each is rounded is from tests/programs/argument_checks.out. */
#include "driver/device.h"
#include "util/bits.h"

enum { LIMIT_KINDS = DEVICE_LIMIT_L2_PERSIST + 1 };

struct limit_rule {
    size_t usual, least, most, unit;
};

static struct limit_rule rule_of(unsigned limit)
{
    const struct settings *gpu = &session.job.settings;
    size_t unit = max_u64(persisting_unit(gpu), 1);
    const struct limit_rule rules[LIMIT_KINDS] = {
        [DEVICE_LIMIT_STACK] = {1024, 0, MAX_LOCAL_BYTES, 16},
        [DEVICE_LIMIT_PRINTF] = {gpu->sm_count * gpu->sm_warps * 1024, 512 << 10, INT64_MAX, 256},
        [DEVICE_LIMIT_HEAP] = {8 << 20, 4 << 20, INT64_MAX, 64 << 10},
        [DEVICE_LIMIT_PENDING] = {2048, 32, INT64_MAX, 1},
        [DEVICE_LIMIT_L2_FETCH] = {gpu->dram_access_bytes, 0, LINE_BYTES, 1},
        [DEVICE_LIMIT_L2_PERSIST] = {3 * persisting_unit(gpu), 0,
                                     MOST_PERSISTING_UNITS * persisting_unit(gpu), unit},
    };
    return rules[limit];
}

size_t device_limit(unsigned limit)
{
    const struct context *context = context_current();
    return context->limits_set >> limit & 1 ? context->limits[limit] : rule_of(limit).usual;
}

void device_fix_limits(bool prints, bool allocates)
{
    context_current()->limits_fixed |= prints << DEVICE_LIMIT_PRINTF | allocates
                                                                           << DEVICE_LIMIT_HEAP;
}

static cuda_status check_limit(unsigned limit)
{
    if (limit >= LIMIT_KINDS)
        return cudaErrorInvalidValue;
    return limit == DEVICE_LIMIT_SYNC_DEPTH ? cudaErrorUnsupportedLimit : cudaSuccess;
}

API cuda_status cuCtxGetLimit(size_t *value, unsigned limit)
{
    return CONTEXT_CALL(check_limit(limit) ?: STORE(value, device_limit(limit)));
}

static cuda_status set_limit(struct context *context, unsigned limit, size_t value)
{
    struct limit_rule rule = rule_of(limit);
    if (value > rule.most)
        return refuse(cudaErrorInvalidValue, "this limit can be at most %zu", rule.most);
    if (context->limits_fixed >> limit & 1)
        return refuse(cudaErrorInvalidValue, "a kernel that calls %s has already been launched",
                      limit == DEVICE_LIMIT_HEAP ? "malloc" : "printf");
    context->limits[limit] = round_up(max_u64(value, rule.least), rule.unit);
    context->limits_set |= 1u << limit;
    if (limit == DEVICE_LIMIT_L2_PERSIST)
        gpu_set_persisting_bytes(session.gpu, context->limits[limit]);
    return cudaSuccess;
}

API cuda_status cuCtxSetLimit(unsigned limit, size_t value)
{
    return SYNCHRONOUS_CALL(check_context() ?: check_limit(limit) ?: set_limit(context_current(), limit, value));
}

API cuda_status cuCtxGetCacheConfig(unsigned *preference)
{
    return CONTEXT_CALL(STORE(preference, context_current()->cache_preference));
}

API cuda_status cuCtxSetCacheConfig(unsigned preference)
{
    return CONTEXT_CALL(require(preference <= CACHE_PREFER_EQUAL)
                            ?: ASSIGN(context_current()->cache_preference, preference));
}

API cuda_status cuCtxGetSharedMemConfig(int *banks)
{
    return CONTEXT_CALL(STORE(banks, BANKS_OF_FOUR_BYTES));
}

/* Banks have one size. */
API cuda_status cuCtxSetSharedMemConfig(unsigned banks)
{
    return CONTEXT_CALL(require(banks <= BANKS_OF_EIGHT_BYTES));
}

static cuda_status end_persistence(void)
{
    gpu_end_persistence(session.gpu);
    return cudaSuccess;
}

API cuda_status cuCtxResetPersistingL2Cache(void)
{
    return SYNCHRONOUS_CALL(check_context() ?: end_persistence());
}

static cuda_status start_profiling(void)
{
    static bool has_started;
    if (!has_started && !session.job.waits_for_profiler)
        job_note("the program marks a region with %s; --profile-from-start off times only that",
                 session.call.name);
    return ASSIGN(session.is_profiling, has_started = true);
}

API cuda_status cuProfilerStart(void)
{
    return CONTEXT_CALL(start_profiling());
}

API cuda_status cuProfilerStop(void)
{
    return CONTEXT_CALL(ASSIGN(session.is_profiling, false));
}
