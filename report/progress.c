#include "report/progress.h"

#include <stdio.h>
#include <time.h>

#include "report/table.h"

enum { BAR_WIDTH = 24 };
static const double FIRST_DRAW_SECONDS = 0.2, REDRAW_SECONDS = 0.1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

struct progress progress_begin(const char *label)
{
    return (struct progress){.label = label, .next_draw = now() + FIRST_DRAW_SECONDS};
}

void progress_draw(void *context, uint64_t blocks_done, uint64_t blocks)
{
    struct progress *progress = context;
    if (now() < progress->next_draw)
        return;
    progress->next_draw = now() + REDRAW_SECONDS;
    progress->drawn = true;
    double fraction = blocks_done < blocks ? (double)blocks_done / (double)blocks : 1;
    fprintf(stderr, "\r%.16s [%-*.*s] %3.0f%% of %s\033[K", progress->label, BAR_WIDTH,
            (int)(fraction * BAR_WIDTH), "########################", 100 * fraction,
            counted((double)blocks, "block").text);
}

void progress_clear(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
