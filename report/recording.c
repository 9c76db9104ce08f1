#include "report/recording.h"

#include <uthash.h>

struct early_launch {
    struct work_record record;
    UT_hash_handle hh;
};

static void add_in_order(struct recording *recording, struct work_record *record)
{
    work_totals_add(&recording->totals, record);
    entries_add_line(&recording->lists[record->numbers.list], record->entry);
    if (record->numbers.list == LIST_LAUNCHES)
        recording->next_launch = record->numbers.number + 1;
    work_record_free(record);
}

static void take_early(struct recording *recording, struct early_launch *launch)
{
    HASH_DEL(recording->early, launch);
    add_in_order(recording, &launch->record);
    free(launch);
}

static struct early_launch *next_of_early(struct recording *recording)
{
    struct early_launch *launch;
    HASH_FIND(hh, recording->early, &recording->next_launch, sizeof(uint64_t), launch);
    return launch;
}

void recording_add(struct recording *recording, struct work_record record)
{
    struct early_launch *launch;
    if (record.numbers.list == LIST_LAUNCHES && record.numbers.number != recording->next_launch) {
        launch = NEW(struct early_launch);
        launch->record = record;
        HASH_ADD(hh, recording->early, record.numbers.number, sizeof(uint64_t), launch);
        return;
    }
    add_in_order(recording, &record);
    while ((launch = next_of_early(recording)))
        take_early(recording, launch);
}

static int by_number(const struct early_launch *one, const struct early_launch *other)
{
    uint64_t a = one->record.numbers.number, b = other->record.numbers.number;
    return (a > b) - (a < b);
}

/* After a fault, some launches never end. */
static void skip_missing_launches(struct recording *recording)
{
    HASH_SORT(recording->early, by_number);
    while (recording->early)
        take_early(recording, recording->early);
}

void recording_append(struct recording *recording, struct recording *later)
{
    skip_missing_launches(recording);
    double delay_ns = recording->totals.all.span.end;
    json_t *work = recording_finish(later);
    for (enum work_list list = 0; list < WORK_LISTS; list++) {
        EACH_ENTRY (entry, work_of(work, list)) {
            json_set_real(entry, "start_ns", json_number_at(entry, "start_ns") + delay_ns);
            json_set_real(entry, "end_ns", json_number_at(entry, "end_ns") + delay_ns);
            recording_add(recording, record_of_entry(list, recording->next_launch, entry));
        }
    }
    json_decref(work);
}

json_t *recording_finish(struct recording *recording)
{
    skip_missing_launches(recording);
    json_t *work = work_totals_finish(&recording->totals);
    for (enum work_list list = 0; list < WORK_LISTS; list++)
        json_object_set_new(work, work_list_keys[list], entries_finish(&recording->lists[list]));
    *recording = (struct recording){0};
    return work;
}
