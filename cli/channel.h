/* warpsim's side of a program's job and journal: see driver/job.h. */
#pragma once

#include <pthread.h>

#include "cli/simulation.h"
#include "report/recording.h"

struct process_recording {
    uint32_t process;
    struct recording recording;
};

struct channel {
    char *job_path; /* for JOB_VARIABLE */
    int job_file, reading_end, writing_end;
    pthread_t reader;

    /* The reader's, until the journal is closed. */
    LIST(struct process_recording) processes;
    json_t *notes, *errors; /* each once; the lines of faults and stops */
    bool polls;
};

/* Publishes the job, and reads the journal from now on. */
bool channel_open(struct channel *channel, const struct simulation *simulation, bool shows_progress,
                  struct error *error);

/* Once the program has ended. Returns its work, as recording_finish does, with one process's
 * after another's. The caller takes `notes` and `errors` too. */
json_t *channel_close(struct channel *channel);
