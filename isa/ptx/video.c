/* The video instructions, which work on a word, or on its two halves or four bytes, without
 * overflow. Each element is worked out in 64 bits. */
#include "isa/ptx/body.h"
#include "util/bits.h"

enum action { ADD, SUB, MIN, MAX, ABSDIFF, AVERAGE, SHL, SHR, SET, ACTIONS };

struct video {
    enum action action;
    unsigned elements;
    bool result_signed, a_signed, b_signed, saturates, wraps;
    enum comparison compare;
    enum op then; /* what combines the result with c, or OP_MOV */
};

struct field {
    unsigned shift, bits;
};

static bool take_sign(struct body *body, struct statement *statement)
{
    enum type type = ptx_take_type(statement);
    if (type != TYPE_U32 && type != TYPE_S32)
        ptx_fail(&body->lexer, "each type of a video instruction is .u32 or .s32");
    return type == TYPE_S32;
}

static struct video read_video(struct body *body, struct statement *statement)
{
    static const char *const names[ACTIONS] = {"vadd",  "vsub", "vmin", "vmax", "vabsdiff",
                                               "vavrg", "vshl", "vshr", "vset"};
    static const enum op combinations[] = {OP_MOV, OP_ADD, OP_MIN, OP_MAX};
    struct video video = {0};
    while (video.action < SET &&
           strncmp(statement->mnemonic, names[video.action], strlen(names[video.action])) != 0)
        video.action++;
    char suffix = statement->mnemonic[strlen(names[video.action])];
    video.elements = suffix == '2' ? 2 : suffix == '4' ? 4 : 1;
    video.result_signed = video.action != SET && take_sign(body, statement);
    video.a_signed = take_sign(body, statement);
    video.b_signed = take_sign(body, statement);
    video.saturates = ptx_take(statement, "sat");
    video.wraps = ptx_take_any(statement, "wrap clamp") == 0;
    video.then = combinations[1 + ptx_take_any(statement, "add min max")];
    if (video.action == SET && !(video.compare = 1 + ptx_take_any(statement, "eq ne lt le gt ge")))
        ptx_fail(&body->lexer, "vset needs a comparison");
    ptx_all_taken(body, statement);
    return video;
}

static struct operand whole_word(struct body *body, const struct statement *statement,
                                 unsigned index)
{
    struct item item = *ptx_scalar(body, statement, index);
    item.selector.length = 0;
    return index ? ptx_source(body, &item, TYPE_B32) : ptx_result(body, &item, TYPE_B32);
}

/* The digits of a selector such as .b3210, the last first, each below `limit`. Returns how many. */
static unsigned read_selector(struct body *body, const struct item *item, unsigned bits,
                              unsigned limit, unsigned digits[4])
{
    struct token selector = item->selector;
    bool valid =
        selector.length >= 2 && selector.length <= 5 && *selector.text == (bits == 8 ? 'b' : 'h');
    for (unsigned i = 0; valid && i < selector.length - 1; i++) {
        digits[i] = (unsigned char)selector.text[selector.length - 1 - i] - '0';
        valid = digits[i] < limit;
    }
    if (valid)
        return selector.length - 1;
    memset(digits, 0, 4 * sizeof *digits);
    return ptx_fail(&body->lexer, "'%.*s' has the wrong selector", TOKEN_TEXT(item->name));
}

static struct field scalar_field(struct body *body, const struct item *item)
{
    if (!item->selector.length)
        return (struct field){0, 32};
    unsigned bits = *item->selector.text == 'b' ? 8 : 16, digits[4];
    if (read_selector(body, item, bits, 32 / bits, digits) > 1)
        ptx_fail(&body->lexer, "'%.*s' selects more than one part", TOKEN_TEXT(item->name));
    return (struct field){digits[0] * bits, bits};
}

#define WIDE(name, ...) COMPUTE(body, OP(name, TYPE_S64), __VA_ARGS__)

static struct operand extract(struct body *body, struct operand word, struct field field,
                              bool is_signed)
{
    enum type type = is_signed ? TYPE_S32 : TYPE_U32;
    if (field.bits < 32)
        word = COMPUTE(body, OP(BFE, type), word, NUMBER(field.shift), NUMBER(field.bits));
    return COMPUTE(body, OP(CVT, TYPE_S64, type), word);
}

static struct operand narrow(struct body *body, struct operand wide)
{
    return COMPUTE(body, OP(CVT, TYPE_U32, TYPE_U64), wide);
}

