/* A request's way through L2. Compiled for each vector width.
 *
 * Every queue is entered at the request's departure time, and the latencies of the wires are added
 * afterwards. Queues then see time only go forward, and the slowest one on the way sets
 * the pace. */
#include "sim/memory/l2.h"

/* A store's mask has a bit for each byte of the line. */
#define MASK_SECTORS (LINE_SECTORS / 8.0)

/* A fill time is 32 bits; one further ahead than this has wrapped, and is long past. */
enum { LONGEST_FILL = 1 << 24 };

struct visit {
    const struct l2 *l2;
    struct l2_unit *unit;
    const struct touch *touch;
    struct l2_traffic *traffic;
    uint32_t set;
    double now;
    uint32_t tag;         /* the number of L2's own line, which may be shorter than the touch's */
    uint8_t line_sectors; /* those of the touch's line that lie in it */
};

/* Counts the chunks that a unit has, more or less, so that a run of addresses fills its sets
 * evenly. */
ALWAYS_INLINE uint32_t place_in_unit(const struct l2 *l2, uint32_t line)
{
    if (!l2->even_shift)
        return l2_round(l2, l2_chunk_of(line));
    unsigned shift = l2->settings->l2_partitions - 1;
    return l2_round(l2, l2_chunk_in_partition(l2, line)) << shift | (line / PAGE_LINES & shift);
}

/* Two neighbouring lines share a set, so they are written back together. */
ALWAYS_INLINE uint32_t set_of(const struct l2 *l2, uint32_t line, unsigned part)
{
    uint32_t pair = place_in_unit(l2, line) * 2 + line / CHUNK_LINES % 2;
    return cache_set_of(&l2->shape, pair << l2->shape.line_shift | part);
}

/* Within its channel, which has a chunk of every round, or of every second one. */
ALWAYS_INLINE uint32_t row_of(const struct l2 *l2, uint32_t line)
{
    return place_in_unit(l2, line) / (DRAM_ROW_LINES / CHUNK_LINES) >>
           (l2->settings->l2_partitions - 1);
}

/* Of each two pages, one is in each partition. */
ALWAYS_INLINE unsigned home_of(const struct l2 *l2, uint32_t line)
{
    return (line / PAGE_LINES ^ scramble(line / PAGE_LINES / 2)) &
           (l2->settings->l2_partitions - 1);
}

ALWAYS_INLINE double write_back(const struct visit *visit, struct slice *slice, struct l2_set *set,
                                unsigned way)
{
    struct cache_set *tags = &set->tags;
    /* Fills hold up their slice, unless they come in runs that share DRAM's rows. The store that
     * makes a line leave is taken to be like those that wrote it. A whole line is one fill. */
    unsigned fills = tags->dirty[way] == visit->line_sectors ? tags->partial[way] != 0
                                                             : bit_count(tags->partial[way]);
    if (visit->touch->kind == TOUCH_WRITE && visit->touch->scattered)
        occupy(&slice->free, visit->now, fills * visit->l2->settings->l2_fill_cycles);
    double accepted =
        channel_write(&visit->l2->dram, &slice->channel, visit->now,
                      row_of(visit->l2, tags->lines[way] >> visit->l2->shape.line_shift),
                      tags->dirty[way], tags->partial[way]);
    visit->traffic->sectors += bit_count(tags->partial[way]);
    visit->traffic->dram_read += bit_count(tags->partial[way]);
    visit->traffic->dram_written += bit_count(tags->dirty[way]);
    tags->valid[way] |= tags->partial[way];
    tags->dirty[way] = tags->partial[way] = 0;
    return accepted;
}

/* The oldest way that persists, or that does not. */
static unsigned oldest_that(const struct visit *visit, const struct cache_set *tags, bool persists)
{
    uint8_t eligible[WAYS];
    for (unsigned way = 0; way < WAYS; way++)
        eligible[way] = !(tags->valid[way] & PERSISTS) != persists;
    return set_oldest(tags, visit->l2->shape.ways, eligible);
}

/* A line to be evicted first is as old as any. Only the home copy of a line persists, and only so
 * many of a set do. */
