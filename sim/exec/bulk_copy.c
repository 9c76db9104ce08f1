/* Bulk and tensor copies. The data moves at once, which is as early as the program could see it.
 * With timing, the copy unit then takes its time over the lines, and signals the mbarrier. */
#include "isa/bulk_copy.h"

#include <inttypes.h>
#include <string.h>

#include "isa/mbarrier.h"
#include "isa/swizzle.h"
#include "sim/exec/check_hooks.h"
#include "sim/exec/handlers.h"
#include "sim/exec/hints.h"
#include "sim/exec/region.h"
#include "sim/memory/cache_shape.h"

enum { LONGEST_ROW = 256 * 32, NAN_FILL = 0x7ff7 };
enum { MOST_ROWS = 1 << 20 }; /* of a prefetch, which has no tile to limit it */

/* One lane's copy. */
struct copy {
    struct core *core;
    const struct step *step;
    unsigned lane;
    struct operation operation;
    enum fetch_size fetch;
    struct region global; /* the one that it used last */
    struct bulk_tile tile;
    unsigned target_count;
    struct block *targets[MOST_CLUSTER_BLOCKS]; /* whose shared memory holds the tile */
};

static uint32_t source_of(const struct copy *copy, unsigned index)
{
    return lanes_at(copy->core, copy->step->op.src[index])[copy->lane];
}

static struct error *fault(const struct copy *copy, enum error_kind kind)
{
    return core_fault(copy->core, copy->step, copy->lane, kind);
}

static bool is_aligned(const struct copy *copy, const char *what, uint64_t value, unsigned unit)
{
    return value % unit == 0 ||
           error_append(
               fault(copy, ERROR_MISALIGNED),
               "misaligned bulk copy: its %s must be a multiple of %u bytes, and is %u more", what,
               unit, (unsigned)(value % unit));
}

static bool is_in_shared(const struct copy *copy, const char *what, uint32_t offset, uint64_t size)
{
    const struct grid *grid = copy->core->grid;
    return (offset >= grid->shared_start && offset + size <= grid->shared_end) ||
           error_append(fault(copy, ERROR_ADDRESS),
                        "out-of-bounds bulk copy: its %s is %" PRIu64
                        " bytes at offset %d of the block's %u bytes",
                        what, size, (int)(offset - grid->shared_start),
                        grid->shared_end - grid->shared_start);
}

/* Checks the side in shared memory, and finds the blocks that have it. */
static bool place_tile(struct copy *copy, uint64_t span, uint32_t bytes, unsigned alignment)
{
    enum op op = copy->operation.op;
    uint32_t address = source_of(copy, BULK_SHARED);
    struct bulk_tile *tile = &copy->tile;
    *tile = (struct bulk_tile){SHARED_OFFSET(address), span, bytes,
                               SHARED_OFFSET(source_of(copy, BULK_MBARRIER))};
    if (op == OP_BULK_PREFETCH)
        return true;
    if (!is_aligned(copy, "shared address", address, alignment) ||
        !is_in_shared(copy, "tile", tile->offset, span))
        return false;
    if (op == OP_BULK_STORE) {
        copy->targets[copy->target_count++] = copy->core->warp->block;
        return true;
    }
    uint32_t ranks = source_of(copy, BULK_BLOCKS) & low_bits(MOST_CLUSTER_BLOCKS);
    struct block *own = copy->core->warp->block;
    EACH_BIT (rank, ranks ?: UINT64_C(1) << min_u64(cluster_rank_of(own, address, true), 63)) {
        if (rank >= own->grid->cluster_blocks)
            return error_append(fault(copy, ERROR_ADDRESS), "its cluster has no block of rank %u",
                                (unsigned)rank);
        copy->targets[copy->target_count++] = rank == own->rank ? own : own->cluster->blocks[rank];
    }
    return is_aligned(copy, "mbarrier's address", tile->mbarrier, sizeof(uint64_t)) &&
           is_in_shared(copy, "mbarrier", tile->mbarrier, sizeof(uint64_t));
}

/* NULL after a fault, or if a prefetch has no memory there. */
static char *locate_global(struct copy *copy, uint64_t address, uint32_t size)
{
    struct region *region = &copy->global;
    for (unsigned look = 0; look < 2; look++) {
        uint64_t offset = address - region->origin;
        if (offset >= region->first && offset < region->end && size <= region->end - offset)
            return region->memory + offset;
        *region = region_at(copy->core, SPACE_GLOBAL, address, false);
    }
    if (copy->operation.op != OP_BULK_PREFETCH) {
        struct error *error = fault(copy, ERROR_ADDRESS);
        error_append(error, "out-of-bounds bulk copy of %u bytes ", size);
        arena_describe(copy->core->grid->arena, address, size, error);
    }
    return NULL;
}

