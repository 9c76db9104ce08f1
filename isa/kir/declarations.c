/* Reads a kernel's parameters, and arrays in every space. */
#include <string.h>

#include "isa/kir.h"
#include "isa/kir/reader.h"
#include "isa/mnemonic.h"
#include "util/bits.h"

enum {
    MOST_PARAM_BYTES = 32764,
    MOST_ALIGN = 1 << 12,
    MOST_THREADS = 1024,
};

/* Far above what a GPU holds, for shared and local memory: a launch applies the real limits. */
static const uint64_t space_limits[SPACE_COUNT] = {
    [SPACE_GLOBAL] = UINT64_C(1) << 36, [SPACE_SHARED] = 1 << 24,         [SPACE_LOCAL] = 1 << 24,
    [SPACE_CONST] = CONST_BANK_SIZE,    [SPACE_PARAM] = MOST_PARAM_BYTES,
};

struct shape {
    enum type type;
    uint64_t size; /* 0 after `[]` */
    bool is_array, pointer;
};

static bool too_large(struct reader *reader, enum space space)
{
    return error_set(reader->error, ERROR_INPUT,
                     "this takes %s memory past its limit of %llu bytes", space_names[space],
                     (unsigned long long)space_limits[space]);
}

static bool read_type(struct reader *reader, struct shape *shape)
{
    const char *word = reader->token->text;
    if (!reader_expect(reader, TOKEN_NAME, "a type"))
        return false;
    shape->pointer = strcmp(word, "ptr") == 0;
    shape->type = shape->pointer ? TYPE_U64 : type_named(word);
    if (shape->pointer || word_listed(STORED, word))
        return true;
    return error_set(reader->error, ERROR_INPUT, "'%s' is not one of the types: ptr %s", word,
                     STORED);
}

static bool read_shape(struct reader *reader, enum space space, struct shape *shape)
{
    *shape = (struct shape){0};
    if (!reader_expect(reader, ':', "':' and a type") || !read_type(reader, shape))
        return false;
    shape->size = type_table[shape->type].bits / 8;
    while (reader_accept(reader, '[')) {
        uint64_t count = 0;
        shape->is_array = true;
        if (reader->token->kind != ']') {
            if (!reader_number(reader, false, TYPE_U64, &count))
                return false;
            if (!count)
                return error_set(reader->error, ERROR_INPUT, "an array needs at least one element");
        }
        if (__builtin_mul_overflow(shape->size, count, &shape->size) ||
            shape->size > space_limits[space])
            return too_large(reader, space);
        if (!reader_expect(reader, ']', "']'"))
            return false;
    }
    return true;
}

static bool needs_count(struct reader *reader, const char *name)
{
    return error_set(reader->error, ERROR_INPUT,
                     "'%s' needs a count; only a shared array takes its size from the launch",
                     name);
}

static bool read_parameter(struct reader *reader)
{
    struct kernel *kernel = reader->kernel;
    const char *text = reader->token->text;
    struct shape shape;
    if (!reader_expect(reader, TOKEN_NAME, "a parameter's name") ||
        !read_shape(reader, SPACE_PARAM, &shape))
        return false;
    if (!shape.size)
        return needs_count(reader, text);
    struct name *name = reader_declare(reader, &reader->values, text, NAME_PARAM);
    if (!name)
        return false;
    name->index = kernel->params.count;
    name->type = shape.is_array ? TYPE_NONE : shape.type;
    uint32_t offset = round_up(kernel->param_bytes, kir_alignment(shape.size));
    *LIST_ADD(kernel->params) = (struct param){
        text_copy(text), name->type, shape.pointer && !shape.is_array, offset, shape.size};
    kernel->param_bytes = offset + shape.size;
    return kernel->param_bytes <= MOST_PARAM_BYTES || too_large(reader, SPACE_PARAM);
}

static bool accept_word(struct reader *reader, const char *word)
{
    return strcmp(reader->token->text, word) == 0 && reader_accept(reader, TOKEN_NAME);
}

static bool read_thread_bound(struct reader *reader)
{
    uint64_t threads;
    if (!accept_word(reader, "max_threads"))
        return true;
    if (!reader_number(reader, false, TYPE_U32, &threads))
        return false;
    reader->kernel->max_threads = threads;
    return (threads && threads <= MOST_THREADS) ||
           error_set(reader->error, ERROR_INPUT, "max_threads is from 1 to %d", MOST_THREADS);
}

