/* Between the text of an operation and struct operation, and what its operands must be. */
#pragma once

#include "isa/ir.h"
#include "util/bits.h"
#include "util/error.h"

/* Reads `add.rn.f32`, and passes over what PTX adds that the IR has no use for (.sync, .v4). The
 * error names the part that is wrong and the nearest valid one. */
bool mnemonic_parse(const char *text, struct operation *operation, struct error *error);

enum type type_named(const char *word); /* TYPE_NONE when it names none */

/* Whether a list such as op_info.types, with spaces between its words, has this one. */
bool word_listed(const char *list, const char *word);

enum { MNEMONIC_SIZE = 96 };
const char *mnemonic_format(struct operation operation, char text[MNEMONIC_SIZE]);

ALWAYS_INLINE enum type twice_as_wide(enum type type)
{
    switch (type) {
    case TYPE_U16: return TYPE_U32;
    case TYPE_S16: return TYPE_S32;
    case TYPE_U32: return TYPE_U64;
    case TYPE_S32: return TYPE_S64;
    default: return type;
    }
}

/* The type that a letter of the operation's operand string stands for; TYPE_NONE for `x`. */
ALWAYS_INLINE enum type operand_letter_type(struct operation operation, char letter)
{
    switch (letter) {
    case 't': return operation.type;
    case 's': return operation.second_type;
    case 'w':
        return operation.variant == VARIANT_WIDE ? twice_as_wide(operation.type) : operation.type;
    case 'u':
    case 'i':
    case 'M': return TYPE_U32;
    case 'q': return TYPE_U64;
    case 'p': return TYPE_PRED;
    default: return TYPE_NONE;
    }
}

/* The letter of dst[index] or src[index], or 0 past the last. */
char destination_letter(enum op op, unsigned index);
char source_letter(enum op op, unsigned index);

/* How many operands an operation takes. A vector has 1, 2 or 4. */
struct operand_count {
    unsigned least, most;
    bool vector;
};

struct operand_count destination_count(struct operation operation);
struct operand_count source_count(struct operation operation);
unsigned op_addresses(enum op op);
enum space address_space(struct operation operation, unsigned which); /* of at[which] */

/* Whether values of two types take the same registers, and those in words: "a 64-bit value". */
bool types_fit(enum type one, enum type other);
const char *type_width_name(enum type type);

/* Checks operand counts, kinds and widths against the table. */
bool insn_verify(const struct insn *insn, struct error *error);

/* An instruction as a line of .kir, in a new string. Unnamed registers print as r7 and p0. */
char *insn_format(const struct kernel *kernel, const struct insn *insn);