static void add_line(struct copy *copy, uint64_t address, uint32_t size)
{
    struct core *core = copy->core;
    enum op op = copy->operation.op;
    uint32_t within = address % LINE_BYTES, last = within + size - 1;
    uint32_t line = copy->global.first_line + (address - copy->global.origin) / LINE_BYTES;
    struct touch touch = {
        .line = line,
        .sectors = low_bits(last / SECTOR_BYTES + 1) & ~low_bits(within / SECTOR_BYTES),
        .kind = TOUCH_READ_UNCACHED,
        .answered = op == OP_BULK_LOAD,
        .hint = {eviction_of(core, EVICT_UNCHANGED, source_of(copy, BULK_POLICY), address, line),
                 copy->fetch},
    };
    /* As a card's counters show for rows that start within a line. */
    if (op != OP_BULK_PREFETCH && !copy->operation.variant)
        touch.sectors = sectors_rounded(touch.sectors, 2);
    if (op == OP_BULK_STORE) {
        touch.kind = copy->operation.variant ? TOUCH_ATOMIC : TOUCH_WRITE;
        touch.words = low_bits(last / sizeof(uint32_t) + 1) & ~low_bits(within / sizeof(uint32_t));
        touch.passes = 1;
        touch.sector_passes = copy->operation.variant ? bit_count(touch.sectors) : 0;
        touch.on_floats = type_table[copy->operation.type].kind == KIND_FLOAT;
    }
    *LIST_ADD(core->copied_lines) = touch;
}

/* The unit spends a turn on these, and asks nothing of L2. */
static void add_blanks(struct copy *copy, unsigned count)
{
    while (copy->core->grid->timed && count--)
        *LIST_ADD(copy->core->copied_lines) =
            (struct touch){.answered = copy->operation.op == OP_BULK_LOAD};
}

static void load_operand(row words[MAX_UNITS], unsigned lane, const char *from, unsigned size)
{
    uint64_t value = 0;
    memcpy(&value, from, size);
    words[0].lane[lane] = (uint32_t)value;
    words[1].lane[lane] = (uint32_t)(value >> 32);
}

/* Within one line, as atomics that nobody waits for. */
static void reduce_in_line(struct copy *copy, char *memory, uint32_t within, const char *values,
                           uint32_t size)
{
    struct core *core = copy->core;
    unsigned unit = type_table[copy->operation.type].bits / 8;
    for (uint32_t done = 0; done < size;) {
        unsigned lanes = min_u64((size - done) / unit, WARP_LANES);
        struct deferred *deferred = core_defer(core, copy->step, low_bits(lanes), false);
        deferred->operation = copy->operation;
        deferred->operation.space = SPACE_GLOBAL;
        for (unsigned lane = 0; lane < lanes; lane++, done += unit) {
            deferred->offsets.lane[lane] = within + done;
            load_operand(deferred->words, lane, values + done, unit);
        }
        journal_open(&core->journal, memory - within, epoch_cycle(core), deferred)->lanes =
            deferred->lanes;
    }
}

/* Moves bytes between global memory and `bytes`, in the copy's direction. False after a fault. */
static bool move_global(struct copy *copy, uint64_t address, char *bytes, uint32_t size)
{
    struct core *core = copy->core;
    enum op op = copy->operation.op;
    char *memory = locate_global(copy, address, size);
    if (!memory)
        return !core->faulted;
    if (op == OP_BULK_LOAD)
        journal_read(&core->journal, memory, bytes, size);
    else if (op == OP_BULK_STORE && !copy->operation.variant)
        journal_write(&core->journal, memory, bytes, size, epoch_cycle(core));
    if (unlikely(core->grid->checker) && op == OP_BULK_STORE)
        check_bulk_stored(core, address, size);
    for (uint32_t done = 0, piece; done < size; done += piece) {
        piece = min_u64(size - done, LINE_BYTES - (address + done) % LINE_BYTES);
        if (copy->operation.variant)
            reduce_in_line(copy, memory + done, (address + done) % LINE_BYTES, bytes + done, piece);
        if (core->grid->timed)
            add_line(copy, address + done, piece);
    }
    return true;
}

ALWAYS_INLINE void write_tile(struct copy *copy, uint32_t offset, const char *bytes, uint32_t size)
{
    for (struct block **block = copy->targets; block < copy->targets + copy->target_count;
         block++) {
        if (*block == copy->core->warp->block)
            memmove((*block)->shared + offset, bytes, size);
        else
            cluster_write(copy->core, *block, offset, bytes, size);
    }
}

