/* The program's side of the job and the journal. */
#include "driver/job.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/record_line.h"
#include "util/bits.h"
#include "util/file.h"
#include "util/process.h"

enum { STOPPED_STATUS = 2 };

static _Noreturn void end_program(int signal)
{
    fflush(stdout);
    if (signal) {
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(signal);
    }
    _exit(STOPPED_STATUS);
}

/* For when there is no journal to say it in. */
static _Noreturn void give_up(const char *what, const char *why)
{
    fprintf(stderr, "warpsim: %s: %s\n", what, why);
    end_program(0);
}

static const struct job *the_job(void)
{
    static struct job *job;
    if (job)
        return job;
    const char *path = getenv(JOB_VARIABLE);
    if (!path)
        give_up(JOB_VARIABLE " is not set", "this CUDA library works only under 'warpsim exec'");
    struct error error;
    size_t size;
    void *bytes = file_read(path, sizeof *job, &size, &error);
    if (!bytes)
        give_up("the run has ended", error.message);
    if (size != sizeof *job)
        give_up(path, "written by another build of warpsim");
    return job = bytes;
}

void job_read(struct job *job)
{
    *job = *the_job();
}

/* The pipe is opened each time because the program may close descriptors that it does not know. The
 * lock keeps processes from mixing their lines. */
static void send_line(struct text *line)
{
    int file = open(the_job()->journal, O_WRONLY | O_CLOEXEC);
    struct stat facts;
    if (file < 0 || fstat(file, &facts) != 0 || facts.st_ino != the_job()->journal_inode)
        give_up("the run has ended", "its journal is closed");
    text_append(line, "\n", 1);
    TEMP_FAILURE_RETRY(flock(file, LOCK_EX));
    for (size_t sent = 0; sent < line->length;) {
        ssize_t part = TEMP_FAILURE_RETRY(write(file, line->bytes + sent, line->length - sent));
        if (part < 0)
            give_up("cannot write the journal", strerror(errno));
        sent += part;
    }
    flock(file, LOCK_UN); /* a fork in another thread may have copied the descriptor */
    close(file);
    free(line->bytes);
}

/* A line break comes first, in case another process was killed in the middle of its line. */
static struct text begin_line(void)
{
    struct text line = {0};
    text_append(&line, "\n", 1);
    return line;
}

static void append(json_t *message)
{
    struct text line = begin_line();
    char *text = json_line(message);
    text_append(&line, text, strlen(text));
    send_line(&line);
    free(text);
    json_decref(message);
}

/* Each process has a GPU and a clock of its own. A process number would not tell them apart, since
 * it lasts through an exec. */
static void append_work(struct work_record record)
{
    static uint32_t process;
    while (!process)
        if (getrandom(&process, sizeof process, 0) < 0 && errno != EINTR)
            give_up("getrandom", strerror(errno));
    record.numbers.process = process;
    struct text line = begin_line();
    record_line_add(&line, &record);
    send_line(&line);
    work_record_free(&record);
}

void job_launch(uint64_t number, struct placement placement, const struct launch_result *result)
{
    static struct recorder recorder;
    const struct job *job = the_job();
    if (!recorder.settings)
        recorder = (struct recorder){&job->settings, job->run.observe, job->keep_spans};
    append_work(record_launch(&recorder, number, placement, result));
}

void job_copy(struct placement placement, uint64_t bytes, enum memory_place from,
              enum memory_place to)
{
    append_work(record_copy(placement, bytes, from, to));
}

void job_fill(struct placement placement, uint64_t bytes)
{
    append_work(record_fill(placement, bytes));
}

void job_library_call(struct placement placement, const char *name, const char *shape)
{
    append_work(record_library_call(placement, name, shape));
}

void job_polled(void)
{
    static bool said;
    if (!said)
        append(json_pack("{sb}", JOB_POLLS, true));
    said = true;
}

void job_note(const char *format, ...)
{
    struct error note;
    va_list args;
    va_start(args, format);
    vsnprintf(note.message, sizeof note.message, format, args);
    va_end(args);
    append(json_pack("{so}", JOB_NOTE, json_text(note.message)));
}

static void append_error(const char *key, const struct error *error)
{
    append(json_pack("{so si}", key, json_text(error->message), JOB_KIND, error->kind));
}

void job_fault(const struct error *error)
{
    append_error(JOB_FAULT, error);
}

void job_fault_was_heard(void)
{
    append(json_pack("{sb}", JOB_HEARD, true));
}

void job_stop(const struct error *error, int signal)
{
    append_error(JOB_STOP, error);
    end_program(signal);
}

void job_append_place(struct error *error, const char *words, const void *code)
{
    Dl_info info;
    struct link_map *object;
    if (!dladdr1(code, &info, (void **)&object, RTLD_DL_LINKMAP))
        return;
    char *file = *object->l_name ? realpath(object->l_name, NULL)
                                 : text_format("/proc/%d/exe", (int)getpid());
    char *offset = text_format("%#tx", (const char *)code - (const char *)object->l_addr);
    struct error ignored;
    const char *const command[] = {"addr2line", "--basenames", "-e", file, offset, NULL};
    char *line = file ? process_output(command, NULL, &ignored) : NULL;
    error_append(error, ", %s %s+%s", words, info.dli_fname, offset);
    if (line && !strchr(line, '?')) {
        const char *detail = strstr(line, " (discriminator");
        error_append(error, " (%.*s)", (int)((detail ?: strchrnul(line, '\n')) - line), line);
    }
    error_append(error, ",");
    free(line);
    free(offset);
    free(file);
}

static void describe_call(struct call call, struct error *error)
{
    error_set(error, ERROR_UNSUPPORTED, "%s", call.name);
    job_append_place(error, "called from", (const char *)call.caller - 1);
}

void job_refusal(struct call call, const char *status, const char *reason)
{
    static uint64_t noted[JOB_MOST_NOTES];
    static unsigned count;
    uint64_t hash = hash_bytes(HASH_SEED, &call.caller, sizeof call.caller);
    hash = hash_bytes(hash_bytes(hash, call.name, strlen(call.name)), reason, strlen(reason));
    for (unsigned i = 0; i < count; i++)
        if (noted[i] == hash || count == JOB_MOST_NOTES)
            return;
    noted[count++] = hash;
    struct error subject;
    describe_call(call, &subject);
    job_note("%s returned %s: %s", subject.message, status, reason);
}

void job_stop_unsupported(struct call call, const char *explanation)
{
    struct error error;
    describe_call(call, &error);
    error_append(&error, " is not supported: %s", explanation);
    job_stop(&error, 0);
}
