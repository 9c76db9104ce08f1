#include "driver/launch.h"

#include <string.h>

#include "driver/clusters.h"
#include "driver/device.h"
#include "driver/events.h"
#include "driver/modules.h"
#include "sim/launch/arguments.h"
#include "sim/launch/selection.h"

bool launch_is_timed(const struct kernel_call *call, uint64_t number)
{
    const struct job *job = &session.job;
    struct selection timed = {*job->launches ? job->launches : NULL,
                              *job->kernel ? job->kernel : NULL};
    return (session.is_profiling || !job->waits_for_profiler) &&
           selection_has(timed, number, call->kernel->name);
}

static cuda_status refuse_launch(const struct kernel_call *call, const struct error *error,
                                 cuda_status status)
{
    char *name = demangle(call->kernel->name);
    refuse(status, "%s: %s", name, error->message);
    free(name);
    return status;
}

/* The limits that CUDA holds a launch to before it looks at the kernel's registers. */
static cuda_status check_shape(struct kernel_call *call, const struct function *function)
{
    struct launch *launch = &call->launch;
    struct error error;
    struct block_needs least = {block_threads(launch->block), .registers = 1};
    if (!launch_fits(&session.job.settings, launch->grid, launch->block, least, &error))
        return refuse_launch(call, &error,
                             session.call.api == API_RUNTIME_12 ? cudaErrorInvalidConfiguration
                                                                : cudaErrorInvalidValue);
    if (launch->dynamic_shared_bytes <= (uint64_t)function->dynamic_shared_limit)
        return cluster_settle(function, launch);
    error_set(&error, ERROR_LAUNCH_SIZE,
              "%zu bytes of dynamic shared memory are more than its limit of %d, which "
              "cudaFuncAttributeMaxDynamicSharedMemorySize sets",
              (size_t)launch->dynamic_shared_bytes, function->dynamic_shared_limit);
    return refuse_launch(call, &error, cudaErrorInvalidValue);
}

static cuda_status check_with_gpu(const struct kernel_call *call)
{
    struct error error;
    if (gpu_accepts(session.gpu, &call->launch, &error))
        return cudaSuccess;
    if (status_of_error(&error) == cudaErrorUnknown)
        session_stop(&error);
    return refuse_launch(call, &error, status_of_error(&error));
}

cuda_status launch_check(const struct kernel_call *call)
{
    struct function *function;
    if (function_find(call->function, &function) != cudaSuccess || function->kernel != call->kernel)
        return refuse(cudaErrorInvalidResourceHandle, "a kernel's module has been unloaded");
    return check_with_gpu(call);
}

static enum eviction eviction_for(int property)
{
    return property == ACCESS_PERSISTING  ? EVICT_LAST
           : property == ACCESS_STREAMING ? EVICT_FIRST
                                          : EVICT_NORMAL;
}

static struct access_window window_of(struct cuda_window given)
{
    return (struct access_window){(uintptr_t)given.base_ptr, given.num_bytes, given.hitRatio,
                                  eviction_for(given.hitProp), eviction_for(given.missProp)};
}

/* The attributes that are not named here or in enqueue are hints. */
void launch_set_attribute(struct kernel_call *call, struct cuda_launch_attribute attribute)
{
    const union cuda_attribute_value *value = &attribute.val;
    if (attribute.id == ATTRIBUTE_WINDOW)
        call->launch.window = window_of(value->accessPolicyWindow);
    if (attribute.id == ATTRIBUTE_COOPERATIVE)
        call->launch.cooperative = value->cooperative;
    if (attribute.id == ATTRIBUTE_CARVEOUT && value->sharedMemCarveout <= 100)
        call->launch.carveout = 1 + value->sharedMemCarveout;
    if (attribute.id == ATTRIBUTE_CLUSTER)
        memcpy(call->launch.cluster, &value->clusterDim, sizeof call->launch.cluster);
    if (attribute.id == ATTRIBUTE_PRIORITY)
        attribute.val.priority = priority_in_range(value->priority);
    EACH_ITEM (known, call->attributes) {
        if (known->id == attribute.id) {
            *known = attribute;
            return;
        }
    }
    *LIST_ADD(call->attributes) = attribute;
}