static void prioritise(const struct visit *visit, struct cache_set *tags, unsigned way,
                       bool is_home)
{
    enum eviction eviction = visit->touch->hint.eviction;
    unsigned filled = 0, persisting = 0;
    tags->valid[way] &= ~PERSISTS;
    for (unsigned other = 0; other < WAYS; other++) {
        filled += tags->freshness[other] != 0;
        persisting += (tags->valid[other] & PERSISTS) != 0;
    }
    if (eviction == EVICT_FIRST) {
        tags->freshness[way] = tags->freshness[way] ?: WAYS - filled;
        return;
    }
    set_use(tags, way);
    if (eviction == EVICT_LAST && is_home) {
        if (persisting >= max_u64(visit->l2->persisting_ways, 1))
            tags->valid[oldest_that(visit, tags, true)] &= ~PERSISTS;
        tags->valid[way] |= PERSISTS;
    }
}

/* Finds the line's way, or makes room for it. */
ALWAYS_INLINE unsigned claim(const struct visit *visit, struct slice *slice, struct l2_set *set)
{
    struct cache_set *tags = &set->tags;
    uint32_t found = set_find(tags, visit->tag);
    unsigned way = found ? lowest_bit(found) : set_oldest(tags, visit->l2->shape.ways, NULL);
    if (!found) {
        if (unlikely(tags->valid[way] & PERSISTS))
            way = oldest_that(visit, tags, false);
        if (tags->dirty[way])
            write_back(visit, slice, set, way);
        tags->lines[way] = visit->tag;
        tags->valid[way] = 0;
        tags->filled[way] = (uint32_t)(uint64_t)visit->now;
        set->written[way] = 0;
    }
    if (unlikely(visit->touch->hint.eviction))
        prioritise(visit, tags, way,
                   slice == &visit->unit->slices[home_of(visit->l2, visit->touch->line)]);
    else
        set_use(tags, way);
    return way;
}

ALWAYS_INLINE double filled_at(const struct visit *visit, const struct cache_set *tags,
                               unsigned way)
{
    uint32_t ahead = tags->filled[way] - (uint32_t)(uint64_t)visit->now;
    return visit->now + (ahead < LONGEST_FILL ? ahead : 0);
}

ALWAYS_INLINE void count(const struct visit *visit, uint8_t sectors, uint8_t hits)
{
    visit->traffic->sectors += bit_count(sectors);
    visit->traffic->hits += bit_count(hits);
}

/* Requests for one line that come together are answered together, in pairs. */
ALWAYS_INLINE double start_read(const struct visit *visit, struct slice *slice, uint8_t sectors)
{
    const struct l2 *l2 = visit->l2;
    bool joins = slice->last_line == visit->touch->line && slice->free > visit->now;
    slice->last_line = joins ? 0 : visit->touch->line;
    return occupy(
        &slice->free, visit->now,
        joins ? 0
              : later(l2->settings->l2_request_interval, bit_count(sectors) * l2->sector_cycles));
}

/* When the home slice has these sectors of a way, from DRAM if need be. An atomic asks
 * for `only_those`, where a read fills its sectors out to a whole access. */
ALWAYS_INLINE double fetch(const struct visit *visit, struct slice *home, struct cache_set *tags,
                           unsigned way, uint8_t sectors, bool only_those)
{
    uint8_t missing = sectors & ~tags->valid[way];
    double ready = filled_at(visit, tags, way);
    count(visit, sectors, sectors & ~missing);
    if (!missing)
        return ready;
    const struct dram *dram = &visit->l2->dram;
    missing = (visit->touch->hint.fetch >= FETCH_LINE
                   ? low_bits(LINE_SECTORS)
                   : cache_fetched(&visit->l2->shape,
                                   only_those ? missing : dram_accessed(dram, missing))) &
              visit->line_sectors & ~tags->valid[way];
    ready = later(ready, channel_read(dram, &home->channel, visit->now,
                                      row_of(visit->l2, visit->touch->line), missing) +
                             dram_latency_of(dram, visit->touch->line));
    visit->traffic->dram_read += bit_count(missing);
    tags->valid[way] |= missing;
    tags->partial[way] &= ~missing;
    tags->filled[way] = (uint32_t)(uint64_t)ready;
    return ready;
}

