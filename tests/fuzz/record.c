/* The reader of records. */
#include "validate/record.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {0};
    struct record record;
    if (fuzz_explained(record_read(fuzz_file(bytes, size), &record, &error), &error)) {
        EACH_ITEM (outcome, record.outcomes) {
            struct outcome copy = {0};
            record_find(&record, outcome->name, outcome->fingerprint, &copy, &error);
            outcome_free(&copy);
        }
    }
    record_free(&record);
    return 0;
}