static void reduce_tile(struct copy *copy, const char *values)
{
    const struct bulk_tile *tile = &copy->tile;
    char *to = copy->targets[0]->shared + tile->offset;
    bool is_own = copy->targets[0] == copy->core->warp->block;
    row words[MAX_UNITS] = {0};
    for (uint32_t done = 0, piece; done < tile->bytes; done += piece) {
        uint32_t within = (tile->offset + done) % LINE_BYTES;
        if (is_own) {
            piece = type_table[copy->operation.type].bits / 8;
            load_operand(words, 0, values + done, piece);
            atomic_apply(copy->operation, to + done, words, 0);
        } else {
            piece = min_u64(tile->bytes - done, LINE_BYTES - within);
            reduce_in_line(copy, to + done, within, values + done, piece);
        }
    }
}

static bool copy_to_block(struct copy *copy, uint32_t from)
{
    const char *bytes = copy->core->warp->block->shared + from;
    if (!is_in_shared(copy, "source", from, copy->tile.bytes))
        return false;
    if (copy->operation.variant)
        reduce_tile(copy, bytes);
    else
        write_tile(copy, copy->tile.offset, bytes, copy->tile.bytes);
    return true;
}

static bool copy_plainly(struct copy *copy, uint64_t other)
{
    enum op op = copy->operation.op;
    uint32_t size = source_of(copy, BULK_SIZE);
    if (!is_aligned(copy, "size", size, BULK_UNIT) ||
        !is_aligned(copy, "address", other, BULK_UNIT) || !place_tile(copy, size, size, BULK_UNIT))
        return false;
    if (op == OP_BULK_SHARE)
        return copy_to_block(copy, SHARED_OFFSET(other));
    char bytes[LONGEST_ROW];
    for (uint64_t done = 0, piece; done < size; done += piece) {
        uint32_t offset = copy->tile.offset + done;
        piece = min_u64(size - done, sizeof bytes - (other + done) % LINE_BYTES);
        if (!move_global(copy, other + done,
                         op == OP_BULK_STORE ? copy->targets[0]->shared + offset : bytes, piece))
            return false;
        if (op == OP_BULK_LOAD)
            write_tile(copy, offset, bytes, piece);
    }
    return true;
}

/* Constant banks come before the arena's lines. */
static uint32_t map_number(struct region region, uint64_t address)
{
    uint32_t first =
        region.space == SPACE_GLOBAL ? CONST_BANKS * CONST_BANK_SIZE + region.first_line : 1;
    return first + (address - region.origin) / LINE_BYTES;
}

void run_map_prefetch(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    uint64_t address = lane_u64(core, op->src[0], lowest_bit(active));
    struct region region = region_at(core, SPACE_GENERIC, address, false);
    core->demand.tensor_map = region.end ? map_number(region, address) : 0;
}

static bool read_map(struct copy *copy, uint64_t address, struct tensor_map *map)
{
    unsigned char bytes[TENSOR_MAP_BYTES];
    struct region region = region_at(copy->core, SPACE_GENERIC, address, false);
    uint64_t offset = address - region.origin;
    if ((region.space != SPACE_GLOBAL && region.space != SPACE_CONST) || offset < region.first ||
        offset >= region.end || region.end - offset < sizeof bytes)
        return error_append(fault(copy, ERROR_ADDRESS),
                            "a tensor map must lie in global or constant memory, or be a "
                            "__grid_constant__ parameter");
    copy->core->demand.tensor_map = map_number(region, address);
    if (region.space == SPACE_GLOBAL)
        journal_read(&copy->core->journal, region.memory + offset, bytes, sizeof bytes);
    else
        memcpy(bytes, region.memory + offset, sizeof bytes);
    return tensor_map_unpack(bytes, map) ||
           error_append(fault(copy, ERROR_ILLEGAL), "its tensor map is not a valid one");
}

static bool can_reduce(enum variant variant, enum type type)
{
    const struct type_info *info = &type_table[type];
    bool is_float = info->kind == KIND_FLOAT;
    switch (variant) {
    case VARIANT_ADD: return is_float || (info->bits >= 32 && type != TYPE_S64);
    case VARIANT_MIN:
    case VARIANT_MAX: return is_float ? info->bits == 16 : info->bits >= 32;
    case VARIANT_INC:
    case VARIANT_DEC: return type == TYPE_U32;
    default: return !is_float && info->bits >= 32;
    }
}