/* The other line of its pair has the same home and set. Nobody waits for it. */
static void fetch_neighbour(const struct visit *visit, struct slice *home, struct l2_set *set)
{
    struct touch touch = {visit->touch->line ^ 1, .hint = visit->touch->hint};
    struct l2_traffic traffic = {0};
    struct visit other = *visit;
    other.touch = &touch;
    other.traffic = &traffic;
    other.tag ^= 1u << visit->l2->shape.line_shift;
    fetch(&other, home, &set->tags, claim(&other, home, set), visit->line_sectors, false);
    visit->traffic->dram_read += traffic.dram_read;
    visit->traffic->dram_written += traffic.dram_written;
}

ALWAYS_INLINE double read_home(const struct visit *visit, struct slice *home, uint8_t sectors)
{
    struct l2_set *set = &home->sets[visit->set];
    double start = start_read(visit, home, sectors);
    double ready = fetch(visit, home, &set->tags, claim(visit, home, set), sectors, false);
    if (unlikely(visit->touch->hint.fetch == FETCH_TWO_LINES) && visit->traffic->dram_read)
        fetch_neighbour(visit, home, set);
    return later(start, ready);
}

/* The length is in sectors, and a packet's header counts as one. */
ALWAYS_INLINE double cross(const struct visit *visit, struct slice *from, double length)
{
    return occupy(&from->link_free, visit->now, length * visit->l2->link_cycles);
}

/* Each store has a header of its own, but answers and confirmations share one for each line. */
ALWAYS_INLINE double shared_headers(uint8_t sectors)
{
    return (double)bit_count(sectors) / LINE_SECTORS;
}

ALWAYS_INLINE double read_far(const struct visit *visit, struct slice *near, struct slice *home)
{
    struct l2_set *set = &near->sets[visit->set];
    uint8_t sectors = visit->touch->sectors;
    unsigned way = claim(visit, near, set);
    uint8_t missing = sectors & ~set->tags.valid[way];
    double ready = filled_at(visit, &set->tags, way);
    count(visit, sectors, sectors & ~missing);
    if (missing) {
        double fetched = later(read_home(visit, home, missing),
                               cross(visit, home, bit_count(missing) + shared_headers(missing)));
        ready = later(ready, fetched + (double)visit->l2->settings->l2_far_cycles);
        set->tags.valid[way] |= missing;
        set->tags.filled[way] = (uint32_t)(uint64_t)ready;
    }
    return later(ready, start_read(visit, near, sectors));
}

ALWAYS_INLINE unsigned ways_with(const uint8_t marks[WAYS])
{
    uint8_t ways = 0;
#pragma omp simd reduction(+ : ways)
    for (unsigned way = 0; way < WAYS; way++)
        ways += marks[way] != 0;
    return ways;
}

/* Marks sectors of the home slice dirty, and writes back the oldest line if that makes too many. */
ALWAYS_INLINE double mark_dirty(const struct visit *visit, struct slice *home, struct l2_set *set,
                                unsigned way)
{
    struct cache_set *tags = &set->tags;
    /* The copy unit's stores can bring sectors that are all masked out. */
    uint8_t sectors = visit->touch->sectors & ~whole_sectors(~visit->touch->words),
            partial = (tags->partial[way] | sectors) & ~tags->valid[way];
    bool newly_dirty = !tags->dirty[way], newly_partial = partial && !tags->partial[way];
    tags->dirty[way] |= sectors;
    tags->partial[way] = partial;
    if (newly_partial && ways_with(tags->partial) > visit->l2->partial_ways)
        return write_back(visit, home, set, set_oldest(tags, visit->l2->shape.ways, tags->partial));
    if (newly_dirty && ways_with(tags->dirty) > visit->l2->dirty_ways)
        return write_back(visit, home, set, set_oldest(tags, visit->l2->shape.ways, tags->dirty));
    return visit->now;
}

