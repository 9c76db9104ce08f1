#include "isa/kir/forms.h"

#include <stdio.h>
#include <string.h>

#include "isa/lanes/mma.h"
#include "isa/mnemonic.h"

// clang-format off

#define F16S "f16 f16x2 "
#define BF16S "bf16 bf16x2 "
#define WHOLES "u8 s8 " INTS
#define WORDS "u32 u64 s32 s64 "
#define TO_WHOLE "rni rzi rmi rpi "
#define ORDER "eq ne lt le gt ge and or xor "
#define ANY_ORDER ORDER "equ neu ltu leu gtu geu num nan "
#define UPDATED "global shared "

/* An operation that has rows here must fit one of them; the others take any mix. The second type is
 * that of the sources, and NULL admits any. */
static const struct form {
    const char *ops, *types, *second_types, *required, *optional;
} forms[] = {
    {"add sub div abs neg min max", INTS "u16x2 s16x2", NULL, "",     ""},
    {"add sub",             "s32",              NULL, "",             "sat"},
    {"mul mad",             "u16 s16 u32 s32",  NULL, "",             "lo hi wide"},
    {"mul mad",             "u64 s64",          NULL, "",             "lo hi"},
    {"mad",                 "s32",              NULL, "hi",           "sat"},
    {"add sub mul fma",     "f32",              NULL, "",             ROUND "ftz sat"},
    {"add sub mul fma div rcp sqrt", "f64",     NULL, "",             ROUND},
    {"add sub mul fma",     F16S,               NULL, "",             "rn ftz sat"},
    {"fma",                 F16S,               NULL, "",             "rn ftz relu"},
    {"add sub mul fma",     BF16S,              NULL, "",             "rn relu"},
    {"div rcp sqrt",        "f32",              NULL, "",             ROUND "approx full ftz"},
    {"rcp",                 "f64",              NULL, "ftz",          ROUND "approx"},
    {"ex2",                 "f32",              NULL, "",             "approx ftz"},
    {"ex2",                 F16S,               NULL, "",             "approx"},
    {"ex2",                 BF16S,              NULL, "ftz",          "approx"},
    {"abs neg min max",     F16S "f32",         NULL, "",             "ftz NaN"},
    {"abs neg min max",     BF16S,              NULL, "",             "NaN"},
    {"abs neg min max",     "f64",              NULL, "",             ""},
    {"min max",             F16S "f32",         NULL, "xorsign abs",  "ftz NaN"},
    {"min max",             BF16S,              NULL, "xorsign abs",  "NaN"},
    {"min max",             "s32 s16x2",        NULL, "",             "relu"},
    {"shf bmsk szext",      NULL,               NULL, "wrap",         "l r"},
    {"shf bmsk szext",      NULL,               NULL, "clamp",        "l r"},

    {"setp", BITS,                      NULL,                   "", "eq ne and or xor"},
    {"setp", INTS,                      NULL,                   "", ORDER},
    {"setp", F16S "f32",                NULL,                   "", ANY_ORDER "ftz"},
    {"setp", BF16S "f64",               NULL,                   "", ANY_ORDER},
    {"set",  "u32 s32 f32 f16 bf16",    BITS,                   "", "eq ne and or xor"},
    {"set",  "u32 s32 f32 f16 bf16",    INTS,                   "", ORDER},
    {"set",  "u32 s32 f32 f16",         "f32",                  "", ANY_ORDER "ftz"},
    {"set",  "u32 s32 f32 f16 bf16",    REALS,                  "", ANY_ORDER},
    {"set",  "u16 s16 u32 s32 f16",     "f16",                  "", ANY_ORDER "ftz"},
    {"set",  "u16 s16 u32 s32 bf16",    "bf16",                 "", ANY_ORDER},
    {"set",  "bf16",                    "f16",                  "", ANY_ORDER},
    {"set",  "u32 s32 f16x2",           "f16x2",                "", ANY_ORDER "ftz"},
    {"set",  "u32 s32 bf16x2",          "bf16x2",               "", ANY_ORDER},

    {"cvt",  WHOLES,                    WHOLES,                 "", "sat"},
    {"cvt",  WHOLES "f32",              "f32",                  "", TO_WHOLE "ftz sat"},
    {"cvt",  WHOLES "f64",              "f64",                  "", TO_WHOLE "sat"},
    {"cvt",  WHOLES "f16",              "f16",                  "", TO_WHOLE "sat"},
    {"cvt",  INTS "bf16",               "bf16",                 "", TO_WHOLE},
    {"cvt",  "f32",                     WHOLES "f64",           "", ROUND "ftz sat"},
    {"cvt",  "f16 f64",                 WHOLES,                 "", ROUND "sat"},
    {"cvt",  "f16",                     "f64",                  "", ROUND "sat"},
    {"cvt",  "f16",                     "f32",                  "", ROUND "ftz sat"},
    {"cvt",  "f16",                     "bf16",                 "", ROUND},
    {"cvt",  "bf16",                    INTS "f16 f64",         "", ROUND},
    {"cvt",  "bf16",                    "f32",                  "", ROUND "ftz"},
    {"cvt",  "f32",                     "f16",                  "", "ftz sat"},
    {"cvt",  "f32",                     "bf16",                 "", ROUND "ftz"},
    {"cvt",  "f64",                     "f32",                  "", "ftz sat"},
    {"cvt",  "f64",                     "f16",                  "", "sat"},
    {"cvt",  "f64",                     "bf16",                 "", ROUND},
    {"cvt",  HALVES,                    "f32",                  "", "rn rz relu satfinite"},
    {"cvt",  "tf32",                    "f32",                  "", "rna satfinite"},
    {"cvt",  "tf32",                    "f32",                  "", "rn rz relu"},
    {"cvt",  "e4m3x2 e5m2x2",           "f32 f16x2",   "satfinite", "rn relu"},
    {"cvt",  "f16x2",                   "e4m3x2 e5m2x2",        "", "rn relu"},

    {"vote",                "pred",             NULL, "",             "all any uni"},
    {"vote",                "b32",              NULL, "",             "ballot"},
    {"redux",               NULL,               NULL, "",             "and or xor"},
    {"redux",               "u32 s32",          NULL, "",             "add min max"},
    {"bar.red",             "pred",             NULL, "",             "and or"},
    {"bar.red",             "u32",              NULL, "",             "popc"},
    {"mma",                 "f16 f32",          "f16",   "",          "m16n8k8 m16n8k16"},
    {"mma",                 "f32",              "bf16",  "",          "m16n8k8 m16n8k16"},
    {"mma",                 "f32",              "tf32",  "",          "m16n8k4 m16n8k8"},
    {"mma",                 "f64",              "f64",   "",          "m8n8k4 m16n8k4 m16n8k8 m16n8k16 " ROUND},
    {"mma",                 "s32",              "s8 u8", "",          "m8n8k16 m16n8k16 m16n8k32 satfinite"},

    {"ld",                  NULL,               NULL, "",             ANY_SPACE},
    {"ld",                  NULL,               NULL, "",             "global shared volatile"},
    {"ld",                  NULL,               NULL, "",             "global cg"},
    {"ld",                  NULL,               NULL, "global",       "nc cg"},
    {"st",                  NULL,               NULL, "",             "local"},
    {"st",                  NULL,               NULL, "",             "global shared volatile"},
    {"atom red",            "b32 b64 " WORDS,   NULL, "",             UPDATED "and or xor exch cas"},
    {"atom red",            REALS "b16",        NULL, "cas",          UPDATED},
    {"atom red",            REALS,              NULL, "exch",         UPDATED},
    {"atom red",            WORDS,              NULL, "",             UPDATED "add min max"},
    {"atom red",            FLOATS,             NULL, "add",          UPDATED},
    {"atom red",            "u32",              NULL, "",             UPDATED "inc dec"},
    {"cvta isspacep",       NULL,               NULL, "",             "global shared local const to"},
};

