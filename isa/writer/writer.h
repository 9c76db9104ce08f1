/* What the parts of the PTX writer share. */
#pragma once

#include "isa/ir.h"
#include "util/text.h"

/* PTX's kinds of register. A named value of 8 or 16 bits is kept in 32, as in the IR. */
enum bank { BANK_PRED, BANK_16, BANK_32, BANK_64, BANK_COUNT };

extern const char *const bank_types[BANK_COUNT], *const bank_suffixes[BANK_COUNT];

/* An operand as PTX spells it. */
struct word {
    char text[48];
};

struct writer {
    const struct kernel *kernel;
    const struct insn *insn;
    struct text body, formats; /* printf's formats are variables of the module */
    struct word guard;         /* stands before every line of the instruction */
    uint32_t temporaries[BANK_COUNT];
};

/* operands.c. A function that gives a word first emits whatever computes it. */
__attribute__((format(printf, 1, 2))) struct word word_format(const char *format, ...);
__attribute__((format(printf, 2, 3))) void writer_emit(struct writer *writer, const char *format,
                                                       ...);
enum bank bank_of(enum type type);
struct word writer_temporary(struct writer *writer, enum bank bank);
struct word writer_parameter(enum type type, uint64_t offset);
struct word writer_source(struct writer *writer, struct operand operand);
struct word writer_address(struct writer *writer, const struct address *at, enum space space);

/* Where a result of the type is to be computed; writer_keep then moves a narrow one to its name. */
struct word writer_result(struct writer *writer, struct operand operand, enum type type);
void writer_keep(struct writer *writer, struct operand operand, struct word result);

void writer_symbol_name(struct text *text, const struct kernel *kernel,
                        const struct symbol *symbol);
void writer_bytes(struct text *text, const uint8_t *bytes, size_t count); /* ` = {1, 2}` */

/* instruction.c */
void writer_instruction(struct writer *writer);

/* printf.c */
void writer_printf(struct writer *writer);
