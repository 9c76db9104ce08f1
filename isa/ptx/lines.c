/* From .loc directives to the user's own file and line. */
#include "isa/ptx/body.h"
#include "util/file.h"

struct position {
    uint32_t file, line, column;
};

/* What the latest .loc with this position came to, as `inlined_at` names only a position. */
struct inlined_place {
    struct position position;
    struct source_place place;
    UT_hash_handle hh;
};

static const char *path_of(const struct reader *reader, uint32_t number)
{
    EACH_ITEM (file, reader->files)
        if (file->number == number)
            return file->path;
    return NULL;
}

static struct source_place place_in(struct kernel *kernel, const char *path, uint32_t line)
{
    size_t index = 0;
    while (index < kernel->files.count && strcmp(kernel->files.items[index], path) != 0)
        index++;
    if (index == kernel->files.count)
        *LIST_ADD(kernel->files) = text_copy(path);
    return (struct source_place){index + 1, line};
}

static struct position read_position(struct lexer *lexer)
{
    struct position position = {0};
    position.file = ptx_integer(lexer, UINT32_MAX);
    position.line = ptx_integer(lexer, UINT32_MAX);
    position.column = ptx_integer(lexer, UINT32_MAX);
    return position;
}

static struct inlined_place *find_place(struct body *body, const struct position *position)
{
    struct inlined_place *found;
    HASH_FIND(hh, body->inlined, position, sizeof *position, found);
    return found;
}

static void remember_place(struct body *body, struct position position)
{
    struct inlined_place *known = find_place(body, &position);
    if (!known) {
        known = NEW(struct inlined_place);
        known->position = position;
        HASH_ADD(hh, body->inlined, position, sizeof position, known);
    }
    known->place = body->source;
}

/* .loc 2 107 3, function_name $L__info_string0, inlined_at 1 20 5 */
void ptx_read_loc(struct body *body)
{
    struct lexer *lexer = &body->lexer;
    const struct reader *reader = body->program->reader;
    struct position own = read_position(lexer), caller = {0};
    while (ptx_accept(lexer, ",")) {
        if (ptx_accept(lexer, "inlined_at")) {
            caller = read_position(lexer);
            continue;
        }
        ptx_expect(lexer, "function_name");
        ptx_next(lexer);
        if (ptx_accept(lexer, "+"))
            ptx_integer(lexer, UINT32_MAX);
    }

    const char *path = path_of(reader, own.file), *caller_path = path_of(reader, caller.file);
    if (path && caller_path && caller.line && path_is_library_header(path)) {
        const struct inlined_place *known = find_place(body, &caller);
        body->source =
            known ? known->place : place_in(body->program->kernel, caller_path, caller.line);
    } else if (path && own.line) {
        body->source = place_in(body->program->kernel, path, own.line);
    }
    remember_place(body, own);
}

/* Without line information, the PTX is the source. */
struct source_place ptx_place(struct body *body)
{
    const struct reader *reader = body->program->reader;
    return reader->files.count ? body->source
                               : place_in(body->program->kernel, reader->file, body->line);
}

void ptx_forget_places(struct body *body)
{
    struct inlined_place *place = body->inlined;
    HASH_CLEAR(hh, body->inlined);
    while (place) {
        struct inlined_place *next = place->hh.next;
        free(place);
        place = next;
    }
}