// clang-format on

static unsigned count_words(const char *list)
{
    return (*list != '\0') + (strchr(list, ' ') != NULL); /* no form requires more than two */
}

static bool has_types(const struct form *form, struct operation operation)
{
    const char *second = type_table[operation.second_type].name;
    const char *third = type_table[operation.third_type].name;
    return (!form->types || word_listed(form->types, type_table[operation.type].name)) &&
           (!form->second_types || (word_listed(form->second_types, second) &&
                                    (!*third || word_listed(form->second_types, third))));
}

static bool has_modifiers(const struct form *form, struct operation operation)
{
    char text[MNEMONIC_SIZE], *rest = NULL;
    operation.type = operation.second_type = operation.third_type = TYPE_NONE;
    mnemonic_format(operation, text);
    unsigned required = 0;
    for (char *word = strtok_r(text + strlen(op_table[operation.op].name), ".", &rest); word;
         word = strtok_r(NULL, ".", &rest)) {
        if (word_listed(form->required, word))
            required++;
        else if (!word_listed(form->optional, word))
            return false;
    }
    return required == count_words(form->required);
}

static enum rounding conversion_rounding(struct operation operation)
{
    const struct type_info *to = &type_table[operation.type];
    const struct type_info *from = &type_table[operation.second_type];
    if (to->kind != KIND_FLOAT)
        return from->kind == KIND_FLOAT ? ROUND_RZI : ROUND_NONE;
    bool exact =
        to == from || (from->kind == KIND_FLOAT && to->elements == 1 && to->bits > from->bits);
    return exact ? ROUND_NONE : ROUND_RN;
}

