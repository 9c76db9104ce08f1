/* Records as JSON, with a line for each config or program. See docs/validation.md. */
#include "validate/record.h"

#include <math.h>
#include <string.h>

#include "report/report.h"
#include "util/file.h"

enum { RECORD_FORMAT = 1 };

struct field {
    const char *key;
    size_t offset;
};

// clang-format off
#define CARD_FIELD(name) {#name, offsetof(struct card, name)}
#define USE_FIELD(name) {#name, offsetof(struct kernel_use, name)}
#define AS_CARD_FIELD(name, attribute) CARD_FIELD(name),

static const struct field card_texts[] = {CARD_FIELD(name), CARD_FIELD(driver), CARD_FIELD(toolkit)};
static const struct field card_counts[] = {CARD_FIELD(memory_bytes), CARD_PROPERTIES(AS_CARD_FIELD) {NULL}};
static const struct field use_counts[] = {
    USE_FIELD(source),     USE_FIELD(threads),      USE_FIELD(dynamic_shared_bytes),
    USE_FIELD(launches),   USE_FIELD(registers),    USE_FIELD(static_shared_bytes),
    USE_FIELD(api_blocks), USE_FIELD(probe_blocks), {NULL},
};
// clang-format on

static void write_counts(json_t *json, const struct field *fields, const void *from)
{
    for (; fields->key; fields++) {
        const uint64_t *count = (const void *)((const char *)from + fields->offset);
        json_object_set_new(json, fields->key, json_integer((json_int_t)*count));
    }
}

static bool read_counts(const json_t *json, const struct field *fields, void *into, uint64_t most,
                        struct error *error)
{
    for (; fields->key; fields++) {
        const json_t *value = json_object_get(json, fields->key);
        uint64_t *count = (void *)((char *)into + fields->offset);
        *count = json_integer_value(value);
        if (!json_is_integer(value) || *count > most)
            return error_set(error, ERROR_INPUT, "'%s' is missing or out of range", fields->key);
    }
    return true;
}

json_t *card_to_json(const struct card *card)
{
    json_t *json = json_object();
    for (size_t i = 0; i < COUNT_OF(card_texts); i++)
        json_object_set_new(json, card_texts[i].key,
                            json_text((const char *)card + card_texts[i].offset));
    write_counts(json, card_counts, card);
    return json;
}

static bool card_from_json(const json_t *json, struct card *card, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(card_texts); i++)
        snprintf((char *)card + card_texts[i].offset, CARD_TEXT_SIZE, "%s",
                 json_text_at(json, card_texts[i].key));
    return read_counts(json, card_counts, card, INT64_MAX, error) || error_prefix(error, "card: ");
}

static json_t *use_to_json(const struct kernel_use *use)
{
    json_t *json = json_pack("{so}", "kernel", json_text(use->name));
    write_counts(json, use_counts, use);
    json_object_set_new(json, "cycles", json_integer(llround(use->cycles)));
    if (use->achieved_occupancy_pct > 0)
        json_object_set_new(json, "achieved_occupancy_pct", json_real(use->achieved_occupancy_pct));
    return json;
}

static bool use_from_json(const json_t *json, struct kernel_use *use, struct error *error)
{
    *use = (struct kernel_use){
        .name = text_copy(json_text_at(json, "kernel")),
        .cycles = json_number_at(json, "cycles"),
        .achieved_occupancy_pct = json_number_at(json, "achieved_occupancy_pct"),
    };
    return read_counts(json, use_counts, use, UINT32_MAX, error) ||
           error_prefix(error, "%s: ", use->name);
}

static json_t *outcome_to_json(const struct outcome *outcome)
{
    json_t *buffers = json_array(), *kernels = json_array();
    EACH_ITEM (buffer, outcome->buffers)
        json_array_append_new(buffers, digest_to_json(buffer));
    EACH_ITEM (use, outcome->kernels)
        json_array_append_new(kernels, use_to_json(use));
    // clang-format off
    return json_pack("{so so so so* si sb so so* so}",
                     "name", json_text(outcome->name),
                     "kernel_hash", hash_to_json(outcome->fingerprint.kernels),
                     "input_hash", hash_to_json(outcome->fingerprint.inputs),
                     "failure", outcome->failure ? json_text(outcome->failure) : NULL,
                     "exit_status", outcome->exit_status,
                     "profiled", outcome->profiled,
                     "buffers", buffers,
                     "printed", outcome->printed.count ? printed_to_json(&outcome->printed) : NULL,
                     "kernels", kernels);
    // clang-format on
}

