/* How `warpsim exec` and the libraries under a program talk. The job goes in, through a file in
 * memory that the environment names. The journal comes back through a pipe, as lines that
 * each process writes as it goes, so a crash loses nothing. Neither needs a disk, or outlasts the
 * run. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "driver/api.h"
#include "isa/source.h"
#include "report/record.h"
#include "sim/device/gpu.h"

#define JOB_VARIABLE "WARPSIM_JOB"

/* A line is a record of work (see report/record_line.h), or else a JSON object with one of these
 * keys. A fault or a stop comes with the error's JOB_KIND. */
#define JOB_POLLS "polls"
#define JOB_HEARD "heard" /* the program has read the latest fault as a launch's own error */
#define JOB_NOTE "note"
#define JOB_FAULT "fault" /* the program went on, with a sticky error */
#define JOB_STOP "stop"   /* the program was ended */
#define JOB_KIND "kind"

/* A program may repeat its mistake without end, so each note is shown once, and only the first few.
 */
enum { JOB_MOST_NOTES = 20 };

/* Stored as its bytes: both sides are of one build. An empty string is an absent one. */
struct job {
    struct settings settings;
    struct run_options run; /* without its pointers */
    enum isa_choice isa;
    bool keep_spans; /* as in struct recorder */
    bool waits_for_profiler;
    bool shows_progress;
    char journal[64];
    ino_t journal_inode; /* once the run has ended, its path may come to mean another file */
    char policies[POLICY_ROLES][PATH_MAX]; /* each a name or a plug-in's path */
    char launches[PATH_MAX], kernel[PATH_MAX];
};

void job_read(struct job *job);

/* Appends ", WORDS FILE+OFFSET (LINE),", with the source line if addr2line knows it. */
void job_append_place(struct error *error, const char *words, const void *code);

/* Work that has ended; see report/record.h. */
void job_launch(uint64_t number, struct placement placement, const struct launch_result *result);
void job_copy(struct placement placement, uint64_t bytes, enum memory_place from,
              enum memory_place to);
void job_fill(struct placement placement, uint64_t bytes);
void job_library_call(struct placement placement, const char *name, const char *shape)
    EXPORTED(job_library_call);

/* The NVTX ranges that the calling thread is in, for a placement; or NULL. The text lasts. */
const char *job_range(void) EXPORTED(job_range);

/* The real host's speed has had a say in simulated time, so the report may vary. */
void job_polled(void);

__attribute__((format(printf, 1, 2))) void job_note(const char *format, ...) EXPORTED(job_note);
void job_refusal(struct call call, const char *status, const char *reason) EXPORTED(job_refusal);
void job_fault(const struct error *error);
void job_fault_was_heard(void);

/* Unless `signal` is 0 the program ends by it, which tells a script that started it to end too. */
_Noreturn void job_stop(const struct error *error, int signal);
_Noreturn void job_stop_unsupported(struct call call, const char *explanation)
    EXPORTED(job_stop_unsupported);
