/* warpsim occupancy */
#include "cli/kernel_file.h"

#include <limits.h>
#include <string.h>

#include "cli/outputs.h"
#include "isa/host_file.h"
#include "report/launch.h"
#include "report/table.h"
#include "util/bits.h"

/* 256, 16x16 or 8,8,4. */
static bool parse_block(const char *text, uint32_t block[3], struct error *error)
{
    block[0] = block[1] = block[2] = 1;
    const char *separators = strncasecmp(text, "0x", 2) == 0 ? "," : "xX,";
    for (int i = 0; i < 3; i++) {
        size_t length = strcspn(text, separators);
        char *part = text_slice(text, length);
        uint64_t size = 0;
        bool valid =
            i && text[-1] == ',' && length == 3
                ? error_set(error, ERROR_INPUT,
                            "a comma before three digits is ambiguous; write 1024, or 2x256")
                : count_parse(part, 1, UINT32_MAX, &size, error);
        free(part);
        if (!valid)
            return error_prefix(error, "--block: ");
        block[i] = size;
        if (!text[length])
            return true;
        text += length + 1;
    }
    return error_set(error, ERROR_INPUT, "--block takes at most three sizes");
}

static struct block_needs needs_with(struct block_needs needs, const struct kernel *kernel,
                                     const struct arguments *arguments)
{
    needs.shared_bytes += kernel->shared_bytes;
    needs.barriers = kernel->block_barriers;
    if (!option_text(arguments, OPTION_REGISTERS))
        needs.registers = kernel->hardware_registers;
    return needs;
}

/* The error says why a block cannot launch, if none fits. */
static struct occupancy occupancy_of_block(const struct settings *settings, const uint32_t block[3],
                                           struct block_needs needs, bool allowed,
                                           struct error *error)
{
    struct occupancy occupancy = occupancy_of(settings, needs);
    allowed &= launch_fits(settings, (uint32_t[]){1, 1, 1}, block, needs, error);
    if (allowed || !occupancy.blocks_per_sm)
        return occupancy;
    needs.threads = 0; /* it is the block's shape that is refused */
    return occupancy_of(settings, needs);
}

static bool add_kernel_needs(const struct arguments *arguments, unsigned capability,
                             struct block_needs *needs, struct error *error)
{
    struct module *module = kernel_file_open(arguments, false, capability, error);
    size_t entry;
    const struct kernel *kernel = NULL;
    if (module && module_find_entry(module, option_text(arguments, OPTION_ENTRY), &entry, error))
        kernel = module_outline(module, entry, error);
    if (kernel)
        *needs = needs_with(*needs, kernel, arguments);
    module_free(module);
    return kernel;
}

static void print_occupancy(FILE *out, const struct settings *settings, struct block_needs needs,
                            const struct occupancy *occupancy)
{
    fprintf(out, "blocks of %s, with %s a thread and %s of shared memory, on %s\n\n",
            counted((double)needs.threads, "thread").text,
            counted((double)needs.registers, "register").text,
            as_bytes((double)needs.shared_bytes).text, settings->name);
    struct table table = {.align = "lrl"};
    table_add_each(&table, (const char *[]){"limit", "blocks", "", NULL});
    for (enum residency_limit limit = 0; limit < LIMIT_COUNT; limit++) {
        unsigned allowed = occupancy->allowed[limit];
        table_add(&table, "%s", residency_limit_names[limit]);
        table_add(&table, "%s", allowed == UINT_MAX ? "any" : grouped(allowed).text);
        table_add(&table, "%s", allowed == occupancy->blocks_per_sm ? "<-" : "");
    }
    table_print(&table, out, 2);
    fprintf(out, "\n%s an SM, limited by %s: %s, %u of %s, %.1f%% occupancy\n",
            counted(occupancy->blocks_per_sm, "block").text,
            residency_limit_names[occupancy->limited_by],
            counted((double)occupancy->blocks_per_sm * (double)needs.threads, "thread").text,
            occupancy->warps_per_sm, counted((double)settings->sm_warps, "warp").text,
            occupancy->percent);
}

static json_t *describe(const struct settings *settings, struct block_needs needs,
                        const struct occupancy *occupancy)
{
    json_t *json =
        json_pack("{si so sI sI sI}", "format", REPORT_FORMAT, "gpu", json_text(settings->name),
                  "threads", (json_int_t)needs.threads, "registers_per_thread",
                  (json_int_t)needs.registers, "shared_bytes", (json_int_t)needs.shared_bytes);
    json_object_update_new(json, occupancy_to_json(occupancy));
    json_t *allowed = json_object();
    for (enum residency_limit limit = 0; limit < LIMIT_COUNT; limit++)
        json_object_set_new(allowed, residency_limit_names[limit],
                            occupancy->allowed[limit] == UINT_MAX
                                ? json_null()
                                : json_integer(occupancy->allowed[limit]));
    json_object_set_new(json, "blocks_allowed_by", allowed);
    return json;
}

/* The kernels of a program or a library. */
struct survey {
    const struct arguments *arguments;
    const struct settings *settings;
    const uint32_t *block;
    struct block_needs needs; /* beyond each kernel's own */
    struct image_options options;
    struct table table;
    json_t *kernels;
};

