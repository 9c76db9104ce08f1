#include "cli/watch.h"

#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;

/* timeout(1) sends each signal twice, so only a later one is a second. */
static void on_interrupt(int number)
{
    static struct timespec first;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, interrupted ? &now : &first);
    if (interrupted && now.tv_sec - first.tv_sec > (now.tv_nsec < first.tv_nsec)) {
        signal(number, SIG_DFL);
        raise(number);
    }
    interrupted = 1;
}

void watch_signals(void)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool watch_interrupted(void)
{
    return interrupted;
}

void watch_begin(struct progress *bar, const char *label, struct run_options *options)
{
    *bar = progress_begin(label);
    watch_signals();
    options->interrupt = &interrupted;
    if (isatty(STDERR_FILENO)) {
        options->progress = progress_draw;
        options->context = bar;
    }
}
