/* The readers of a journal's lines, and of the batches that they end up in. */
#include <string.h>

#include "report/record_line.h"
#include "report/recording.h"
#include "tests/fuzz/fuzz.h"

static void walk(const json_t *list)
{
    json_decref(entries_get(list, entries_count(list) - 1));
    EACH_ENTRY (entry, list)
        terms_of_entry(entry);
}

/* No mutation would find the lengths that a line needs, so the input is a record: its numbers, and
 * then its texts with a NUL between them. Its last byte, in place of one of the line's, is tried
 * too. */
static void send(struct recording *recording, const uint8_t *bytes, size_t size)
{
    struct work_record record = {0};
    memcpy(&record.numbers, bytes, offsetof(struct record_numbers, launch));
    char *texts = memcpy(alloc_zeroed(size + 1, 1), bytes, size);
    char *at = texts + offsetof(struct record_numbers, launch);
    char **parts[] = {&record.name, &record.range, &record.policy_counters, &record.entry};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *parts[i] = at;
        at += strlen(at);
        at += at < texts + size;
    }
    struct text line = {0};
    record_line_add(&line, &record);
    size_t place = record.numbers.process % line.length;
    for (int round = 0; round < 2; round++) {
        if (record_line_read(line.bytes, line.length, &record))
            recording_add(recording, record);
        line.bytes[place] = (char)bytes[size - 1];
    }
    free(line.bytes);
    free(texts);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    json_t *forged = json_pack("[{so si}]", "warpsim batch",
                               json_stringn_nocheck((const char *)bytes, size), "entries", 1);
    walk(forged);
    json_decref(forged);

    struct recording recording = {0};
    struct work_record record;
    if (record_line_read((const char *)bytes, size, &record))
        recording_add(&recording, record);
    for (size_t i = 0; size > offsetof(struct record_numbers, launch) && i <= size % 70; i++)
        send(&recording, bytes, size);
    json_t *work = recording_finish(&recording);
    for (enum work_list list = 0; list < WORK_LISTS; list++)
        walk(work_of(work, list));
    json_decref(work);
    return 0;
}