ALWAYS_INLINE double write_slice(const struct visit *visit, struct slice *slice, bool is_home)
{
    const struct settings *settings = visit->l2->settings;
    const struct touch *touch = visit->touch;
    struct l2_set *set = &slice->sets[visit->set];
    unsigned way = claim(visit, slice, set);
    set->tags.valid[way] |= whole_sectors(set->written[way] |= touch->words);
    count(visit, touch->sectors, touch->sectors);
    unsigned whole = bit_count(whole_sectors(touch->words)),
             partial = bit_count(touch->sectors) - whole;
    double cycles = whole * visit->l2->sector_cycles + partial * settings->l2_partial_cycles;
    double start = occupy(&slice->free, visit->now, later(cycles, settings->l2_write_interval));
    return is_home ? later(start, mark_dirty(visit, slice, set, way)) : start;
}

ALWAYS_INLINE void drop_copy(const struct visit *visit, struct slice *slice)
{
    struct l2_set *set = &slice->sets[visit->set];
    EACH_BIT (way, set_find(&set->tags, visit->tag)) {
        set->tags.valid[way] &= ~visit->touch->sectors;
        set->written[way] = 0;
    }
}

/* Each pass of an atomic is a request of its own. */
ALWAYS_INLINE double look_up_passes(const struct visit *visit, struct slice *slice)
{
    return occupy(&slice->free, visit->now,
                  visit->touch->passes * visit->l2->settings->l2_request_interval);
}

ALWAYS_INLINE double update_home(const struct visit *visit, struct slice *home)
{
    const struct settings *settings = visit->l2->settings;
    const struct touch *touch = visit->touch;
    /* The passes of different requests take turns. One on floats waits for the one before it on its
     * sector, which shows only while the slice has no other sector to work on. */
    bool follows =
        home->last_atomic_line == touch->line && home->last_atomic_sectors == touch->sectors;
    home->last_atomic_line = touch->line;
    home->last_atomic_sectors = touch->sectors;
    bool whole =
        whole_sectors(touch->words) == touch->sectors && touch->sector_passes <= LINE_SECTORS;
    double cycles =
        touch->sector_passes * (whole ? settings->l2_request_interval : settings->l2_atomic_cycles);
    if (touch->on_floats && follows && touch->passes == touch->sector_passes)
        cycles = touch->passes * settings->l2_float_atomic_cycles;

    struct l2_set *set = &home->sets[visit->set];
    unsigned way = claim(visit, home, set);
    double ready = fetch(visit, home, &set->tags, way, touch->sectors, true);
    mark_dirty(visit, home, set, way);
    /* A reduction is confirmed without waiting for the old value to come. */
    if (!touch->answered)
        ready -= dram_latency_of(&visit->l2->dram, touch->line);
    /* A run of them on one sector holds up the whole slice. */
    double looked_up =
        follows ? occupy(&home->free, visit->now, cycles) : look_up_passes(visit, home);
    /* The unit takes atomics in order, so one that misses holds up those behind it. */
    return later(looked_up, occupy(&home->atomics_free, later(ready, visit->now), cycles)) + cycles;
}

ALWAYS_INLINE double serve(const struct visit *visit, unsigned near_side, unsigned home_side)
{
    const struct settings *settings = visit->l2->settings;
    struct slice *near = &visit->unit->slices[near_side], *home = &visit->unit->slices[home_side];
    enum touch_kind kind = visit->touch->kind;
    uint8_t sectors = visit->touch->sectors;
    if (kind != TOUCH_WRITE && kind != TOUCH_ATOMIC)
        return (near == home ? read_home(visit, home, sectors) : read_far(visit, near, home)) +
               (bit_count(sectors) - 1) * settings->l2_sector_latency;

    double done = kind == TOUCH_WRITE ? write_slice(visit, home, true) : update_home(visit, home);
    /* A store enters at the near slice, and one of parts of sectors brings a mask. */
    bool masked = kind == TOUCH_WRITE && whole_sectors(visit->touch->words) != sectors;
    if (masked)
        done = later(done, occupy(&near->entry_free, visit->now,
                                  (bit_count(sectors) + 1) * settings->l2_packet_cycles));
    if (settings->l2_partitions > 1 && (near == home || kind == TOUCH_ATOMIC))
        drop_copy(visit, &visit->unit->slices[!home_side]);
    if (near == home)
        return done;
    if (kind == TOUCH_WRITE) {
        done = later(later(done, write_slice(visit, near, false)),
                     cross(visit, near, bit_count(sectors) + masked * MASK_SECTORS + 1));
        /* Its confirmation comes back the other way. */
        done = later(done, cross(visit, home, shared_headers(sectors)));
    } else {
        /* Atomics crowd on a few lines, and the card shows no limit but the slices' own. */
        count(visit, sectors, sectors);
        done = later(done, look_up_passes(visit, near)) + (double)settings->l2_far_atomic_cycles;
    }
    return done + (double)settings->l2_far_cycles;
}

