/* Finds the reads that are sure to come too early, such as that of a sum that was never zeroed. */
#include "isa/kir/reader.h"
#include "util/bits.h"

static bool reads_name(const struct insn *insn, uint32_t number)
{
    struct operand *reads[MAX_READS];
    for (unsigned i = insn_reads(insn, reads); i--;)
        if (reads[i]->kind == OPERAND_REGISTER && reads[i]->index == number)
            return true;
    return false;
}

/* Returns 1 + the last instruction that may jump backwards, or 0. */
static uint32_t find_first_writes(struct reader *reader)
{
    uint32_t loops_end = 0;
    for (uint32_t i = reader->kernel->insns.count; i--;) {
        const struct insn *insn = &reader->kernel->insns.items[i];
        for (unsigned d = 0; d < insn->destinations; d++)
            if (insn->dst[d].kind == OPERAND_REGISTER && !reads_name(insn, insn->dst[d].index))
                reader->values.list.items[insn->dst[d].index]->first_write = i + 1;
        if (!loops_end && insn->src[0].kind == OPERAND_LABEL &&
            reader->labels.list.items[insn->src[0].index]->index <= i)
            loops_end = i + 1;
    }
    return loops_end;
}

bool reader_check_first_values(struct reader *reader)
{
    uint32_t loops_end = find_first_writes(reader);
    for (uint32_t i = 0; i < reader->kernel->insns.count; i++) {
        const struct insn *insn = &reader->kernel->insns.items[i];
        struct operand *reads[MAX_READS];
        for (unsigned r = insn_reads(insn, reads); r--;) {
            const struct name *name = reads[r]->kind == OPERAND_REGISTER
                                          ? reader->values.list.items[reads[r]->index]
                                          : NULL;
            if (!name || name->kind != NAME_VALUE ||
                (name->first_write && name->first_write <= max_u64(i, loops_end)))
                continue;
            reader->line = insn->line;
            return error_set(reader->error, ERROR_INPUT,
                             "'%s' is read before it has a value; give it one first, as with mov",
                             name->text);
        }
    }
    return true;
}