/* Only where the operation's cost or meaning would otherwise be in doubt. */
static enum rounding usual_rounding(struct operation operation)
{
    const char *modifiers = op_table[operation.op].modifiers;
    if (operation.op == OP_CVT)
        return conversion_rounding(operation);
    if (type_table[operation.type].kind != KIND_FLOAT || !word_listed(modifiers, "approx"))
        return ROUND_NONE;
    return word_listed(modifiers, "rn") ? ROUND_RN : ROUND_APPROX;
}

static bool no_such_form(struct operation operation, struct error *error)
{
    char text[MNEMONIC_SIZE];
    error_set(error, ERROR_INPUT, "a GPU has no %s", mnemonic_format(operation, text));
    const char *lead = "; with these types it takes";
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (!word_listed(form->ops, op_table[operation.op].name) || !has_types(form, operation))
            continue;
        if (*form->required)
            error_append(error, "%s (%s) with", lead, form->required);
        error_append(error, "%s %s%s", *form->required ? "" : lead,
                     *form->optional ? "any of: " : "no other modifier", form->optional);
        lead = "; or";
    }
    return false;
}

bool kir_form_settle(struct operation *operation, struct error *error)
{
    if (op_has(operation->op, INTERNAL))
        return error_set(error, ERROR_INPUT, "%s is internal to warpsim; a kernel cannot name it",
                         op_table[operation->op].name);
    if (!operation->round)
        operation->round = usual_rounding(*operation);
    bool restricted = false;
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (!word_listed(form->ops, op_table[operation->op].name))
            continue;
        if (has_types(form, *operation) && has_modifiers(form, *operation))
            return true;
        restricted = true;
    }
    return !restricted || no_such_form(*operation, error);
}

struct fragments mma_fragments(struct operation operation)
{
    struct mma_shape shape = mma_shape_of(operation);
    return (struct fragments){operation.type == TYPE_F16 ? TYPE_F16X2 : operation.type,
                              shape.a_operands, shape.b_operands, shape.c_operands};
}

enum type result_type(struct operation operation, unsigned index)
{
    return operation.op == OP_MMA
               ? mma_fragments(operation).result
               : operand_letter_type(operation, destination_letter(operation.op, index));
}

static bool check_mma(const struct insn *insn, struct error *error)
{
    struct fragments wanted = mma_fragments(insn->operation);
    if (insn->destinations == wanted.c && insn_sources(insn) == wanted.a + wanted.b + wanted.c)
        return true;
    return error_set(error, ERROR_INPUT,
                     "this mma takes %u values for D, %u for A, %u for B and %u for C", wanted.c,
                     wanted.a, wanted.b, wanted.c);
}

