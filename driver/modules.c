/* Registration of a program's fatbins, and the choice between their machine code and PTX. */
#include "driver/modules.h"

#include <dlfcn.h>

struct part {
    struct module *module;
    struct loaded_module *loaded;
};

struct registered_variable {
    const void *symbol;
    const char *name;
    void **managed; /* where the host keeps a __managed__ variable's address */
    struct binary *binary;
};

struct binary {
    const struct cuda_fatbin_wrapper *wrapper; /* NULL if the program loaded it itself */
    char *file;
    struct context *context;
    LIST(struct part) parts; /* one, but for the PTX of separately compiled files */
};

static struct function *functions;
static LIST(struct registered_variable) variables;
static LIST(struct binary *) binaries, loaded_binaries; /* all, and those of binary_load */

struct image wrapped_image(const struct cuda_fatbin_wrapper *wrapper)
{
    return (struct image){wrapper->data, .parts = wrapper->version == WRAPPER_LINKED
                                                      ? wrapper->filename_or_fatbins
                                                      : NULL};
}

static void add_parts(struct binary *binary, struct module *module)
{
    if (module->note)
        job_note("%s", module->note);
    for (; module; module = module->next)
        *LIST_ADD(binary->parts) = (struct part){module};
}

static cuda_status read_binary(struct binary *binary)
{
    if (binary->parts.count > 0)
        return cudaSuccess;
    struct image_options options = {session.job.isa, session.job.settings.gpu_compute_capability,
                                    .optimises = session.job.settings.gpu_optimises};
    struct error error;
    struct module *module =
        image_read(binary->file, wrapped_image(binary->wrapper), options, &error);
    if (!module && error.kind == ERROR_NO_IMAGE)
        return refuse(cudaErrorNoKernelImageForDevice, "%s", error.message);
    if (!module)
        session_stop(&error);
    add_parts(binary, module);
    return cudaSuccess;
}

static cuda_status load(struct binary *binary)
{
    struct error error;
    cuda_status status = read_binary(binary);
    EACH_ITEM (part, binary->parts)
        if (!part->loaded && !(part->loaded = gpu_load(session.gpu, part->module, &error)))
            session_stop(&error);
    return status;
}

static void describe(struct function *function, const struct part *part, size_t entry)
{
    struct error error;
    if (!(function->kernel = module_outline(part->module, entry, &error)))
        session_stop(&error);
    function->module = part->module;
    function->loaded = part->loaded;
    function->entry = entry;
    function->registers = function->kernel->hardware_registers;
    int64_t room = session.job.settings.limit_block_shared_bytes - function->kernel->shared_bytes;
    function->dynamic_shared_limit = room > 0 ? room : 0;
    function->carveout = -1;
    function->has_code = false;
    function->cache_preference = function->allows_large_clusters = function->cluster_policy = 0;
    memset(function->cluster, 0, sizeof function->cluster);
}

void function_read_code(struct function *function)
{
    if (function->has_code)
        return;
    struct error error;
    if (!(function->kernel = module_kernel(function->module, function->entry, &error)))
        session_stop(&error);
    function->has_code = true;
    EACH_ITEM (insn, function->kernel->insns) {
        enum op op = insn->operation.op;
        function->prints |= op == OP_PRINTF || op == OP_VPRINTF;
        function->allocates |= op == OP_MALLOC;
    }
}

static _Noreturn void stop_for_missing(const struct binary *binary, const char *name)
{
    struct error error;
    error_set(&error, ERROR_UNSUPPORTED, "%s: its %s has no %s", binary->file,
              binary->parts.items->module->isa == ISA_SASS ? "machine code" : "PTX", name);
    session_stop(&error);
}

cuda_status function_find(const void *stub, struct function **function)
{
    HASH_FIND_PTR(functions, &stub, *function);
    struct function *found = *function;
    if (!found)
        return stub || session.call.api == API_DRIVER ? cudaErrorInvalidResourceHandle
                                                      : cudaErrorInvalidDeviceFunction;
    if (found->kernel)
        return cudaSuccess;
    cuda_status status = load(found->binary);
    if (status != cudaSuccess)
        return status;
    EACH_ITEM (part, found->binary->parts)
        for (size_t i = 0; i < part->module->entries.count; i++)
            if (strcmp(part->module->entries.items[i].name, found->name) == 0) {
                describe(found, part, i);
                return cudaSuccess;
            }
    stop_for_missing(found->binary, found->name);
}

struct gpu_buffer binary_variable(struct binary *binary, const char *name)
{
    load(binary);
    EACH_ITEM (part, binary->parts)
        for (size_t i = 0; i < part->module->variables.count; i++) {
            const struct variable *variable = &part->module->variables.items[i];
            if (strcmp(variable->name, name) == 0)
                return (struct gpu_buffer){gpu_variable(part->loaded, i), variable->size};
        }
    return (struct gpu_buffer){0};
}

