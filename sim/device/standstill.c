#include <string.h>

#include "sim/device/backoff.h"
#include "sim/device/chip.h"

/* A warp may be seen this often in other states, as in an unrolled or nested loop. It gets several
 * such laps if it backs off, or was first seen in a place where an epoch seldom ends. */
enum { FIRST_ATTEMPT = 1 << 14, MOST_MISSES = 64, MOST_LAPS = 16 };

/* An SM's warps are examined one at a time. */
struct sm_proof {
    struct sm *sm;
    uint64_t running, unproven;
    uint64_t issued[WARPSIM_SLOTS]; /* when the attempt began or, for the subject, when last seen */
    struct warp *subject;
    uint64_t surroundings;
    char *registers;
    uint32_t pc, ahead, misses, laps;
    bool has_returned; /* to that place, in this lap */
};

/* A line of adopted memory may reach beyond the host's allocation, though not beyond its page. */
__attribute__((no_sanitize("address"))) static uint64_t mix(uint64_t hash, const char *bytes,
                                                            size_t size)
{
    for (const uint32_t *word = (const uint32_t *)bytes; size >= sizeof *word; size -= sizeof *word)
        hash = (hash + *word++) * UINT64_C(0x9e3779b97f4a7c15);
    return scramble(hash);
}

static uint64_t lines_written(const struct chip *chip)
{
    uint64_t hash = 0;
    EACH_ITEM (sm, chip->busy)
        EACH_ITEM (entry, (*sm)->core.journal.entries)
            hash = mix(hash, entry->line, LINE_BYTES);
    return hash;
}

/* All that a warp's future depends on, but for its registers and global memory. */
static uint64_t surroundings_of(const struct warp *warp)
{
    const struct grid *grid = warp->block->grid;
    uint64_t hash = scramble((uint64_t)warp->seen.active << 32 | warp->live) + warp->ahead;
    for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        hash = scramble(hash + ((uint64_t)path->pc << 32 | path->lanes)) + path->wait;
        if (path->wait == WAIT_NONE || path->wait == WAIT_CONVERGE) /* its turn is coming */
            hash = scramble(hash + warp->loops);
    }
    hash = mix(hash, warp->local, (size_t)grid->local_bytes * WARP_LANES);
    return mix(hash, warp->block->shared, round_up(grid->shared_end, sizeof(uint32_t)));
}

static bool has_come_round(const struct sm_proof *proof)
{
    const struct warp *warp = proof->subject;
    const struct grid *grid = warp->block->grid;
    if (warp->seen.pc != proof->pc)
        return false;
    /* A loop that reads a clock can end by itself, though its registers need not show it. */
    bool same = !warp->lap.read_a_clock &&
                memcmp(warp->state, proof->registers, grid->program->warp_bytes) == 0;
    return (same || backoff_repeats(grid->program, warp, proof->registers)) &&
           surroundings_of(warp) == proof->surroundings;
}

static void begin_lap(struct sm_proof *proof, struct warp *warp)
{
    warp->lap = (struct lap){.first = UINT32_MAX};
    proof->issued[warp->slot] = warp->seen.issued;
    proof->subject = warp;
    proof->surroundings = surroundings_of(warp);
    memcpy(proof->registers, warp->state, warp->block->grid->program->warp_bytes);
    proof->pc = warp->seen.pc;
    proof->ahead = warp->ahead;
    proof->misses = 0;
    proof->has_returned = false;
}

/* Returns false when the attempt has failed. */
static bool examine(struct sm_proof *proof)
{
    struct core *core = &proof->sm->core;
    if (core->running != proof->running)
        return false;
    struct warp *warp = proof->subject;
    if (warp && warp->seen.issued != proof->issued[warp->slot]) {
        proof->issued[warp->slot] = warp->seen.issued;
        proof->has_returned |= warp->seen.pc == proof->pc && warp->ahead == proof->ahead;
        if (has_come_round(proof)) {
            proof->unproven &= ~(UINT64_C(1) << warp->slot);
            proof->subject = NULL;
        } else if (++proof->misses > MOST_MISSES) {
            if (++proof->laps == MOST_LAPS ||
                (proof->has_returned && !backoff_in_lap(warp->block->grid->program, warp)))
                return false;
            begin_lap(proof, warp);
        }
    }
    EACH_BIT (slot, proof->subject ? 0 : proof->unproven) {
        warp = &core->warps[slot];
        if (warp->seen.issued == proof->issued[slot])
            continue;
        proof->laps = 0;
        begin_lap(proof, warp);
        break;
    }
    return true;
}

