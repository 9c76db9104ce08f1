/* PTX's special registers, in terms of the IR's. */
#include <stdio.h>

#include "isa/ptx/body.h"
#include "isa/ptx/reserved.h"

enum { ENVIRONMENT_REGISTERS = 32, RESERVED_SCRATCH_OFFSET = 64 };

/* Without a cluster launch, each block is a cluster of its own. */
static const struct {
    const char *names;
    enum special special;
    unsigned shift;
} derived[] = {
    {"%clusterid.x", SPECIAL_CTAID_X},
    {"%clusterid.y", SPECIAL_CTAID_Y},
    {"%clusterid.z", SPECIAL_CTAID_Z},
    {"%nclusterid.x", SPECIAL_NCTAID_X},
    {"%nclusterid.y", SPECIAL_NCTAID_Y},
    {"%nclusterid.z", SPECIAL_NCTAID_Z},
    {"%aggr_smem_size", SPECIAL_TOTAL_SMEM_SIZE},
    {"%globaltimer_lo", SPECIAL_GLOBALTIMER},
    {"%globaltimer_hi", SPECIAL_GLOBALTIMER, 32},
    {"%clock_hi", SPECIAL_CLOCK64, 32},
};

static const struct {
    const char *names;
    enum type type;
    uint32_t value;
} fixed[] = {
    {"%cluster_ctaid.x %cluster_ctaid.y %cluster_ctaid.z %cluster_ctarank", TYPE_U32, 0},
    {"%cluster_nctaid.x %cluster_nctaid.y %cluster_nctaid.z %cluster_nctarank", TYPE_U32, 1},
    {"%tid.w %ctaid.w %ntid.w %nctaid.w", TYPE_U32, 0},
    {"%is_explicit_cluster", TYPE_PRED, 0},
};

static const char unsupported[] =
    "%pm0 %pm1 %pm2 %pm3 %pm4 %pm5 %pm6 %pm7 %pm0_64 %pm1_64 %pm2_64 %pm3_64 %pm4_64 %pm5_64 "
    "%pm6_64 %pm7_64 %current_graph_exec %reserved_smem_offset_begin %reserved_smem_offset_end "
    "%reserved_smem_offset_cap %reserved_smem_offset_0";

static bool is_environment_register(struct token name)
{
    for (unsigned number = 0; number < ENVIRONMENT_REGISTERS; number++) {
        char text[16];
        snprintf(text, sizeof text, "%%envreg%u", number);
        if (token_is(name, text))
            return true;
    }
    return false;
}

/* Cooperative groups keep the scratch space of tiles wider than a warp there. */
static struct operand reserved_shared(struct body *body)
{
    static const char name[] = RESERVED_SHARED_SYMBOL;
    struct declaration declared = {{.text = name, sizeof name - 1},
                                   SPACE_SHARED,
                                   .size = RESERVED_SHARED_BYTES - RESERVED_SCRATCH_OFFSET,
                                   .align = FRAME_ALIGN};
    return ptx_symbol(body->program, &declared, 0);
}

bool ptx_special(struct body *body, struct token name, struct operand *value)
{
    for (unsigned special = 0; special < PTX_SPECIALS; special++) {
        if (token_is(name, special_table[special].name)) {
            *value = operand_special(special);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(derived); i++) {
        if (ptx_listed(derived[i].names, name)) {
            *value = operand_special(derived[i].special);
            if (derived[i].shift)
                *value = COMPUTE(body, OP(SHR, TYPE_U64), *value, NUMBER(derived[i].shift));
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        if (ptx_listed(fixed[i].names, name)) {
            *value = operand_immediate(fixed[i].type, fixed[i].value);
            return true;
        }
    }
    *value = operand_immediate(TYPE_U32, 0);
    if (token_is(name, "%reserved_smem_offset_1"))
        *value = reserved_shared(body);
    else if (ptx_listed(unsupported, name))
        ptx_unsupported(body, "the special register %.*s", TOKEN_TEXT(name));
    else
        return is_environment_register(name);
    return true;
}