cuda_status variable_find(const void *symbol, struct gpu_buffer *buffer)
{
    *buffer = (struct gpu_buffer){0};
    EACH_ITEM (variable, variables) {
        if (!symbol || symbol != (variable->managed ? *variable->managed : variable->symbol))
            continue;
        cuda_status status = load(variable->binary);
        if (status != cudaSuccess)
            return status;
        *buffer = binary_variable(variable->binary, variable->name);
    }
    return buffer->start ? cudaSuccess : cudaErrorInvalidSymbol;
}

bool variable_is_managed(const void *memory)
{
    EACH_ITEM (variable, variables)
        if (variable->managed && *variable->managed == memory)
            return true;
    EACH_ITEM (binary, loaded_binaries)
        EACH_ITEM (part, (*binary)->parts)
            for (size_t i = 0; part->loaded && i < part->module->variables.count; i++)
                if (gpu_variable(part->loaded, i) == memory)
                    return part->module->variables.items[i].managed;
    return false;
}

cuda_status place_managed_variables(void)
{
    EACH_ITEM (variable, variables) {
        if (!variable->managed)
            continue;
        cuda_status status = load(variable->binary);
        if (status != cudaSuccess)
            return status;
        if (!(*variable->managed = binary_variable(variable->binary, variable->name).start))
            stop_for_missing(variable->binary, variable->name);
        session.shares_memory = true;
    }
    return cudaSuccess;
}

void modules_reset(void)
{
    for (struct function *function = functions; function; function = function->hh.next)
        function->kernel = NULL;
    EACH_ITEM (binary, binaries)
        EACH_ITEM (part, (*binary)->parts)
            part->loaded = NULL;
    place_managed_variables();
}

struct binary *binary_register(const struct cuda_fatbin_wrapper *wrapper)
{
    struct binary *binary = NEW(struct binary);
    Dl_info info;
    binary->wrapper = wrapper;
    binary->file = text_copy(dladdr(wrapper, &info) ? info.dli_fname : "the program");
    session_lock();
    *LIST_ADD(binaries) = binary;
    session_unlock();
    return binary;
}

/* After dlclose another library may come to these addresses. The GPU keeps the modules. */
void binary_unregister(struct binary *binary)
{
    session_lock();
    struct function *function, *next;
    HASH_ITER (hh, functions, function, next)
        if (function->binary == binary) {
            HASH_DEL(functions, function); // NOLINT(clang-analyzer-unix.Malloc): misreads uthash
            free(function);
        }
    size_t kept = 0;
    EACH_ITEM (variable, variables)
        if (variable->binary != binary)
            variables.items[kept++] = *variable;
    variables.count = kept;
    session_unlock();
}

/* Several files may instantiate one template; the first to register it serves for all. */
void function_register(struct binary *binary, const void *stub, const char *name)
{
    session_lock();
    struct function *function;
    HASH_FIND_PTR(functions, &stub, function);
    if (!function) {
        function = NEW(struct function);
        *function = (struct function){.stub = stub, .name = name, .binary = binary};
        HASH_ADD_PTR(functions, stub, function);
    }
    session_unlock();
}

void variable_register(struct binary *binary, const void *symbol, const char *name, void **managed)
{
    session_lock();
    *LIST_ADD(variables) = (struct registered_variable){symbol, name, managed, binary};
    session_unlock();
}

struct binary *binary_load(const char *name, struct image image, struct image_options options,
                           struct context *context, struct error *error)
{
    struct module *module = image_read(name, image, options, error);
    if (!module)
        return NULL;
    struct binary *binary = *LIST_ADD(binaries) = *LIST_ADD(loaded_binaries) = NEW(struct binary);
    *binary = (struct binary){.file = text_copy(name), .context = context};
    add_parts(binary, module);
    return binary;
}

cuda_status binary_check(const struct binary *wanted)
{
    for (size_t i = binaries.count; i-- > 0;)
        if (binaries.items[i] == wanted)
            return cudaSuccess;
    return cudaErrorInvalidResourceHandle;
}

cuda_status binary_unload(struct binary *binary)
{
    if (binary->wrapper)
        return refuse(cudaErrorNotPermitted, "the runtime loaded that code");
    binary_unregister(binary);
    EACH_ITEM (part, binary->parts)
        if (part->loaded)
            gpu_unload(session.gpu, part->loaded);
    module_free(binary->parts.items->module);
    LIST_DROP(binaries, binary);
    LIST_DROP(loaded_binaries, binary);
    free(binary->parts.items);
    free(binary->file);
    free(binary);
    return cudaSuccess;
}

void binaries_unload_context(const struct context *context)
{
    for (size_t i = loaded_binaries.count; i-- > 0;)
        if (loaded_binaries.items[i]->context == context)
            binary_unload(loaded_binaries.items[i]);
}

const char *binary_kernel_name(struct binary *binary, size_t index)
{
    read_binary(binary);
    EACH_ITEM (part, binary->parts) {
        if (index < part->module->entries.count)
            return part->module->entries.items[index].name;
        index -= part->module->entries.count;
    }
    return NULL;
}

/* The module's own copy of the name has an address that no other kernel shares. */
const void *binary_function(struct binary *binary, size_t index)
{
    const char *name = binary_kernel_name(binary, index);
    function_register(binary, name, name);
    return name;
}