/* Why a card calls this tensor copy an illegal instruction, or NULL. */
static const char *objection_to(const struct copy *copy, const struct box_walk *walk)
{
    const struct tensor_map *map = walk->map;
    struct operation operation = copy->operation;
    if (map->rank != copy->step->op.sources - (unsigned)BULK_AT)
        return "its tensor map has another rank";
    if (map->im2col != !!(operation.flags & FLAG_IM2COL))
        return "only one of the instruction and its tensor map is im2col";
    if (map->address % BULK_UNIT || walk->shape.row_bytes % BULK_UNIT ||
        walk->at[0] * walk->shape.unit % BULK_UNIT)
        return "its box does not start and end at multiples of 16 bytes";
    if (operation.variant && !can_reduce(operation.variant, operation.type))
        return "the tensor's type has no such reduction";
    for (unsigned axis = 0; operation.op == OP_BULK_STORE && axis < map->rank; axis++)
        if (walk->at[axis] < 0)
            return "a store's coordinates may not be negative";
    return NULL;
}

static void round_to_tf32(char *bytes, uint32_t size)
{
    for (char *at = bytes; at < bytes + size; at += sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, at, sizeof bits);
        bits = bits << 1 > 0xff000000 ? 0x7fffe000 : (bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffu;
        memcpy(at, &bits, sizeof bits);
    }
}

/* A card stores whole units of 16 bytes, even past the tensor's edge. Past the buffer's end they
 * would fall in its padding. */
static uint64_t stored_bytes(const struct copy *copy, uint64_t address, uint64_t inside)
{
    if (inside % BULK_UNIT == 0)
        return inside;
    struct region region = region_at(copy->core, SPACE_GLOBAL, address, false);
    uint64_t whole = round_up(inside, BULK_UNIT);
    return address - region.origin + whole <= region.end ? whole : inside;
}

/* Moves the part of a row that is inside the tensor. A load fills the rest. */
static bool move_row(struct copy *copy, struct box_walk *walk, char *bytes)
{
    const struct tensor_map *map = walk->map;
    const struct tile_shape *shape = &walk->shape;
    uint64_t address;
    int64_t x = walk->at[0], step = map->steps[0], unit = shape->unit;
    int64_t first = x < 0 ? (step - 1 - x) / step : 0, end = 0;
    if (box_walk_next(walk, &address) && x < (int64_t)map->sizes[0])
        end = (int64_t)min_u64(shape->counts[0], divide_up(map->sizes[0] - x, step));
    address += x * unit;
    bool loads = copy->operation.op == OP_BULK_LOAD;
    if (copy->operation.op == OP_BULK_STORE && end > first && step == 1)
        end = (int64_t)stored_bytes(copy, address, end * unit) / unit;
    if (loads && end - first < shape->counts[0])
        for (uint32_t at = 0; at < shape->row_bytes; at += sizeof(uint16_t))
            memcpy(bytes + at, &(uint16_t){map->nan_fill ? NAN_FILL : 0}, sizeof(uint16_t));

    size_t lines_before = copy->core->copied_lines.count;
    for (int64_t at = first, run = step == 1 ? end - first : 1; at < end; at += run) {
        if (!move_global(copy, address + at * step * unit, bytes + at * unit, run * unit))
            return false;
        if (loads && map->element >= ELEMENT_TF32)
            round_to_tf32(bytes + at * unit, run * unit);
    }
    /* What is outside takes as long, and a row that starts within a sector takes one turn more. */
    uint64_t turns = divide_up(address % LINE_BYTES + shape->row_bytes, LINE_BYTES) +
                     (loads && address % SECTOR_BYTES);
    add_blanks(copy, turns - min_u64(turns, copy->core->copied_lines.count - lines_before));
    return true;
}