static bool outcome_from_json(json_t *json, struct outcome *outcome, struct error *error)
{
    *outcome = (struct outcome){.name = text_copy(json_text_at(json, "name"))};
    json_t *kernel_hash, *input_hash, *buffers, *kernels, *printed = NULL, *item;
    const char *failure = NULL;
    int profiled;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{so so s?s si sb so s?o so}", "kernel_hash",
                       &kernel_hash, "input_hash", &input_hash, "failure", &failure, "exit_status",
                       &outcome->exit_status, "profiled", &profiled, "buffers", &buffers, "printed",
                       &printed, "kernels", &kernels))
        return error_set(error, ERROR_INPUT, "%s", problem.text);
    outcome->failure = failure ? text_copy(failure) : NULL;
    outcome->profiled = profiled;
    size_t index;
    json_array_foreach (buffers, index, item)
        if (!digest_from_json(item, LIST_ADD(outcome->buffers), error))
            return false;
    json_array_foreach (kernels, index, item)
        if (!use_from_json(item, LIST_ADD(outcome->kernels), error))
            return false;
    return hash_from_json(kernel_hash, &outcome->fingerprint.kernels, error) &&
           hash_from_json(input_hash, &outcome->fingerprint.inputs, error) &&
           (!printed || printed_from_json(printed, &outcome->printed, error));
}

static bool record_from_json(const json_t *json, struct record *record, struct error *error)
{
    json_t *runs = json_object_get(json, "runs"), *run;
    if (!json_is_array(runs) || !json_object_get(json, "card"))
        return error_set(error, ERROR_INPUT, "this is not a record that --record wrote");
    if (json_number_at(json, "format") != RECORD_FORMAT)
        return error_set(error, ERROR_INPUT, "the record has format %g, and this warpsim reads %d",
                         json_number_at(json, "format"), RECORD_FORMAT);
    size_t index;
    json_array_foreach (runs, index, run)
        if (!outcome_from_json(run, LIST_ADD(record->outcomes), error))
            return error_prefix(error, "%s: ", json_text_at(run, "name"));
    return card_from_json(json_object_get(json, "card"), &record->card, error);
}

bool record_read(const char *path, struct record *record, struct error *error)
{
    *record = (struct record){0};
    json_t *json = json_read(path, error);
    bool ok = json && (record_from_json(json, record, error) || error_prefix(error, "%s: ", path));
    json_decref(json);
    return ok;
}

static void write_line(FILE *out, const char *before, json_t *json)
{
    fputs(before, out);
    json_dumpf(json, out, JSON_COMPACT | JSON_REAL_PRECISION(4));
    json_decref(json);
}

bool record_write(const char *path, const struct record *record, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    fprintf(output.stream, "{\"format\":%d,\n", RECORD_FORMAT);
    write_line(output.stream, "\"card\":", card_to_json(&record->card));
    fputs(",\n\"runs\":[", output.stream);
    EACH_ITEM (outcome, record->outcomes)
        write_line(output.stream, outcome == record->outcomes.items ? "\n" : ",\n",
                   outcome_to_json(outcome));
    fputs("\n]}\n", output.stream);
    return output_commit(&output, error);
}

void record_free(struct record *record)
{
    EACH_ITEM (outcome, record->outcomes)
        outcome_free(outcome);
    free(record->outcomes.items);
}

bool record_find(const struct record *record, const char *name, struct fingerprint fingerprint,
                 struct outcome *outcome, struct error *error)
{
    const struct outcome *namesake = NULL;
    EACH_ITEM (known, record->outcomes) {
        if (known->fingerprint.kernels == fingerprint.kernels &&
            known->fingerprint.inputs == fingerprint.inputs) {
            json_t *json = outcome_to_json(known);
            bool copied = outcome_from_json(json, outcome, error);
            json_decref(json);
            return copied;
        }
        if (strcmp(known->name, name) == 0)
            namesake = known;
    }
    if (!namesake)
        return error_set(error, ERROR_INPUT, "the record has no %s; record it on a GPU", name);
    bool kernels = namesake->fingerprint.kernels != fingerprint.kernels;
    bool inputs = namesake->fingerprint.inputs != fingerprint.inputs;
    return error_set(error, ERROR_INPUT,
                     "the record is stale: the %s changed since it was made; record it again",
                     kernels && inputs ? "kernels and inputs have"
                     : kernels         ? "kernels have"
                                       : "inputs have");
}