static struct operand apply(struct body *body, const struct video *video, struct operand a,
                            struct operand b)
{
    switch (video->action) {
    case ADD: return WIDE(ADD, a, b);
    case SUB: return WIDE(SUB, a, b);
    case MIN: return WIDE(MIN, a, b);
    case MAX: return WIDE(MAX, a, b);
    case ABSDIFF: return WIDE(ABS, WIDE(SUB, a, b));
    case AVERAGE: /* halves are rounded away from zero */
        a = WIDE(ADD, a, b);
        return WIDE(SHR, WIDE(ADD, a, WIDE(SHR, a, NUMBER(63)), NUMBER(1)), NUMBER(1));
    case SET:
        return WIDE(SELP, NUMBER(1), NUMBER(0),
                    COMPUTE(body, OP(SETP, TYPE_S64, .compare = video->compare), a, b));
    default:
        b = narrow(body, video->wraps ? WIDE(AND, b, NUMBER(31)) : WIDE(MIN, b, NUMBER(32)));
        if (video->action == SHR)
            return WIDE(SHR, a, b);
        return WIDE(BFE, WIDE(SHL, a, b), NUMBER(0), NUMBER(34)); /* PTX's width for it */
    }
}

static struct operand element(struct body *body, const struct video *video, struct operand a,
                              struct operand b, unsigned result_bits)
{
    struct operand value = apply(body, video, a, b);
    if (!video->saturates)
        return value;
    uint64_t most = low_bits(result_bits - video->result_signed);
    return WIDE(MIN, WIDE(MAX, value, NUMBER(video->result_signed ? ~most : 0)), NUMBER(most));
}

static struct operand merge(struct body *body, struct operand value, struct operand into,
                            struct field field)
{
    return COMPUTE(body, OP(BFI, TYPE_B32), narrow(body, value), into, NUMBER(field.shift),
                   NUMBER(field.bits));
}

/* The scalar forms in which an H100 does not follow the PTX ISA once a value passes 32 bits. */
static bool card_departs(const struct video *video)
{
    bool one_sign = video->a_signed == video->result_signed &&
                    (video->b_signed == video->result_signed || video->action >= SHL);
    bool stays_in_range = one_sign && (video->action == MIN || video->action == MAX);
    if (video->then == OP_MIN || video->then == OP_MAX)
        return !stays_in_range;
    return video->saturates && !(one_sign && (video->result_signed || video->action != ADD));
}

static struct operand scalar_result(struct body *body, const struct statement *statement,
                                    const struct video *video)
{
    struct field fields[3];
    for (unsigned i = 0; i < 3; i++)
        fields[i] = scalar_field(body, ptx_scalar(body, statement, i));
    struct operand a = extract(body, whole_word(body, statement, 1), fields[1], video->a_signed);
    struct operand b = extract(body, whole_word(body, statement, 2), fields[2], video->b_signed);
    if (fields[0].bits < 32 || card_departs(video))
        ptx_unsupported(body, "%s with a part as its result, or this .sat, .min or .max",
                        statement->mnemonic);
    struct operand value = element(body, video, a, b, 32);
    if (video->then == OP_MOV)
        return narrow(body, value);
    struct operand c = ptx_input(body, statement, 3, TYPE_B32);
    c = extract(body, c, (struct field){0, 32}, video->result_signed);
    return narrow(body, COMPUTE(body, ((struct operation){video->then, TYPE_S64}), value, c));
}

/* Selectors number the elements of a, and then those of b. */
static struct operand pick(struct body *body, const struct statement *statement,
                           const struct video *video, unsigned source, unsigned index)
{
    const struct item *item = ptx_scalar(body, statement, 1 + source);
    unsigned count = video->elements, bits = 32 / count, digits[4] = {0};
    digits[index] = source * count + index;
    if (item->selector.length && read_selector(body, item, bits, 2 * count, digits) != count)
        ptx_fail(&body->lexer, "'%.*s' must select %u parts", TOKEN_TEXT(item->name), count);
    return extract(body, whole_word(body, statement, 1 + digits[index] / count),
                   (struct field){digits[index] % count * bits, bits},
                   source ? video->b_signed : video->a_signed);
}

static struct operand vector_result(struct body *body, const struct statement *statement,
                                    const struct video *video)
{
    const struct item *target = ptx_scalar(body, statement, 0);
    unsigned bits = 32 / video->elements, written[4] = {0, 1, 2, 3}, count = video->elements;
    if (target->selector.length)
        count = read_selector(body, target, bits, video->elements, written);
    struct operand result = ptx_input(body, statement, 3, TYPE_B32);
    for (unsigned i = 0; i < count; i++) {
        struct operand a = pick(body, statement, video, 0, written[i]);
        struct operand b = pick(body, statement, video, 1, written[i]);
        struct operand value = element(body, video, a, b, bits);
        result = video->then == OP_ADD
                     ? COMPUTE(body, OP(ADD, TYPE_U32), result, narrow(body, value))
                     : merge(body, value, result, (struct field){written[i] * bits, bits});
    }
    return result;
}

void ptx_lower_video(struct body *body, struct statement *statement)
{
    struct video video = read_video(body, statement);
    if (!ptx_count(body, statement, 3, 4))
        return;
    struct operand result =
        (video.elements == 1 ? scalar_result : vector_result)(body, statement, &video);
    EMIT(body, OP(MOV, TYPE_B32), whole_word(body, statement, 0), result);
}