static const union cuda_attribute_value *find_attribute(const struct kernel_call *call, int id)
{
    EACH_ITEM (attribute, call->attributes)
        if (attribute->id == id)
            return &attribute->val;
    return NULL;
}

union cuda_attribute_value launch_attribute(const struct kernel_call *call, int id)
{
    const union cuda_attribute_value *value = find_attribute(call, id);
    return value ? *value : (union cuda_attribute_value){0};
}

static cuda_status take_arguments(struct kernel_call *call, void *const *values, void *const *extra)
{
    const struct kernel *kernel = call->kernel;
    char *buffer = NULL;
    for (void *const *entry = extra; entry && *entry; entry += 2)
        if ((uintptr_t)entry[0] == EXTRA_BUFFER)
            buffer = entry[1];
    if ((values && extra) || (kernel->params.count && !values && !buffer))
        return cudaErrorInvalidValue;
    void *pointers[kernel->params.count + 1];
    for (size_t i = 0; buffer && i < kernel->params.count; i++)
        pointers[i] = buffer + kernel->params.items[i].offset;
    call->launch.arguments = arguments_pack(kernel, buffer ? pointers : values);
    call->argument_bytes = kernel->param_bytes;
    return cudaSuccess;
}

cuda_status launch_describe(struct command *command, const void *handle,
                            const struct cuda_launch_config *config, void *const *values,
                            void *const *extra)
{
    struct function *function;
    cuda_status status = function_find(handle, &function);
    if (status != cudaSuccess)
        return status;
    function_read_code(function);
    device_fix_limits(function->prints, function->allocates);
    struct launch launch = {
        .module = function->loaded,
        .entry = function->entry,
        .grid = {config->gridDim.x, config->gridDim.y, config->gridDim.z},
        .block = {config->blockDim.x, config->blockDim.y, config->blockDim.z},
        .dynamic_shared_bytes = config->dynamicSmemBytes,
        .registers = function->registers,
        .stack_bytes = device_limit(DEVICE_LIMIT_STACK),
        .heap_bytes = device_limit(DEVICE_LIMIT_HEAP),
        .carveout = function_carveout(function),
    };
    *command = (struct command){
        NODE_KERNEL, .kernel = {handle, function->kernel, launch, .prints = function->prints}};
    struct kernel_call *call = &command->kernel;
    for (unsigned i = 0; i < config->numAttrs; i++)
        launch_set_attribute(call, config->attrs[i]);
    return take_arguments(call, values, extra) ?: check_shape(call, function) ?: check_with_gpu(call);
}

/* Programmatic dependent launch: it may start once the kernel before it in the stream allows. */
static void allow_early_start(struct stream *stream)
{
    struct edges *last = &stream->captured.last;
    for (size_t i = 0; i < last->nodes.count; i++)
        if (last->nodes.items[i]->command.type == NODE_KERNEL)
            last->data.items[i] = edge_data_of(MILESTONE_TRIGGER);
    EACH_ITEM (predecessor, stream->frontier)
        if (!stream->captured.capture && predecessor->is_kernel &&
            predecessor->stream == stream->number)
            predecessor->milestone = MILESTONE_TRIGGER;
}

static const void *event_of(const struct kernel_call *call, int id)
{
    return launch_attribute(call, id).programmaticEvent.event;
}

static cuda_status check_event(const void *event)
{
    return event ? event_check_untimed(event) : cudaSuccess;
}

