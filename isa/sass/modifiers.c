/* Takes the modifiers of an instruction, and the suffixes of its operands. */
#include <string.h>

#include "isa/sass/lifter.h"

static int place_in_list(const char *name, const char *names)
{
    size_t wanted = strlen(name);
    for (int place = 0; *names; place++) {
        size_t length = strcspn(names, " ");
        if (length == wanted && strncasecmp(names, name, length) == 0)
            return place;
        names += length + (names[length] == ' ');
    }
    return -1;
}

/* Takes the leftmost modifier that is in the list. */
static int take_named(struct lifter *lifter, const char *names, char taken[SASS_WORD_SIZE])
{
    struct sass_insn *insn = &lifter->insn;
    for (unsigned i = 0; i < insn->modifier_count; i++) {
        int place = place_in_list(insn->modifiers[i], names);
        if (place < 0)
            continue;
        memcpy(taken, insn->modifiers[i], SASS_WORD_SIZE);
        insn->modifier_count--;
        memmove(insn->modifiers + i, insn->modifiers + i + 1,
                (insn->modifier_count - i) * sizeof insn->modifiers[0]);
        return place;
    }
    return -1;
}

int take_one_of(struct lifter *lifter, const char *names)
{
    char taken[SASS_WORD_SIZE];
    return take_named(lifter, names, taken);
}

bool take(struct lifter *lifter, const char *modifier)
{
    return take_one_of(lifter, modifier) >= 0;
}

void take_hints(struct lifter *lifter, const char *names)
{
    while (take(lifter, names))
        continue;
}

uint32_t take_flag(struct lifter *lifter, const char *modifier, enum flag flag)
{
    return take(lifter, modifier) ? flag : 0;
}

enum type take_type(struct lifter *lifter, const char *names, enum type otherwise)
{
    char taken[SASS_WORD_SIZE];
    if (take_named(lifter, names, taken) >= 0)
        for (enum type type = 0; type < TYPE_COUNT; type++)
            if (strcasecmp(taken, type_table[type].name) == 0)
                return type;
    return otherwise;
}

enum rounding take_rounding(struct lifter *lifter)
{
    static const enum rounding roundings[] = {ROUND_RN, ROUND_RN, ROUND_RZ, ROUND_RM, ROUND_RP};
    return roundings[1 + take_one_of(lifter, "RN RZ RM RP")];
}

#define AS_LISTED(id, name) name " "

enum comparison take_comparison(struct lifter *lifter)
{
    int place = take_one_of(lifter, COMPARISONS(AS_LISTED));
    return require(lifter, place > 0) ? place : COMPARE_EQ;
}

enum variant take_variant(struct lifter *lifter, const char *names)
{
    char taken[SASS_WORD_SIZE];
    return take_named(lifter, names, taken) < 0 ? VARIANT_NONE
                                                : place_in_list(taken, VARIANTS(AS_LISTED));
}

int take_suffix(struct lifter *lifter, unsigned index, const char *names)
{
    if (index >= lifter->insn.operand_count)
        return -1;
    char *suffix = lifter->insn.operands[index].suffix;
    int place = place_in_list(suffix, names);
    if (place >= 0)
        *suffix = '\0';
    return place;
}
