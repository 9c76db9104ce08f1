/* Turns commands into the GPU's work, and does what they do when that work ends. */
#include "driver/command.h"

#include "driver/background.h"
#include "driver/copies.h"
#include "driver/launch.h"
#include "driver/values.h"

/* A command from its submission to its end. */
struct pending {
    struct command command;
    uint64_t stream, launch_number;
    const char *range;
    struct copy_route route;
    void *staging;
    struct cuda_value_operation value;
    struct host_run run;
    bool is_expected; /* see background_expect */
};

static LIST(struct host_call) orphaned_callbacks;

#define COPY_ITEMS(list)             \
    ((list).capacity = (list).count, \
     (list).items =                  \
         (list).count ? alloc_copy((list).items, (list).count * sizeof *(list).items) : NULL)

static void *copy_of(const void *bytes, size_t size)
{
    return size ? alloc_copy(bytes, size) : NULL;
}

struct command command_copy(const struct command *command)
{
    struct command copy = *command;
    if (copy.type == NODE_KERNEL) {
        struct kernel_call *call = &copy.kernel;
        call->launch.arguments = copy_of(call->launch.arguments, call->argument_bytes);
        COPY_ITEMS(call->attributes);
    } else if (copy.type == NODE_VALUES) {
        COPY_ITEMS(copy.values);
    } else if (copy.type == COMMAND_LIBRARY) {
        copy.library.arguments = copy_of(copy.library.arguments, copy.library.argument_bytes);
    }
    return copy;
}

void command_clear(struct command *command)
{
    if (command->type == NODE_KERNEL) {
        free((void *)command->kernel.launch.arguments);
        free(command->kernel.attributes.items);
    } else if (command->type == NODE_VALUES) {
        free(command->values.items);
    } else if (command->type == COMMAND_LIBRARY) {
        free((void *)command->library.arguments);
    }
    *command = (struct command){NODE_EMPTY};
}

/* Its memory was there when it was submitted, or put in a graph. */
static bool still_has_memory(const char *what, cuda_status status)
{
    if (status == cudaSuccess)
        return true;
    struct error error;
    error_set(&error, ERROR_ADDRESS, "%s cannot be made when its turn comes: %s", what,
              session.refusal.message);
    session.refusal.message[0] = '\0';
    clock_fault(&error);
    return false;
}

static struct placement placement_of(const struct pending *pending,
                                     const struct outcome_of_work *outcome)
{
    return (struct placement){pending->stream, clock_report_ns(outcome->start_ns),
                              clock_report_ns(outcome->end_ns), pending->range};
}

static void child_ended(void *context, const struct outcome_of_work *outcome)
{
    session_keep_output(outcome->result);
    if (outcome->completed)
        job_launch(session.launches++, placement_of(context, outcome), outcome->result);
}

static void perform(const struct pending *pending, const struct outcome_of_work *outcome)
{
    const struct command *command = &pending->command;
    struct placement placement = placement_of(pending, outcome);
    struct error error;
    switch (command->type) {
    case NODE_KERNEL: job_launch(pending->launch_number, placement, outcome->result); break;
    case NODE_COPY:
        if (!still_has_memory("a copy", copy_check(&command->copy)))
            break;
        copy_perform(&command->copy);
        job_copy(placement, extent_bytes(command->copy.extent), pending->route.from,
                 pending->route.to);
        break;
    case NODE_FILL:
        if (!still_has_memory("a fill", fill_check(&command->fill)))
            break;
        fill_perform(&command->fill);
        job_fill(placement, extent_bytes(command->fill.extent));
        break;
    case NODE_VALUES:
        if (still_has_memory("an operation on a value", value_check(&pending->value)))
            value_perform(&pending->value);
        break;
    case NODE_HOST: /* the GPU went on beside it, for as long as it really took */
        if (outcome->end_ns - outcome->start_ns > 1.01 * session.job.settings.host_function_ns)
            job_polled();
        break;
    case COMMAND_LIBRARY:
        if (command->library.run(command->library.arguments, &error))
            job_library_call(placement, command->library.name, command->library.shape);
        else
            clock_fault(&error);
        break;
    default: break;
    }
}

static void ended(void *context, const struct outcome_of_work *outcome)
{
    struct pending *pending = context;
    struct command *command = &pending->command;
    if (outcome->result)
        session_keep_output(outcome->result);
    if (outcome->completed && session.fault == cudaSuccess)
        perform(pending, outcome);
    if (command->type == NODE_HOST && command->host.callback && !pending->run.started)
        *LIST_ADD(orphaned_callbacks) = command->host;
    host_function_forget(&pending->run);
    background_expect(-pending->is_expected);
    command_clear(command);
    free(pending->staging);
    free(pending);
    clock_work_ended();
}

void commands_after_fault(void)
{
    for (size_t i = 0; i < orphaned_callbacks.count && !clock_is_finishing(); i++) {
        struct host_run run = {0};
        session_print_output();
        host_function_has_run(&run, orphaned_callbacks.items[i], session.fault);
        host_function_forget(&run);
    }
    orphaned_callbacks.count = 0;
}