static void enqueue(struct stream *stream, struct command *command)
{
    struct kernel_call *call = &command->kernel;
    if (!find_attribute(call, ATTRIBUTE_PRIORITY))
        launch_set_attribute(call, (struct cuda_launch_attribute){ATTRIBUTE_PRIORITY,
                                                                  {.priority = stream->priority}});
    if (stream->attributes && !find_attribute(call, ATTRIBUTE_WINDOW))
        launch_set_attribute(call, (struct cuda_launch_attribute){
                                       ATTRIBUTE_WINDOW, stream->attributes[ATTRIBUTE_WINDOW]});
    if (launch_attribute(call, ATTRIBUTE_DEPENDENT).programmaticStreamSerializationAllowed)
        allow_early_start(stream);
    if (stream->captured.capture) {
        capture_command(stream, command);
    } else {
        session_print_output();
        clock_spend(session.job.settings.host_launch_ns);
        struct submitter submitter = stream_begin_work(stream);
        submitter.priority = launch_attribute(call, ATTRIBUTE_PRIORITY).priority;
        command_submit(command, submitter, &stream->frontier);
    }
    if (event_of(call, ATTRIBUTE_TRIGGER_EVENT))
        event_record_milestone(event_of(call, ATTRIBUTE_TRIGGER_EVENT), stream, MILESTONE_TRIGGER);
    if (event_of(call, ATTRIBUTE_START_EVENT))
        event_record_milestone(event_of(call, ATTRIBUTE_START_EVENT), stream, MILESTONE_PLACED);
    if (!stream->captured.capture)
        stream_end_work(stream, 1);
}

cuda_status launch_kernel(const void *function, const struct cuda_launch_config *config,
                          void *const *values, void *const *extra)
{
    struct stream *stream;
    cuda_status status = require(config && (config->attrs || !config->numAttrs))
                             ?: stream_open(config->stream, &stream);
    if (status != cudaSuccess)
        return status;
    struct command command = {NODE_EMPTY};
    status = launch_describe(&command, function, config, values, extra)
                 ?: check_event(event_of(&command.kernel, ATTRIBUTE_TRIGGER_EVENT))
                 ?: check_event(event_of(&command.kernel, ATTRIBUTE_START_EVENT));
    if (status == cudaSuccess)
        enqueue(stream, &command);
    else
        capture_invalidate(stream->captured.capture, status);
    command_clear(&command);
    return status ?: stream_block_launch(config->stream);
}

API cuda_status cuLaunchKernelEx(const struct cuda_launch_config *config, const void *function,
                                 void *const *values, void *const *extra)
{
    struct cuda_launch_config own = config ? *config : (struct cuda_launch_config){0};
    own.dynamicSmemBytes &= UINT32_MAX; /* CUlaunchConfig has 32 bits there, and then padding */
    return CALL(launch_kernel(function, config ? &own : NULL, values, extra));
}
PER_THREAD_STREAM(cuLaunchKernelEx);

API cuda_status cuLaunchKernel(const void *function, unsigned grid_x, unsigned grid_y,
                               unsigned grid_z, unsigned block_x, unsigned block_y,
                               unsigned block_z, unsigned dynamic_bytes, void *stream,
                               void *const *values, void *const *extra)
{
    struct cuda_launch_config config = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_bytes, stream};
    return CALL(launch_kernel(function, &config, values, extra));
}
PER_THREAD_STREAM(cuLaunchKernel);

API cuda_status cuLaunchCooperativeKernel(const void *function, unsigned grid_x, unsigned grid_y,
                                          unsigned grid_z, unsigned block_x, unsigned block_y,
                                          unsigned block_z, unsigned dynamic_bytes, void *stream,
                                          void *const *values)
{
    struct cuda_launch_config config = {{grid_x, grid_y, grid_z},
                                        {block_x, block_y, block_z},
                                        dynamic_bytes,
                                        stream,
                                        &COOPERATIVE_ATTRIBUTE,
                                        1};
    return CALL(launch_kernel(function, &config, values, NULL));
}
PER_THREAD_STREAM(cuLaunchCooperativeKernel);
