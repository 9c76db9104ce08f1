#include "cli/watch.h"

#include <unistd.h>

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

void watch_begin(struct progress *bar, const char *label, struct run_options *options)
{
    *bar = progress_begin(label);
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    options->interrupt = &interrupted;
    if (isatty(STDERR_FILENO)) {
        options->progress = progress_draw;
        options->context = bar;
    }
}