/* Once the program has ended, what the function would use may be gone. */
static bool function_has_run(void *context)
{
    struct pending *pending = context;
    if (clock_is_finishing() || session.fault != cudaSuccess)
        return true;
    if (!pending->run.started)
        session_print_output();
    return host_function_has_run(&pending->run, pending->command.host, cudaSuccess);
}

static bool value_has_come(void *context)
{
    return value_is_there(&((const struct pending *)context)->value);
}

static double gap_ns(const struct predecessor *earlier, const struct predecessor *later,
                     bool is_event)
{
    const struct settings *settings = &session.job.settings;
    if (earlier->milestone != MILESTONE_END)
        return settings->stream_dependent_ns;
    bool is_chained = earlier->in_graph && later->runner == RUNNER_SMS;
    return (is_event     ? settings->stream_event_ns
            : is_chained ? settings->stream_graph_gap_ns
                         : settings->stream_gap_ns) +
           (earlier->runner != later->runner ? settings->stream_engine_ns : 0) +
           (earlier->stream != later->stream ? settings->stream_cross_ns : 0);
}

/* What is not the SMs' or a copy's work stays on the runner that its stream last used. */
static enum runner runner_of_stream(const struct frontier *frontier, uint64_t stream)
{
    EACH_ITEM (predecessor, *frontier)
        if (predecessor->stream == stream)
            return predecessor->runner;
    return RUNNER_SMS;
}

static void submit(struct pending described, struct submission submission, enum runner runner,
                   struct submitter submitter, struct frontier *frontier)
{
    struct pending *pending = alloc_copy(&described, sizeof described);
    pending->stream = submitter.stream;
    pending->range = job_range();
    background_expect(pending->is_expected);
    struct predecessor own = {.runner = runner,
                              .stream = submitter.stream,
                              .is_kernel = submission.kind == WORK_KERNEL,
                              .in_graph = submitter.in_graph};
    struct dependency after[frontier->count + 1];
    for (size_t i = 0; i < frontier->count; i++) {
        const struct predecessor *earlier = &frontier->items[i];
        double gap = gap_ns(earlier, &own, described.command.type == NODE_RECORD);
        /* Only a kernel can wait for the earlier one's results by itself. */
        bool starts_early = own.is_kernel || earlier->milestone == MILESTONE_PLACED;
        after[i] = (struct dependency){earlier->work, gap,
                                       starts_early ? earlier->milestone : MILESTONE_END};
    }
    submission.earliest_ns = clock_stamp_ns();
    submission.after = after;
    submission.after_count = frontier->count;
    submission.context = pending;
    submission.ended = ended;
    submission.child_ended = child_ended;
    if (session.fault == cudaSuccess) {
        own.work = clock_submit(&submission);
    } else {
        ended(pending, &(struct outcome_of_work){0});
        commands_after_fault();
    }
    frontier_free(frontier);
    *LIST_ADD(*frontier) = own;
}

static void submit_kernel(const struct kernel_call *call, struct submitter submitter,
                          struct frontier *frontier)
{
    struct launch launch = call->launch;
    launch.functional = !launch_is_timed(call, session.launches);
    struct pending pending = {
        {NODE_KERNEL}, .launch_number = session.launches++, .is_expected = call->prints};
    submit(pending,
           (struct submission){WORK_KERNEL, .launch = &launch, .priority = submitter.priority},
           RUNNER_SMS, submitter, frontier);
}

void command_submit_staged(const struct command *command, void *staging, struct submitter submitter,
                           struct frontier *frontier)
{
    struct copy_route route = copy_route(&command->copy);
    submit((struct pending){*command, .route = route, .staging = staging},
           (struct submission){WORK_TASK, .engine = route.engine, .busy_ns = route.duration_ns},
           route.runner, submitter, frontier);
}

void command_submit(const struct command *command, struct submitter submitter,
                    struct frontier *frontier)
{
    const struct settings *settings = &session.job.settings;
    enum runner same = runner_of_stream(frontier, submitter.stream);
    switch (command->type) {
    case NODE_KERNEL: submit_kernel(&command->kernel, submitter, frontier); break;
    case NODE_COPY: command_submit_staged(command, NULL, submitter, frontier); break;
    case NODE_FILL:
        submit((struct pending){*command},
               (struct submission){WORK_TASK, .engine = ENGINE_IN_DEVICE,
                                   .busy_ns = fill_duration_ns(&command->fill)},
               RUNNER_SMS, submitter, frontier);
        break;
    case NODE_HOST:
        submit((struct pending){*command, .is_expected = true},
               (struct submission){WORK_GATE, .busy_ns = settings->host_function_ns,
                                   .is_open = function_has_run},
               same, submitter, frontier);
        break;
    case NODE_VALUES:
        EACH_ITEM (value, command->values)
            submit((struct pending){{NODE_VALUES}, .value = *value},
                   (struct submission){WORK_GATE, .is_open = value_has_come}, same, submitter,
                   frontier);
        break;
    case COMMAND_LIBRARY:
        submit((struct pending){command_copy(command)},
               (struct submission){WORK_TASK, .engine = ENGINE_LIBRARY,
                                   .busy_ns = command->library.duration_ns},
               RUNNER_SMS, submitter, frontier);
        break;
    default:
        submit((struct pending){{NODE_RECORD}}, (struct submission){WORK_MARKER}, same, submitter,
               frontier);
        break;
    }
}
