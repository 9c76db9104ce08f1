/* A module's variables and their initialisers. */
#include "isa/ptx/reader.h"
#include "util/bits.h"

/* A few braces could otherwise ask for any amount of zeros. */
enum { MAX_INITIAL_BYTES = 1 << 28, FREE_PADDING = 1 << 16, PADDING_PER_CHARACTER = 1 << 10 };

struct initialiser {
    struct reader *reader;
    struct lexer *lexer;
    const struct declaration *declared;
    struct variable *variable;
};

static void store(struct initialiser *init, uint64_t offset, uint64_t bits, unsigned size)
{
    struct variable *variable = init->variable;
    size_t characters = init->lexer->token.text - init->declared->name.text;
    if (init->lexer->failed || !bits)
        return;
    if (offset >= min_u64(MAX_INITIAL_BYTES, FREE_PADDING + characters * PADDING_PER_CHARACTER)) {
        ptx_fail(init->lexer, "the initialiser of '%s' is too large", variable->name);
        return;
    }
    while (variable->initial.count < offset)
        *LIST_ADD(variable->initial) = 0;
    for (unsigned i = 0; i < size; i++)
        *LIST_ADD(variable->initial) = bits >> 8 * i;
}

/* name, name+4 or generic(name)+4 */
static void read_address(struct initialiser *init, struct relocation relocation)
{
    struct lexer *lexer = init->lexer;
    bool generic = ptx_accept(lexer, "generic");
    if (generic)
        ptx_expect(lexer, "(");
    struct token name = ptx_expect_name(lexer);
    if (generic)
        ptx_expect(lexer, ")");
    if (ptx_listed("+ -", lexer->token))
        relocation.addend = (int64_t)ptx_expression(lexer).bits;

    const struct binding *target = ptx_find(init->reader->names, name);
    if (target && target->kind == BOUND_FUNCTION) {
        init->reader->functions.items[target->index].address_taken = true;
        store(init, relocation.offset,
              function_address(target->index) >> relocation.shift & low_bits(8 * relocation.size),
              relocation.size);
    } else if (target && target->kind == BOUND_SYMBOL && target->declared.space != SPACE_SHARED) {
        relocation.target = target->index;
        relocation.generic = generic;
        *LIST_ADD(init->variable->relocations) = relocation;
    } else {
        ptx_fail(lexer, "'%.*s' is not a function, or a global or constant variable, of this file",
                 TOKEN_TEXT(name));
    }
}

static bool at_address(const struct lexer *lexer)
{
    return lexer->token.kind == TOKEN_WORD && !ptx_at(lexer, "WARP_SZ");
}

static void read_element(struct initialiser *init, uint64_t offset)
{
    struct lexer *lexer = init->lexer;
    const struct type_info *type = &type_table[init->declared->type];
    if (at_address(lexer)) {
        read_address(init, (struct relocation){offset, .size = type->bits / 8});
        return;
    }
    struct ptx_number number = ptx_expression(lexer);
    if (number.bits && ptx_accept(lexer, "(")) { /* 0xff00(x) is the second byte of x */
        uint8_t shift = lowest_bit(number.bits);
        if (at_address(lexer))
            read_address(init, (struct relocation){offset, .size = 1, .shift = shift});
        else
            store(init, offset, ptx_expression(lexer).bits >> shift & 0xff, 1);
        ptx_expect(lexer, ")");
        return;
    }
    bool is_float = type->kind == KIND_FLOAT && number.bits;
    store(init, offset, ptx_number_bits(lexer, number, is_float, type->bits), type->bits / 8);
}

/* A vector's lanes are one more dimension. */
static uint64_t extent(const struct declaration *declared, unsigned level)
{
    return level < declared->rank ? declared->dimensions[level] : declared->lanes;
}

/* Returns how many bytes the list spans. */
static uint64_t read_list(struct initialiser *init, unsigned level, uint64_t offset)
{
    const struct declaration *declared = init->declared;
    unsigned levels = declared->rank + (declared->lanes > 1);
    uint64_t stride = type_table[declared->type].bits / 8, count = 0;
    if (level == levels) {
        read_element(init, offset);
        return stride;
    }
    for (unsigned inner = level + 1; inner < levels; inner++)
        stride = min_u64(stride * min_u64(extent(declared, inner), UINT32_MAX), UINT32_MAX);
    ptx_expect(init->lexer, "{");
    while (!ptx_at(init->lexer, "}") && (!count || ptx_accept(init->lexer, ","))) {
        if (!stride || (count == extent(declared, level) && (count || level)))
            ptx_fail(init->lexer, "'%s' has too many initial values", init->variable->name);
        read_list(init, level + 1, offset + stride * count++);
    }
    ptx_expect(init->lexer, "}");
    return stride * count;
}

static void define_variable(struct module *module, struct lexer *lexer, struct binding *binding)
{
    struct reader *reader = module->reader;
    const struct declaration *declared = &binding->declared;
    binding->index = module->variables.count;
    struct variable *variable = LIST_ADD(module->variables);
    *variable = (struct variable){text_slice(declared->name.text, declared->name.length),
                                  declared->space, declared->size, declared->align};
    if (ptx_accept(lexer, "=")) {
        struct initialiser init = {reader, lexer, declared, variable};
        variable->size = max_u64(variable->size, read_list(&init, 0, 0));
    }
    if (variable->space != SPACE_CONST)
        return;
    uint64_t offset = round_up(reader->constant_bytes, variable->align);
    reader->constant_bytes = offset + variable->size;
    variable->offset = USER_BANK * CONST_BANK_SIZE + offset;
    if (reader->constant_bytes > CONST_BANK_SIZE)
        ptx_fail(lexer, "'%s' ends past the %d bytes of constant memory", variable->name,
                 CONST_BANK_SIZE);
}

void ptx_read_variables(struct module *module, struct lexer *lexer, bool is_extern)
{
    struct reader *reader = module->reader;
    struct declaration type = ptx_declaration_type(lexer);
    bool in_memory = type.type && (type.space == SPACE_GLOBAL || type.space == SPACE_CONST);
    do {
        struct declaration declared = ptx_declarator(lexer, type);
        struct binding *binding = ptx_find(reader->names, declared.name);
        if (binding && is_extern)
            continue;
        if (binding && binding->kind != BOUND_UNSUPPORTED) {
            ptx_fail(lexer, "'%.*s' is declared twice", TOKEN_TEXT(declared.name));
            return;
        }
        if (!binding)
            binding = ptx_bind(&reader->names, BOUND_UNSUPPORTED, &declared);
        binding->declared = declared;
        if (in_memory && !is_extern) {
            binding->kind = BOUND_SYMBOL;
            define_variable(module, lexer, binding);
        } else if (type.type && type.space == SPACE_SHARED) {
            binding->kind = BOUND_SYMBOL;
        } else if (ptx_at(lexer, "=")) {
            ptx_skip_to(lexer, ";");
        }
    } while (ptx_accept(lexer, ","));
    ptx_expect(lexer, ";");
}
