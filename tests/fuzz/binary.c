/* The readers of fatbins and cubins. nvdisasm is not ours and is slow to start, so these two
 * functions stand in for it, and every function that it lists only exits. */
#include "isa/fatbin.h"
#include "isa/sass/reader.h"
#include "tests/fuzz/fuzz.h"
#include "util/text.h"

bool disassembler_found(struct error *error)
{
    (void)error;
    return true;
}

char *disassemble(const struct cubin *cubin, const char *functions, struct error *error)
{
    (void)functions, (void)error;
    struct text listing = {0};
    EACH_ITEM (section, cubin->sections)
        if (section->address)
            text_add(&listing, "\t.section\t%.999s,\"ax\",@progbits\n /*0000*/ EXIT ;\n",
                     section->name);
    return text_finish(&listing);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {0};
    fuzz_module(cubin_read("input", bytes, size, &error), &error);
    fuzz_module(fatbin_read("input", bytes, size, ISA_SASS, &error), &error);
    fuzz_module(fatbin_read("input", bytes, size, ISA_PTX, &error), &error);
    cubin_registers(bytes, size, "k");
    return 0;
}
