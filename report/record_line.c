/* The line is a head, the name and the range, all as letters, and then the two texts of JSON. */
#include "report/record_line.h"

#include <string.h>

#include "report/letters.h"

struct head {
    struct record_numbers numbers;
    size_t name_bytes, range_bytes, counters_bytes, entry_bytes;
};

void record_line_add(struct text *line, const struct work_record *record)
{
    struct head head = {record->numbers, strlen(record->name), strlen(record->range),
                        strlen(record->policy_counters), strlen(record->entry)};
    letters_add(line, &head, sizeof head);
    letters_add(line, record->name, head.name_bytes);
    letters_add(line, record->range, head.range_bytes);
    text_append(line, record->policy_counters, head.counters_bytes);
    text_append(line, record->entry, head.entry_bytes);
}

static bool fills_line(const struct head *head, size_t length)
{
    return head->name_bytes < length && head->range_bytes < length &&
           head->counters_bytes < length && head->entry_bytes < length &&
           2 * (sizeof *head + head->name_bytes + head->range_bytes) + head->counters_bytes +
                   head->entry_bytes ==
               length;
}

static char *take_letters(const char **at, size_t size)
{
    char *text = alloc_zeroed(size + 1, 1);
    letters_read(*at, text, size);
    *at += 2 * size;
    return text;
}

bool record_line_read(const char *line, size_t length, struct work_record *record)
{
    struct head head;
    if (length < 2 * sizeof head)
        return false;
    letters_read(line, &head, sizeof head);
    if (!fills_line(&head, length) || head.numbers.list >= WORK_LISTS)
        return false;
    const char *at = line + 2 * sizeof head;
    record->numbers = head.numbers;
    record->name = take_letters(&at, head.name_bytes);
    record->range = take_letters(&at, head.range_bytes);
    record->policy_counters = text_slice(at, head.counters_bytes);
    record->entry = text_slice(at + head.counters_bytes, head.entry_bytes);
    return true;
}