bool printf_conversion(const char *text, struct conversion *conversion)
{
    while ((text = strchr(text, '%')) && text[1] == '%')
        text += 2;
    if (!text)
        return false;
    *conversion = (struct conversion){text, text + 1 + strspn(text + 1, "-+ #0123456789.*")};
    conversion->letter = conversion->size + strspn(conversion->size, "hlz");
    for (; text < conversion->size; text++)
        conversion->stars += *text == '*';
    return true;
}

static bool check_printf(const struct insn *insn, struct error *error)
{
    unsigned wanted = 0, given = insn_sources(insn);
    struct conversion found;
    for (const char *at = insn->text; printf_conversion(at, &found); at = found.letter + 1) {
        if (!*found.letter || !strchr("diuoxXcpeEfFgGaA", *found.letter) || found.stars)
            return error_set(error, ERROR_INPUT, "printf cannot format '%.*s'",
                             (int)(found.letter + 1 - found.start), found.start);
        wanted++;
    }
    for (unsigned i = 0; i < given; i++)
        if (insn->src[i].type == TYPE_PRED ||
            (type_table[insn->src[i].type].kind == KIND_FLOAT && insn->src[i].type != TYPE_F32 &&
             insn->src[i].type != TYPE_F64))
            return error_set(error, ERROR_INPUT,
                             "printf cannot format value %u, of type %s; use %s first", i + 1,
                             type_table[insn->src[i].type].name,
                             insn->src[i].type == TYPE_PRED ? "selp" : "cvt");
    return wanted == given ||
           error_set(error, ERROR_INPUT, "printf's format needs %u values, not %u", wanted, given);
}

static bool check_barrier(const struct insn *insn, struct error *error)
{
    const struct operand *number = &insn->src[0], *threads = &insn->src[1];
    if (number->kind == OPERAND_IMMEDIATE && number->value > 15)
        return error_set(error, ERROR_INPUT, "barriers are numbered from 0 to 15");
    if (threads->kind == OPERAND_IMMEDIATE &&
        (threads->value % WARP_LANES || (!threads->value && insn->operation.op == OP_BAR_ARRIVE)))
        return error_set(error, ERROR_INPUT, "a barrier counts threads in whole warps of 32");
    return true;
}

static bool check_copy(const struct insn *insn, struct error *error)
{
    uint64_t size = insn->src[0].value;
    return size == 16 || ((size == 4 || size == 8) && !(insn->operation.flags & FLAG_CG)) ||
           error_set(error, ERROR_INPUT, "cp.async copies 4, 8 or 16 bytes, and with .cg only 16");
}

bool kir_form_check(const struct insn *insn, struct error *error)
{
    struct operation operation = insn->operation;
    bool second_result = insn->dst[1].kind != OPERAND_NONE;
    switch (operation.op) {
    case OP_MMA: return check_mma(insn, error);
    case OP_PRINTF: return check_printf(insn, error);
    case OP_CP_ASYNC: return check_copy(insn, error);
    case OP_BAR_SYNC:
    case OP_BAR_ARRIVE:
    case OP_BAR_RED: return check_barrier(insn, error);
    case OP_LD:
    case OP_ST:
        return (insn->destinations + insn_sources(insn)) * type_table[operation.type].bits <= 128 ||
               error_set(error, ERROR_INPUT, "one access moves at most 16 bytes");
    case OP_LOP3:
        return insn->src[3].value <= 0xff ||
               error_set(error, ERROR_INPUT, "lop3's truth table has 8 bits");
    case OP_ADD:
        return !(operation.flags & FLAG_SAT) || insn_sources(insn) == 2 ||
               error_set(error, ERROR_INPUT, "add.sat takes 2 sources");
    case OP_MATCH:
        return !second_result || operation.variant == VARIANT_ALL ||
               error_set(error, ERROR_INPUT, "match.any gives no predicate");
    default: return true;
    }
}