static void survey_kernel(struct survey *survey, const struct kernel *kernel)
{
    struct block_needs needs = needs_with(survey->needs, kernel, survey->arguments);
    bool within_bounds = (!kernel->max_threads || needs.threads <= kernel->max_threads) &&
                         (!kernel->required_block[0] ||
                          memcmp(kernel->required_block, survey->block, sizeof(uint32_t[3])) == 0);
    struct error ignored;
    struct occupancy occupancy =
        occupancy_of_block(survey->settings, survey->block, needs, within_bounds, &ignored);
    const char *limit =
        within_bounds ? residency_limit_names[occupancy.limited_by] : "launch bounds";
    char *name = demangle(kernel->name);
    table_add(&survey->table, "%s", grouped((double)needs.registers).text);
    table_add(&survey->table, "%s", as_bytes((double)needs.shared_bytes).text);
    table_add(&survey->table, "%u", occupancy.blocks_per_sm);
    table_add(&survey->table, "%.1f%%", occupancy.percent);
    table_add(&survey->table, "%s", limit);
    table_add(&survey->table, "%s", name);
    json_t *json = json_pack("{so}", "kernel", json_text(name));
    json_object_update_new(json, describe(survey->settings, needs, &occupancy));
    json_object_set_new(json, "limited_by", json_string(limit));
    json_object_del(json, "format");
    json_object_del(json, "gpu");
    json_array_append_new(survey->kernels, json);
    free(name);
}

static bool survey_image(void *context, struct image image, struct error *error)
{
    struct survey *survey = context;
    const char *wanted = option_text(survey->arguments, OPTION_ENTRY);
    struct module *module =
        image_read(survey->arguments->operands.items[0], image, survey->options, error);
    bool read = module;
    if (module && module->note && json_array_size(survey->kernels) == 0)
        fprintf(stderr, "warpsim: %s\n", module->note);
    for (size_t i = 0; read && i < module->entries.count; i++) {
        if (wanted && !entry_is_named(module->entries.items[i].name, wanted))
            continue;
        const struct kernel *kernel = module_outline(module, i, error);
        if ((read = kernel))
            survey_kernel(survey, kernel);
    }
    module_free(module);
    return read;
}

static int survey_program(struct survey *survey)
{
    const struct arguments *arguments = survey->arguments;
    const char *path = arguments->operands.items[0], *wanted = option_text(arguments, OPTION_ENTRY);
    struct error error;
    survey->options.capability = survey->settings->gpu_compute_capability;
    survey->options.optimises = survey->settings->gpu_optimises;
    survey->table.align = "rrrrll";
    survey->kernels = json_array();
    table_add_each(&survey->table, (const char *[]){"registers", "shared", "blocks", "occupancy",
                                                    "limited by", "kernel", NULL});
    json_t *json = json_pack("{si so so}", "format", REPORT_FORMAT, "gpu",
                             json_text(survey->settings->name), "kernels", survey->kernels);
    bool done = isa_from(arguments, &survey->options.isa, &error) &&
                host_file_each_image(path, survey_image, survey, &error) &&
                (json_array_size(survey->kernels) ||
                 error_set(&error, ERROR_INPUT, "%s has no kernel%s%s", path,
                           wanted ? " named " : "s", wanted ?: ""));
    if (done && text_stream(arguments) == stdout) {
        printf("blocks of %s, on an SM of %s\n\n",
               counted((double)survey->needs.threads, "thread").text, survey->settings->name);
        table_print(&survey->table, stdout, 2);
    }
    table_clear(&survey->table);
    done = done && write_json_option(arguments, json, &error);
    json_decref(json);
    return done ? EXIT_OK : fail(&error);
}

int occupancy_command(const struct arguments *arguments)
{
    const char *block_text = option_text(arguments, OPTION_BLOCK);
    if (!block_text || arguments->operands.count > 1)
        return fail_usage("occupancy takes --block and at most one kernel or program; see "
                          "'warpsim occupancy --help'");
    struct error error;
    struct settings settings;
    struct block_needs needs = {0};
    uint32_t block[3];
    if (!settings_from(arguments, NULL, NULL, &settings, &error) ||
        !parse_block(block_text, block, &error) ||
        !option_count(arguments, OPTION_REGISTERS, 0, UINT32_MAX, &needs.registers, &error) ||
        !option_count(arguments, OPTION_SHARED, 0, UINT64_C(1) << 48, &needs.shared_bytes, &error))
        return fail(&error);
    needs.threads = min_u64((uint64_t)block[0] * block[1], INT32_MAX) * block[2];
    if (arguments->operands.count && is_host_file(arguments->operands.items[0]))
        return survey_program(&(struct survey){arguments, &settings, block, needs});
    if (!(arguments->operands.count
              ? add_kernel_needs(arguments, settings.gpu_compute_capability, &needs, &error)
              : no_kernel_options(arguments, &error)))
        return fail(&error);

    error.kind = ERROR_NONE;
    struct occupancy occupancy = occupancy_of_block(&settings, block, needs, true, &error);
    FILE *out = text_stream(arguments);
    if (out == stdout)
        print_occupancy(out, &settings, needs, &occupancy);
    if (out == stdout && error.kind)
        fprintf(out, "It cannot launch: %s.\n", error.message);
    json_t *json = describe(&settings, needs, &occupancy);
    bool written = write_json_option(arguments, json, &error);
    json_decref(json);
    return written ? EXIT_OK : fail(&error);
}
