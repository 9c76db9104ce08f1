#include "cli/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/job.h"
#include "report/record_line.h"
#include "sim/policy/policies.h"
#include "util/file.h"

static bool copy_text(char place[PATH_MAX], const char *text, struct error *error)
{
    return !text || snprintf(place, PATH_MAX, "%s", text) < PATH_MAX ||
           error_set(error, ERROR_INPUT, "'%.40s...' is longer than %d bytes", text, PATH_MAX - 1);
}

static bool describe_job(struct job *job, const struct simulation *simulation, struct error *error)
{
    *job = (struct job){simulation->settings, simulation->options, simulation->isa,
                        simulation->keep_spans};
    job->waits_for_profiler = simulation->waits_for_profiler;
    job->run.interrupt = NULL;
    job->run.progress = NULL;
    job->run.context = NULL;
    for (enum policy_role role = 0; role < POLICY_ROLES; role++) {
        const struct warpsim_policy *policy = simulation->options.policies[role] ?: &policy_card;
        job->run.policies[role] = NULL;
        if (!copy_text(job->policies[role], policy_file(policy) ?: policy->name, error))
            return false;
    }
    return copy_text(job->launches, simulation->timed.launches, error) &&
           copy_text(job->kernel, simulation->timed.kernel, error);
}

static void take_note(struct channel *channel, json_t *note)
{
    EACH_ENTRY (earlier, channel->notes)
        if (json_equal(earlier, note) || earlier_walk.index + 1 == JOB_MOST_NOTES)
            return;
    json_array_append(channel->notes, note);
}

static struct recording *recording_of(struct channel *channel, uint32_t process)
{
    for (size_t i = channel->processes.count; i--;)
        if (channel->processes.items[i].process == process)
            return &channel->processes.items[i].recording;
    struct process_recording *fresh = LIST_ADD(channel->processes);
    *fresh = (struct process_recording){process};
    return &fresh->recording;
}

static void take_message(struct channel *channel, json_t *message)
{
    if (json_object_get(message, JOB_NOTE))
        take_note(channel, json_object_get(message, JOB_NOTE));
    if (json_object_get(message, JOB_KIND))
        json_array_append(channel->errors, message);
    if (json_object_get(message, JOB_HEARD))
        json_object_set_new(json_array_get(channel->errors, json_array_size(channel->errors) - 1),
                            JOB_HEARD, json_true());
    channel->polls |= json_object_get(message, JOB_POLLS) != NULL;
    json_decref(message);
}

/* A line that a kill cut short is passed over. */
static void take_line(struct channel *channel, const char *line, size_t length)
{
    struct work_record record;
    if (*line == '{')
        take_message(channel, json_loadb(line, length, 0, NULL));
    else if (record_line_read(line, length, &record))
        recording_add(recording_of(channel, record.numbers.process), record);
}

/* Not through stdio: a stream is locked while it waits, and fflush(NULL) would wait with it. */
static void *read_lines(void *context)
{
    enum { CHUNK = 1 << 16 };
    struct channel *channel = context;
    struct text line = {0};
    char chunk[CHUNK];
    for (ssize_t size; (size = read(channel->reading_end, chunk, CHUNK)) > 0;) {
        const char *at = chunk, *end = chunk + size;
        for (const char *line_end; (line_end = memchr(at, '\n', end - at)); at = line_end + 1) {
            text_append(&line, at, line_end - at);
            take_line(channel, line.bytes, line.length);
            line.length = 0;
        }
        text_append(&line, at, end - at);
    }
    free(line.bytes);
    return NULL;
}

/* The reader takes no signal, so that none breaks off its reading. */
static int start_reader(struct channel *channel)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int problem = pthread_create(&channel->reader, NULL, read_lines, channel);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return problem;
}

static bool publish(struct channel *channel, struct job *job)
{
    int ends[2];
    struct stat facts;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    channel->reading_end = ends[0];
    channel->writing_end = ends[1];
    if (fstat(ends[1], &facts) != 0 || (channel->job_file = memfd_create("job", MFD_CLOEXEC)) < 0)
        return false;
    char *path = descriptor_path(ends[1]);
    snprintf(job->journal, sizeof job->journal, "%s", path);
    free(path);
    job->journal_inode = facts.st_ino;
    channel->job_path = descriptor_path(channel->job_file);
    errno = EFBIG;
    return write(channel->job_file, job, sizeof *job) == sizeof *job &&
           !(errno = start_reader(channel));
}

static void close_files(struct channel *channel)
{
    close(channel->reading_end);
    close(channel->job_file);
    free(channel->job_path);
}

bool channel_open(struct channel *channel, const struct simulation *simulation, bool shows_progress,
                  struct error *error)
{
    struct job job;
    if (!describe_job(&job, simulation, error))
        return false;
    job.shows_progress = shows_progress;
    *channel = (struct channel){.job_file = -1,
                                .reading_end = -1,
                                .writing_end = -1,
                                .notes = json_array(),
                                .errors = json_array()};
    if (publish(channel, &job))
        return true;
    error_set(error, ERROR_SYSTEM, "cannot hand the program its job: %s", strerror(errno));
    close(channel->writing_end);
    close_files(channel);
    json_decref(channel->notes);
    json_decref(channel->errors);
    return false;
}

json_t *channel_close(struct channel *channel)
{
    close(channel->writing_end);
    pthread_join(channel->reader, NULL);
    close_files(channel);
    struct recording none = {0};
    struct recording *first =
        channel->processes.count ? &channel->processes.items->recording : &none;
    for (size_t i = 1; i < channel->processes.count; i++)
        recording_append(first, &channel->processes.items[i].recording);
    json_t *work = recording_finish(first);
    free(channel->processes.items);
    return work;
}
