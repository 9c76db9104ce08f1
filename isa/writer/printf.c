/* printf as a call to vprintf, whose format must state each value's width. */
#include <string.h>

#include "isa/kir/forms.h"
#include "isa/writer/writer.h"
#include "util/bits.h"

/* Stores one value after the `used` bytes of the arguments, and gives the size that its conversion
 * needs. */
static const char *store_value(struct writer *writer, struct word buffer, struct operand operand,
                               char letter, unsigned *used)
{
    bool real = strchr("eEfFgGaA", letter), wide = bank_of(operand.type) == BANK_64;
    struct word value = writer_temporary(writer, bank_of(operand.type));
    writer_emit(writer, "mov.%s %s, %s", bank_types[bank_of(operand.type)], value.text,
                writer_source(writer, operand).text);
    if (letter == 'c' ? wide : !wide && (real || letter == 'p')) {
        struct word narrow_or_wide = writer_temporary(writer, wide ? BANK_32 : BANK_64);
        writer_emit(writer, "cvt.%s %s, %s",
                    real   ? "f64.f32"
                    : wide ? "u32.u64"
                           : "u64.u32",
                    narrow_or_wide.text, value.text);
        value = narrow_or_wide;
        wide = !wide;
    }
    unsigned size = wide ? 8 : 4;
    *used = round_up(*used, size) + size;
    writer_emit(writer, "st.local.b%u [%s+%u], %s", 8 * size, buffer.text, *used - size,
                value.text);
    return wide && !real && letter != 'p' ? "ll" : "";
}

void writer_printf(struct writer *writer)
{
    const struct insn *insn = writer->insn;
    const char *kernel = writer->kernel->name, *rest = insn->text;
    size_t number = insn - writer->kernel->insns.items;
    struct word buffer = writer_temporary(writer, BANK_64),
                address = writer_temporary(writer, BANK_64);
    writer_emit(writer, "mov.u64 %s, %s$$arguments", buffer.text, kernel);

    struct text format = {0};
    struct conversion found;
    for (unsigned i = 0, used = 0; printf_conversion(rest, &found); i++, rest = found.letter + 1) {
        const char *size = store_value(writer, buffer, insn->src[i], *found.letter, &used);
        text_add(&format, "%.*s%s%c", (int)(found.size - rest), rest, size, *found.letter);
    }
    text_add(&format, "%s", rest);
    text_add(&writer->formats, ".global .align 1 .b8 %s$$format%zu[%zu]", kernel, number,
             format.length + 1);
    writer_bytes(&writer->formats, (const uint8_t *)format.bytes, format.length + 1);
    text_add(&writer->formats, ";\n");
    free(text_finish(&format));

    writer_emit(writer, "mov.u64 %s, %s$$format%zu", address.text, kernel, number);
    writer_emit(writer, "cvta.global.u64 %s, %s", address.text, address.text);
    writer_emit(writer, "cvta.local.u64 %s, %s", buffer.text, buffer.text);
    text_add(&writer->body,
             "    {\n"
             "    .param .b64 $format;\n"
             "    .param .b64 $arguments;\n"
             "    .param .b32 $count;\n"
             "    st.param.b64 [$format], %s;\n"
             "    st.param.b64 [$arguments], %s;\n"
             "    %scall ($count), vprintf, ($format, $arguments);\n"
             "    }\n",
             address.text, buffer.text, writer->guard.text);
}