/* Whether a copy, a block or a launch is about to end, or a block to start. */
static bool something_is_coming(const struct chip *chip)
{
    EACH_ITEM (execution, chip->running)
        if ((*execution)->draining)
            return true;
    EACH_ITEM (sm, chip->busy) {
        if (!(*sm)->taken_slots || copy_unit_is_busy(&(*sm)->copies) ||
            completions_expected(&(*sm)->completions))
            return true;
        EACH_BIT (slot, (*sm)->taken_slots)
            if (!(*sm)->core.warps[slot].block->running)
                return true;
    }
    return dispatch_idle_until(chip) != NEVER;
}

/* Sleepers issue too seldom to bring on the next attempt. */
static bool all_sleep(const struct chip *chip)
{
    uint64_t sleepers = 0;
    EACH_ITEM (sm, chip->busy) {
        const struct core *core = &(*sm)->core;
        if (core->running & ~(core_held(core) | core->at_mbarrier))
            return false;
        sleepers |= core->at_mbarrier;
    }
    return sleepers && !something_is_coming(chip);
}

static uint64_t blocks_to_place(const struct chip *chip)
{
    uint64_t blocks = 0;
    EACH_ITEM (execution, chip->running)
        blocks += (*execution)->run.grid.blocks - (*execution)->blocks_placed;
    return blocks;
}

static void end_attempt(struct standstill *standstill)
{
    free(standstill->proofs);
    standstill->proofs = NULL;
}

static void begin_attempt(struct chip *chip)
{
    struct standstill *standstill = &chip->standstill;
    size_t warp_bytes = 0, count = standstill->proof_count = chip->busy.count;
    EACH_ITEM (execution, chip->running)
        warp_bytes = max_u64(warp_bytes, (*execution)->run.grid.program->warp_bytes);
    end_attempt(standstill);
    standstill->blocks_to_place = blocks_to_place(chip);
    standstill->proofs = alloc_zeroed(count, sizeof(struct sm_proof) + warp_bytes);
    for (unsigned i = 0; i < count; i++) {
        struct sm_proof *proof = &standstill->proofs[i];
        proof->sm = chip->busy.items[i];
        proof->registers = (char *)(standstill->proofs + count) + i * warp_bytes;
        proof->running = proof->unproven = proof->sm->core.running;
        EACH_BIT (slot, proof->running)
            proof->issued[slot] = proof->sm->core.warps[slot].seen.issued;
    }
}

void standstill_forget(struct chip *chip)
{
    end_attempt(&chip->standstill);
    chip->standstill = (struct standstill){chip->blocks_done, chip->instructions, FIRST_ATTEMPT};
}

void standstill_before_stores(struct chip *chip)
{
    if (chip->standstill.proofs)
        chip->standstill.lines_before = lines_written(chip);
}

bool standstill_reached(struct chip *chip)
{
    struct standstill *standstill = &chip->standstill;
    uint64_t instructions = chip->instructions - standstill->since;
    if (instructions >= standstill->next_attempt) {
        /* While blocks keep finishing, the attempt would be wasted. */
        if (chip->blocks_done == standstill->blocks_done)
            begin_attempt(chip);
        standstill->blocks_done = chip->blocks_done;
        standstill->next_attempt = 2 * instructions;
        return false;
    }
    if (!standstill->proofs) {
        if (all_sleep(chip)) {
            standstill->blocks_done = chip->blocks_done;
            begin_attempt(chip);
        }
        return false;
    }
    bool holds = chip->blocks_done == standstill->blocks_done &&
                 blocks_to_place(chip) == standstill->blocks_to_place &&
                 standstill->lines_before == lines_written(chip);
    bool complete = true;
    uint64_t spinning = 0;
    for (unsigned i = 0; holds && i < standstill->proof_count; i++) {
        struct sm_proof *proof = &standstill->proofs[i];
        const struct core *core = &proof->sm->core;
        holds = examine(proof);
        complete &= !proof->subject && !(proof->unproven & ~core_held(core));
        spinning |= proof->running & ~proof->unproven;
    }
    if (holds && !complete)
        return false;
    end_attempt(standstill);
    return holds && spinning && !something_is_coming(chip);
}