/* Returns when the answer leaves L2. */
ALWAYS_INLINE double serve_part(struct l2 *l2, const struct request *request,
                                const struct touch *touch, unsigned part,
                                struct l2_traffic *traffic)
{
    struct visit visit = {l2,
                          &l2->units[request->unit],
                          touch,
                          traffic,
                          set_of(l2, touch->line, part),
                          (double)(int64_t)request->time,
                          touch->line << l2->shape.line_shift | part,
                          cache_sectors_of(&l2->shape, part)};
    return serve(&visit, request->gpc & (l2->settings->l2_partitions - 1),
                 home_of(l2, touch->line));
}

static __attribute__((noinline)) double serve_parts(struct l2 *l2, const struct request *request,
                                                    struct l2_traffic *traffic)
{
    double done = (double)(int64_t)request->time;
    for (unsigned part = 0; part < 1u << l2->shape.line_shift; part++) {
        struct touch touch = cache_part_of(&l2->shape, request->touch, part);
        if (touch.sectors)
            done = later(done, serve_part(l2, request, &touch, part, traffic));
    }
    return done;
}

ALWAYS_INLINE struct open_read *open_read_of(const struct l2 *l2, const struct request *request)
{
    return &l2->open_reads[request->unit * l2->gpcs + request->gpc]
                          [spread(request->touch.line, OPEN_READS)];
}

/* Until its answer leaves, a read can be joined by others from its GPC. They take nothing from the
 * slices or from the GPC's path. */
ALWAYS_INLINE bool join_read(const struct l2 *l2, struct open_read *open, struct request *request)
{
    const struct touch *touch = &request->touch;
    uint32_t window = l2->settings->gpc_merge_cycles;
    uint32_t left = open->answered + window - (uint32_t)request->time;
    if (open->line != touch->line || !open->room || touch->sectors & ~open->sectors ||
        left > LONGEST_FILL)
        return false;
    open->room--;
    request->time += left - min_u64(left, window) + l2->settings->l2_latency;
    request->traffic = (struct l2_traffic){.merged = bit_count(touch->sectors)};
    return true;
}

void VECTOR_NAME(l2_serve)(struct l2 *l2, void *const *requests, size_t count)
{
    enum { LOOKAHEAD = 8 };
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * LOOKAHEAD < count) {
            const struct request *coming = requests[i + LOOKAHEAD];
            uint32_t set = set_of(l2, coming->touch.line, 0);
            __builtin_prefetch(requests[i + 2 * LOOKAHEAD]);
            __builtin_prefetch(open_read_of(l2, coming));
            for (unsigned side = 0; side < l2->settings->l2_partitions; side++)
                prefetch(&l2->units[coming->unit].slices[side].sets[set], sizeof(struct l2_set));
        }
        struct request *request = requests[i];
        bool reads = request->touch.kind < TOUCH_WRITE && request->touch.answered;
        struct open_read *open = open_read_of(l2, request);
        if (reads && join_read(l2, open, request))
            continue;
        struct l2_traffic traffic = {0};
        double done = unlikely(l2->shape.line_shift)
                          ? serve_parts(l2, request, &traffic)
                          : serve_part(l2, request, &request->touch, 0, &traffic);
        if (reads)
            *open = (struct open_read){
                request->touch.line,
                max_u64((int64_t)done, request->time + request->backlog * BACKLOG_CYCLES),
                request->touch.sectors, l2->settings->gpc_merged_reads - 1};
        request->time = (int64_t)done + l2->settings->l2_latency;
        request->traffic = traffic;
    }
}
