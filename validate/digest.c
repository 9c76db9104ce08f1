/* Hashing, sampling and comparing arrays, and their form in a record. */
#include "validate/digest.h"

#include <inttypes.h>
#include <string.h>

#include "report/report.h"
#include "util/alloc.h"
#include "util/bits.h"
#include "util/text.h"

enum { LEAST_SAMPLES_WITH_TOLERANCE = 128 };

static const char HEX_DIGITS[] = "0123456789abcdefABCDEF";

static bool is_approximate(struct tolerance tolerance)
{
    return tolerance.by_value || tolerance.ulps || tolerance.relative > 0 || tolerance.absolute > 0;
}

/* One place in each of `kept` equal stretches, scattered so that no stride hides from them all. */
static uint64_t sample_index(uint64_t sample, uint64_t kept, uint64_t count)
{
    uint64_t start = (unsigned __int128)sample * count / kept;
    uint64_t end = (unsigned __int128)(sample + 1) * count / kept;
    return start + scramble(sample) % (end - start);
}

struct digest digest_of(const char *name, enum type type, struct tolerance tolerance, void *values,
                        uint64_t count)
{
    if (tolerance.unordered)
        elements_sort(type, values, count);
    return (struct digest){
        .name = text_copy(name),
        .type = type,
        .count = count,
        .hash = hash_bytes(HASH_SEED, values, count * element_size(type)),
        .kept = count,
        .values = values,
        .tolerance = tolerance,
    };
}

void digest_free(struct digest *digest)
{
    free(digest->name);
    free(digest->values);
}

void digest_trim(struct digest *digest, uint64_t samples)
{
    if (is_approximate(digest->tolerance))
        samples = max_u64(samples, LEAST_SAMPLES_WITH_TOLERANCE);
    if (digest->kept != digest->count || samples >= digest->count)
        return;
    size_t size = element_size(digest->type);
    char *kept = alloc_zeroed(samples + 1, size);
    for (uint64_t i = 0; i < samples; i++)
        memcpy(kept + i * size,
               (char *)digest->values + sample_index(i, samples, digest->count) * size, size);
    free(digest->values);
    digest->values = kept;
    digest->kept = samples;
}

static struct differences compare_kept(const struct digest *simulated, const struct digest *native)
{
    struct differences differences = {0};
    for (uint64_t i = 0; i < native->kept; i++) {
        uint64_t index = sample_index(i, native->kept, native->count);
        uint64_t got = element_bits(simulated->type, simulated->values, index);
        uint64_t wanted = element_bits(simulated->type, native->values, i);
        if (elements_agree(simulated->type, simulated->tolerance, got, wanted))
            continue;
        if (differences.count < DIFFERENCES_SHOWN) {
            differences.first[differences.count].index = index;
            differences.first[differences.count].got = got;
            differences.first[differences.count].wanted = wanted;
        }
        differences.count++;
    }
    return differences;
}

static void print_value(struct text *text, enum type type, uint64_t bits)
{
    char value[ELEMENT_TEXT_SIZE];
    text_add(text, "%s (0x%0*" PRIx64 ")", element_format(type, bits, value),
             2 * (int)element_size(type), bits);
}

static char *describe(const struct differences *differences, const struct digest *simulated,
                      const struct digest *native)
{
    struct text text = {0};
    text_add(&text, "%" PRIu64 " of %" PRIu64 " %svalues differ%s", differences->count,
             native->kept, native->kept < native->count ? "sampled " : "",
             simulated->tolerance.unordered ? " after sorting" : "");
    for (uint64_t i = 0; i < min_u64(differences->count, DIFFERENCES_SHOWN); i++) {
        text_add(&text, "\n[%" PRIu64 "] simulator ", differences->first[i].index);
        print_value(&text, simulated->type, differences->first[i].got);
        text_add(&text, ", GPU ");
        print_value(&text, simulated->type, differences->first[i].wanted);
    }
    return text_finish(&text);
}

char *digest_compare(const struct digest *simulated, const struct digest *native,
                     uint64_t *compared)
{
    *compared = 0;
    if (simulated->count != native->count ||
        element_size(simulated->type) != element_size(native->type))
        return text_format("%" PRIu64 " bytes in the simulator, %" PRIu64 " on the GPU",
                           simulated->count * element_size(simulated->type),
                           native->count * element_size(native->type));
    bool same_hash = simulated->hash == native->hash;
    bool by_samples = !same_hash && is_approximate(simulated->tolerance) && native->kept;
    *compared = by_samples ? native->kept : native->count;
    struct differences differences = compare_kept(simulated, native);
    if (differences.count)
        return describe(&differences, simulated, native);
    if (same_hash || by_samples)
        return NULL;
    return text_format("the values differ: hash %016" PRIx64 " in the simulator, %016" PRIx64
                       " on the GPU, though the %" PRIu64 " of %" PRIu64
                       " that the record keeps agree",
                       simulated->hash, native->hash, native->kept, native->count);
}

json_t *hash_to_json(uint64_t hash)
{
    return json_sprintf("%016" PRIx64, hash);
}

bool hash_from_json(const json_t *json, uint64_t *hash, struct error *error)
{
    const char *text = json_string_value(json);
    if (!text || strlen(text) != 16 || strspn(text, HEX_DIGITS) != 16)
        return error_set(error, ERROR_INPUT, "a hash must be 16 hexadecimal digits");
    *hash = strtoull(text, NULL, 16);
    return true;
}

json_t *digest_to_json(const struct digest *digest)
{
    json_t *json = json_pack("{so ss sI so}", "name", json_text(digest->name), "type",
                             type_table[digest->type].name, "count", (json_int_t)digest->count,
                             "hash", hash_to_json(digest->hash));
    if (!digest->kept)
        return json;
    int digits = 2 * (int)element_size(digest->type);
    char *text = alloc_zeroed(digest->kept + 1, digits + 1), *end = text;
    for (uint64_t i = 0; i < digest->kept; i++)
        end += sprintf(end, "%s%0*" PRIx64, i ? " " : "", digits,
                       element_bits(digest->type, digest->values, i));
    json_object_set_new(json, "samples", json_string(text));
    free(text);
    return json;
}

static bool read_samples(const char *text, struct digest *digest, struct error *error)
{
    size_t size = element_size(digest->type), digits = 2 * size;
    digest->values = alloc_zeroed(strlen(text) / digits + 1, size);
    for (; *text; text += digits + (text[digits] == ' ')) {
        if (strspn(text, HEX_DIGITS) != digits)
            return error_set(error, ERROR_INPUT, "a sample must be %zu hexadecimal digits", digits);
        uint64_t bits = strtoull(text, NULL, 16);
        memcpy((char *)digest->values + digest->kept++ * size, &bits, size);
    }
    return digest->kept <= digest->count ||
           error_set(error, ERROR_INPUT, "it has more samples than values");
}

bool digest_from_json(json_t *json, struct digest *digest, struct error *error)
{
    *digest = (struct digest){0};
    const char *name, *type, *samples = "";
    json_int_t count;
    json_t *hash;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{ss ss sI so s?s}", "name", &name, "type", &type,
                       "count", &count, "hash", &hash, "samples", &samples))
        return error_set(error, ERROR_INPUT, "a buffer: %s", problem.text);
    digest->name = text_copy(name);
    digest->count = count;
    return (element_type(type, &digest->type, error) &&
            hash_from_json(hash, &digest->hash, error) && read_samples(samples, digest, error)) ||
           error_prefix(error, "%s: ", name);
}
