#include "cli/watch.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "report/table.h"

enum { BAR_WIDTH = 24 };
static const double FIRST_DRAW_SECONDS = 0.2, REDRAW_SECONDS = 0.1;

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void draw(void *context, uint64_t blocks_done, uint64_t blocks)
{
    struct watch *watch = context;
    if (now() < watch->next_draw)
        return;
    watch->next_draw = now() + REDRAW_SECONDS;
    watch->drawn = true;
    double fraction = blocks_done < blocks ? (double)blocks_done / (double)blocks : 1;
    fprintf(stderr, "\r%.16s [%-*.*s] %3.0f%% of %s\033[K", watch->label, BAR_WIDTH,
            (int)(fraction * BAR_WIDTH), "########################", 100 * fraction,
            counted((double)blocks, "block").text);
}

void watch_begin(struct watch *watch, const char *label, struct run_options *options)
{
    *watch = (struct watch){.label = label, .next_draw = now() + FIRST_DRAW_SECONDS};
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    options->interrupt = &interrupted;
    if (isatty(STDERR_FILENO)) {
        options->progress = draw;
        options->context = watch;
    }
}

void watch_clear(struct watch *watch)
{
    if (watch->drawn)
        fputs("\r\033[K", stderr);
    watch->drawn = false;
}
