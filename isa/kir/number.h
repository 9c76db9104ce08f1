/* Numbers as a .kir file spells them. */
#pragma once

#include "isa/ops.h"
#include "util/error.h"

/* Whether a word that looks like a name is a number: inf, nan, true or false. */
bool kir_word_is_number(const char *word);

/* The type of a number whose place has none. */
enum type kir_number_type(const char *text, bool negative);

/* The bits of the number as a value of the type. */
bool kir_number_parse(const char *text, bool negative, enum type type, uint64_t *bits,
                      struct error *error);

enum { NUMBER_SIZE = 40 };
const char *kir_number_format(enum type type, uint64_t bits, char text[NUMBER_SIZE]);