bool reader_parameters(struct reader *reader)
{
    if (!reader_expect(reader, '(', "'(' and the parameters"))
        return false;
    while (!reader_accept(reader, ')'))
        if (!read_parameter(reader) ||
            (reader->token->kind != ')' && !reader_expect(reader, ',', "',' or ')'")))
            return false;
    return read_thread_bound(reader);
}

static bool read_alignment(struct reader *reader, uint64_t *align)
{
    *align = 1;
    if (!accept_word(reader, "align"))
        return true;
    return reader_number(reader, false, TYPE_U64, align) &&
           ((bit_count(*align) == 1 && *align <= MOST_ALIGN) ||
            error_set(reader->error, ERROR_INPUT, "an alignment is a power of two, up to %d",
                      MOST_ALIGN));
}

static bool read_initial_values(struct reader *reader, enum type type, struct variable *variable)
{
    size_t size = type_table[type].bits / 8, count = 0;
    bool listed = reader_accept(reader, '{');
    do {
        uint64_t bits;
        if (listed && reader->token->kind == '}')
            break;
        if (!reader_number(reader, reader_accept(reader, '-'), type, &bits))
            return false;
        count++;
        for (size_t i = 0; i < size; i++)
            *LIST_ADD(variable->initial) = bits >> 8 * i;
    } while (listed && reader_accept(reader, ','));
    if (!variable->size)
        variable->size = variable->initial.count;
    if (variable->initial.count > variable->size)
        return error_set(reader->error, ERROR_INPUT, "'%s' has no room for %zu values",
                         variable->name, count);
    return !listed || reader_expect(reader, '}', "',' or '}'");
}

static bool add_variable(struct reader *reader, struct symbol symbol, enum type type)
{
    struct name *name = reader_declare(reader, &reader->file, symbol.name, NAME_ARRAY);
    if (!name)
        return false;
    name->index = reader->module->variables.count;
    struct variable *variable = LIST_ADD(reader->module->variables);
    *variable = (struct variable){text_copy(symbol.name), symbol.space, symbol.size};
    if (reader_accept(reader, '=') && !read_initial_values(reader, type, variable))
        return false;
    if (!variable->size)
        return needs_count(reader, symbol.name);
    variable->align = max_u64(symbol.align, kir_alignment(variable->size));
    if (symbol.space == SPACE_GLOBAL)
        return true;
    uint64_t place = round_up(reader->const_bytes, variable->align);
    variable->offset = USER_BANK * CONST_BANK_SIZE + place;
    reader->const_bytes = place + variable->size;
    return place + variable->size <= CONST_BANK_SIZE || too_large(reader, SPACE_CONST);
}

static bool add_symbol(struct reader *reader, struct symbol symbol)
{
    struct kernel *kernel = reader->kernel;
    if (!kernel)
        return error_set(reader->error, ERROR_INPUT, "a %s array must stand inside a kernel",
                         space_names[symbol.space]);
    if (reader->token->kind == '=')
        return error_set(reader->error, ERROR_INPUT,
                         "only const and global arrays have initial values");
    if (!symbol.size && symbol.space != SPACE_SHARED)
        return needs_count(reader, symbol.name);
    struct name *name = reader_declare(reader, &reader->values, symbol.name, NAME_ARRAY);
    if (!name)
        return false;
    uint32_t *used = symbol.space == SPACE_SHARED ? &kernel->shared_bytes : &kernel->local_bytes;
    symbol.name = text_copy(symbol.name);
    symbol.align = max_u64(symbol.align, kir_alignment(symbol.size));
    symbol.offset = round_up(*used, symbol.align);
    if (symbol.size)
        *used = symbol.offset + symbol.size;
    else
        kernel->dynamic_align = max_u64(kernel->dynamic_align, symbol.align);
    name->index = kernel->symbols.count;
    *LIST_ADD(kernel->symbols) = symbol;
    return *used <= space_limits[symbol.space] || too_large(reader, symbol.space);
}

bool reader_array(struct reader *reader, enum space space)
{
    struct symbol symbol = {.name = reader->token->text, .space = space};
    struct shape shape;
    if (!reader_expect(reader, TOKEN_NAME, "the array's name") ||
        !read_shape(reader, space, &shape) || !read_alignment(reader, &symbol.align))
        return false;
    symbol.size = shape.size;
    return space == SPACE_GLOBAL || space == SPACE_CONST ? add_variable(reader, symbol, shape.type)
                                                         : add_symbol(reader, symbol);
}

void reader_place_dynamic_arrays(struct kernel *kernel)
{
    EACH_ITEM (symbol, kernel->symbols)
        if (!symbol->size)
            symbol->offset = kernel_dynamic_shared(kernel);
}
