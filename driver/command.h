/* A command is what a program can put in a stream or in a graph's node. */
#pragma once

#include "driver/frontier.h"
#include "driver/graph_abi.h"

/* Its arguments and attributes belong to the command. */
struct kernel_call {
    const void *function; /* the program's handle */
    const struct kernel *kernel;
    struct launch launch;
    size_t argument_bytes;
    bool prints;
    LIST(struct cuda_launch_attribute) attributes;
};

struct fill {
    struct cuda_pitched to;
    struct cuda_extent extent; /* its width is in bytes */
    uint32_t value;
    unsigned value_bytes;
};

/* One of the two functions is set. A callback is also told its stream, and of a fault. */
struct host_call {
    void (*function)(void *data);
    void *data;
    void (*callback)(const void *stream, cuda_status status, void *data);
    const void *stream;
};

/* A library's work, which the host computes when the stream reaches it. */
struct library_call {
    const char *name; /* must last */
    char shape[96];
    double duration_ns;
    double host_ns; /* what the call costs the host beyond a launch */
    /* Runs under the lock, and must not enqueue or wait. A failure is a fault, as of a kernel. */
    bool (*run)(const void *arguments, struct error *error);
    const void *arguments;
    size_t argument_bytes;
};

struct graph;
struct graph_memory;

/* Beside the NODE_ types. A program cannot make such a node, and sees it as a kernel's. */
enum { COMMAND_LIBRARY = -1 };

struct command {
    int type;
    union {
        struct kernel_call kernel;
        struct cuda_copy_3d copy; /* with no arrays */
        struct fill fill;
        struct host_call host;
        struct graph *child;
        const void *event;
        struct graph_memory *memory;
        LIST(struct cuda_value_operation) values;
        struct library_call library;
    };
};

/* The copy has arguments, attributes and values of its own. A child graph is graph.c's care. */
struct command command_copy(const struct command *command);
void command_clear(struct command *command);

/* The stream or graph that a command comes from. */
struct submitter {
    uint64_t stream; /* its number in the report */
    int priority;
    bool in_graph;
};

/* Gives the GPU a kernel, copy, fill, host function, library call or operations on values, or the
 * marker of an event that is being recorded. It follows the frontier, and then replaces it. */
void command_submit(const struct command *command, struct submitter submitter,
                    struct frontier *frontier);

/* A copy whose source has been staged: `staging` is freed with it. */
void command_submit_staged(const struct command *command, void *staging, struct submitter submitter,
                           struct frontier *frontier);

/* Runs the callbacks of work that a fault has ended. */
void commands_after_fault(void);