static bool copy_tensor(struct copy *copy, uint64_t map_address)
{
    struct tensor_map map = {0};
    if (!read_map(copy, map_address, &map))
        return false;
    if (map.im2col && map.interleave)
        return error_append(fault(copy, ERROR_UNSUPPORTED), "not supported: interleaved im2col");
    int32_t coordinates[MAX_RANK];
    for (unsigned axis = 0; axis < MAX_RANK; axis++)
        coordinates[axis] = (int32_t)source_of(copy, BULK_AT + axis);
    struct box_walk walk = box_walk_begin(&map, coordinates, source_of(copy, BULK_SIZE));
    const struct tile_shape *shape = &walk.shape;
    copy->fetch = map.fetch;
    copy->operation.type = type_of_element(map.element);
    if (map.element == ELEMENT_F32_FTZ || map.element == ELEMENT_TF32_FTZ)
        copy->operation.flags |= FLAG_FTZ;
    const char *objection = objection_to(copy, &walk);
    if (objection)
        return error_append(fault(copy, ERROR_ILLEGAL), "illegal tensor copy: %s", objection);
    if (!place_tile(copy, round_up((uint64_t)shape->rows * shape->pitch, map.swizzle ?: 1),
                    shape->rows * shape->row_bytes, TILE_ALIGNMENT))
        return false;

    bool stores = copy->operation.op == OP_BULK_STORE;
    uint32_t width = map.swizzle ?: SWIZZLE_PIECE_BYTES;
    char bytes[LONGEST_ROW];
    for (uint32_t number = 0; number < min_u64(shape->rows, MOST_ROWS); number++) {
        uint32_t offset = copy->tile.offset + number * shape->pitch;
        for (uint32_t at = 0; stores && at < shape->row_bytes; at += BULK_UNIT)
            memcpy(bytes + at, copy->targets[0]->shared + swizzled(offset + at, width), BULK_UNIT);
        if (!move_row(copy, &walk, bytes))
            return false;
        for (uint32_t at = 0; !stores && at < shape->row_bytes; at += BULK_UNIT)
            write_tile(copy, swizzled(offset + at, width), bytes + at, BULK_UNIT);
    }
    return true;
}

static void announce(struct copy *copy)
{
    struct core *core = copy->core;
    enum op op = copy->operation.op;
    uint64_t change = mbarrier_bytes_came(copy->tile.bytes);
    for (unsigned i = 0; i < copy->target_count; i++) {
        struct block *block = copy->targets[i];
        if (unlikely(core->grid->checker))
            check_bulk_tile(core, copy->step, copy->lane, block, &copy->tile);
        if (op == OP_BULK_STORE)
            continue;
        if (core->grid->timed)
            *LIST_ADD(core->deliveries) =
                (struct delivery){block, copy->tile.mbarrier,      copy->tile.bytes,
                                  0,     core->copied_lines.count, op == OP_BULK_SHARE};
        else if (block == core->warp->block)
            mbarrier_signal(core, block, copy->tile.mbarrier, change);
        else
            cluster_signal(core, block, copy->tile.mbarrier, change, 0);
    }
}

void run_bulk_copy(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    EACH_BIT (lane, active) {
        struct copy copy = {core, step_of(op), lane, op->operation};
        uint64_t other = lane_u64(core, op->src[BULK_OTHER], lane);
        if (!(op->sources > BULK_AT ? copy_tensor(&copy, other) : copy_plainly(&copy, other)))
            return;
        announce(&copy);
    }
}

/* An address with no memory is ignored. */
void run_prefetch(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    struct demand *demand = &core->demand;
    EACH_BIT (lane, core->grid->timed ? active : 0) {
        uint64_t address = lane_u64(core, op->src[0], lane);
        struct region region = region_at(core, SPACE_GENERIC, address, false);
        uint32_t line = region.first_line + (address - region.origin) / LINE_BYTES;
        bool again =
            demand->touches.count && demand->touches.items[demand->touches.count - 1].line == line;
        if (region.space == SPACE_GLOBAL && address - region.origin < region.end && !again)
            *LIST_ADD(demand->touches) = (struct touch){
                line, .sectors = low_bits(LINE_SECTORS),
                .kind = op->operation.flags & FLAG_CG ? TOUCH_READ_UNCACHED : TOUCH_READ,
                .hint = {eviction_of(core, op->operation.hint.eviction, 0, address, line)}};
    }
}

/* With timing, the SM puts it in its completion queue. */
void run_arrival_after_copies(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    uint32_t arrivals = *lanes_at(core, op->src[1]);
    EACH_BIT (lane, active) {
        struct copy copy = {core, step_of(op), lane};
        uint32_t offset = SHARED_OFFSET(source_of(&copy, 0));
        if (!is_aligned(&copy, "mbarrier's address", offset, sizeof(uint64_t)) ||
            !is_in_shared(&copy, "mbarrier", offset, sizeof(uint64_t)))
            return;
        if (unlikely(core->grid->checker))
            check_arrival_after_copies(core, offset, lane);
        if (!core->grid->timed) {
            mbarrier_signal(core, core->warp->block, offset,
                            (uint64_t)arrivals << 32 | mbarrier_bytes_came(!arrivals));
            continue;
        }
        size_t count = core->deliveries.count;
        if (!count || core->deliveries.items[count - 1].mbarrier != offset)
            *LIST_ADD(core->deliveries) = (struct delivery){core->warp->block, offset};
        struct delivery *delivery = &core->deliveries.items[core->deliveries.count - 1];
        delivery->arrivals += arrivals;
        delivery->bytes += !arrivals;
    }
}
