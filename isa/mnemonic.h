/* Between the text of an operation and struct operation, and what its operands must be. */
#pragma once

#include "isa/ir.h"
#include "util/error.h"

/* Reads `add.rn.f32`. The error names the part that is wrong and the nearest valid one. */
bool mnemonic_parse(const char *text, struct operation *operation, struct error *error);

enum { MNEMONIC_SIZE = 96 };
const char *mnemonic_format(struct operation operation, char text[MNEMONIC_SIZE]);

/* The type that a letter of the operation's operand string stands for; TYPE_NONE for `x`. */
enum type operand_letter_type(struct operation operation, char letter);

/* The letter of dst[index] or src[index], or 0 past the last. */
char destination_letter(enum op op, unsigned index);
char source_letter(enum op op, unsigned index);

/* Checks operand counts, kinds and widths against the table. */
bool insn_verify(const struct insn *insn, struct error *error);

/* An instruction as a line of .kir, in a new string. Unnamed registers print as r7 and p0. */
char *insn_format(const struct kernel *kernel, const struct insn *insn);
