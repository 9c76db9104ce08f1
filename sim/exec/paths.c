#include "sim/exec/paths.h"

#include <string.h>

#include "isa/lanes/masks.h"
#include "sim/exec/check_hooks.h"
#include "sim/exec/handlers.h"

/* A path that loops this often lets the warp's other runnable paths have a turn. */
enum { LOOPS_IN_A_TURN = 1024 };

static void park(struct warp *warp, struct path path)
{
    warp->seen.active &= ~path.lanes;
    warp->paths[warp->path_count++] = path;
}

static struct path take(struct warp *warp, unsigned index)
{
    struct path path = warp->paths[index];
    warp->path_count--;
    for (unsigned i = index; i < warp->path_count; i++)
        warp->paths[i] = warp->paths[i + 1];
    return path;
}

/* Joins the chosen paths that go on at the same place, and puts them next in line. */
static void release(struct warp *warp, uint32_t chosen)
{
    struct path released[WARP_LANES];
    unsigned count = 0, kept = 0;
    for (unsigned i = 0; i < warp->path_count; i++) {
        struct path path = warp->paths[i];
        if (!(chosen >> i & 1)) {
            warp->paths[kept++] = path;
            continue;
        }
        unsigned same = 0;
        while (same < count && released[same].pc != path.pc)
            same++;
        if (same == count)
            released[count++] = (struct path){.pc = path.pc};
        released[same].lanes |= path.lanes;
    }
    memcpy(warp->paths + kept, released, count * sizeof *released);
    warp->path_count = kept + count;
}

/* Machine code issues a barrier once more when it wakes from it, unless the last lanes to arrive
 * took the others along. The paths must have joined, so that they pass this time. */
static void release_to_reissue(struct core *core, uint32_t chosen, uint32_t lanes)
{
    struct warp *warp = core->warp;
    release(warp, chosen);
    struct path *joined = &warp->paths[warp->path_count - 1];
    joined->pc -= core->grid->program->kernel->reissues && joined->lanes == lanes;
}

static uint32_t barrier_members(const struct core *core, const struct path *path)
{
    return lanes_at(core, path->step->op.src[0])[lowest_bit(path->lanes)];
}

/* Takes lanes out of a convergence barrier, in the copy that each of its members holds. */
static void leave_convergence(struct core *core, place barrier, uint32_t members, uint32_t leaving)
{
    uint32_t *copies = lanes_at(core, barrier);
    EACH_BIT (lane, members & ~leaving)
        if (copies[lane] == members)
            copies[lane] &= ~leaving;
}

static bool try_converge(struct core *core, const struct path *waiter, uint32_t excused,
                         bool arriving)
{
    struct warp *warp = core->warp;
    place barrier = waiter->step->op.src[0];
    uint32_t members = barrier_members(core, waiter), arrived = 0, chosen = 0;
    for (unsigned i = 0; i < warp->path_count; i++) {
        const struct path *path = &warp->paths[i];
        if (path->wait == WAIT_CONVERGE && path->step->op.src[0] == barrier &&
            barrier_members(core, path) == members) {
            arrived |= path->lanes;
            chosen |= 1u << i;
        }
        excused |= path->yielded ? path->lanes : 0;
    }
    uint32_t missing = members & warp->live & ~arrived;
    if (missing & ~excused)
        return false;
    if (missing)
        leave_convergence(core, barrier, members, arrived);
    if (missing || arriving)
        release(warp, chosen);
    else
        release_to_reissue(core, chosen, arrived);
    return true;
}

static bool try_members(struct core *core, const struct path *waiter)
{
    struct warp *warp = core->warp;
    struct path group[WARP_LANES];
    uint32_t needed = waiter->lanes, arrived = 0, chosen = 0;
    unsigned count = 0;
    for (unsigned i = 0; i < warp->path_count; i++) {
        const struct path *path = &warp->paths[i];
        if (path->wait != WAIT_MEMBERS || !(path->lanes & needed & ~arrived) ||
            path->step->op.operation.op != waiter->step->op.operation.op)
            continue;
        if (arrived && !(path->members & arrived))
            continue; /* it is at an earlier collective, among other lanes */
        group[count++] = *path;
        arrived |= path->lanes;
        needed |= path->members;
        chosen |= 1u << i;
        i = -1u; /* its members may bring in a path that was passed over */
    }
    if (needed & warp->live & ~arrived)
        return false;
    if (unlikely(core->grid->checker))
        check_lanes_met(core, waiter->step, arrived);
    if (waiter->step->has_members) {
        collective_run_joined(core, group, count);
        release(warp, chosen);
    } else {
        release_to_reissue(core, chosen, arrived);
    }
    return true;
}

/* Lets go every group of paths whose wait is over. */
static void recheck(struct core *core)
{
    struct warp *warp = core->warp;
    for (unsigned i = warp->path_count; i--;) {
        const struct path *path = &warp->paths[i];
        if ((path->wait == WAIT_CONVERGE && try_converge(core, path, 0, false)) ||
            (path->wait == WAIT_MEMBERS && try_members(core, path)))
            i = warp->path_count;
    }
}

static int last_path(const struct warp *warp, enum path_wait wait)
{
    int index = warp->path_count;
    while (index-- && warp->paths[index].wait != wait)
        continue;
    return index;
}

static void resume(struct warp *warp, unsigned index)
{
    struct path path = take(warp, index);
    warp->seen.pc = path.pc;
    warp->seen.active = path.lanes;
    warp->loops = 0;
}

void paths_continue(struct core *core)
{
    struct warp *warp = core->warp;
    if (!warp->live) {
        core->events |= EVENT_EXITED;
        barrier_forget_warp(core);
        return;
    }
    recheck(core);
    /* Lanes that wait for more than convergence would wait for ever, so convergence gives way. */
    int converging = last_path(warp, WAIT_CONVERGE);
    if (last_path(warp, WAIT_NONE) < 0 && converging >= 0)
        try_converge(core, &warp->paths[converging], UINT32_MAX, false);

    int next = last_path(warp, WAIT_NONE);
    if (next >= 0) {
        core->events |= EVENT_SWITCHED;
        resume(warp, next);
    } else if (last_path(warp, WAIT_MEMBERS) < 0) {
        barrier_arrive(core);
    } else {
        const struct path *stuck = &warp->paths[last_path(warp, WAIT_MEMBERS)];
        struct error *error =
            core_fault(core, stuck->step, lowest_bit(stuck->lanes), ERROR_DEADLOCK);
        error_append(error, "deadlock: the lanes of a warp wait for each other");
        core_describe_warps(core, UINT64_C(1) << warp->slot, error);
    }
}

void paths_leave_barrier(struct warp *warp)
{
    release(warp, low_bits(warp->path_count));
    resume(warp, warp->path_count - 1);
}

/* Sends the running path to the back of the line. */
static void give_way(struct warp *warp, bool yielded)
{
    memmove(warp->paths + 1, warp->paths, warp->path_count++ * sizeof(struct path));
    warp->paths[0] =
        (struct path){.pc = warp->seen.pc, .lanes = warp->seen.active, .yielded = yielded};
    warp->seen.active = 0;
}

static void extend_lap(struct warp *warp, uint32_t target)
{
    if (target < warp->seen.pc) {
        warp->lap.first = min_u64(warp->lap.first, target);
        warp->lap.end = max_u64(warp->lap.end, warp->seen.pc);
    }
}

/* Of the lanes that go on and those that jump, the larger part runs first. */
static void jump(struct core *core, uint32_t lanes, uint32_t target)
{
    struct warp *warp = core->warp;
    uint32_t staying = warp->seen.active & ~lanes, next = warp->seen.pc;
    core->events |= EVENT_JUMPED | (staying ? EVENT_SWITCHED : 0);
    core->demand.taken |= lanes;
    core->demand.target = target;
    extend_lap(warp, target);
    if (staying && bit_count(staying) >= bit_count(lanes)) {
        park(warp, (struct path){.pc = target, .lanes = lanes});
        return;
    }
    if (staying)
        park(warp, (struct path){.pc = next, .lanes = staying});
    warp->seen.pc = target;
    if (target < next && warp->path_count && ++warp->loops >= LOOPS_IN_A_TURN)
        give_way(warp, false);
}

void run_branch(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    jump(core_of(frame), active, step_of(op)->target);
}

static int compare_targets(const void *address, const void *target)
{
    uint64_t a = *(const uint64_t *)address, b = ((const struct code_target *)target)->address;
    return (a > b) - (a < b);
}

static uint32_t lanes_like(const uint64_t *addresses, uint32_t lanes, unsigned model)
{
    uint32_t same = 0;
    EACH_BIT (lane, lanes)
        same |= (uint32_t)(addresses[lane] == addresses[model]) << lane;
    return same;
}

/* One target's lanes leave at a time: the first lane's, unless they are the majority. In machine
 * code the others issue the jump again, as an H100's counters show. */
void run_indirect_branch(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    const struct program *program = core->grid->program;
    unsigned words = type_words(op->operation.type);
    uint64_t addresses[WARP_LANES];
    EACH_LANE (lane)
        addresses[lane] = (lane_value(core, (struct value){op->src[0], words}, lane) +
                           lane_value(core, (struct value){op->src[1], words}, lane)) &
                          low_bits(32 * words);
    while (active) {
        uint32_t lanes = lanes_like(addresses, active, lowest_bit(active));
        if (lanes != active && 2 * bit_count(lanes) > bit_count(active))
            lanes = lanes_like(addresses, active, lowest_bit(active & ~lanes));
        uint64_t address = addresses[lowest_bit(lanes)];
        const struct code_target *target =
            !program->kernel->targets.count
                ? NULL
                : bsearch(&address, program->kernel->targets.items, program->kernel->targets.count,
                          sizeof *target, compare_targets);
        /* Machine code counts a function's address from the kernel's start. */
        bool null = target ? !target->insn : !address;
        if (!target || null) {
            error_append(core_fault(core, step_of(op), lowest_bit(lanes), ERROR_ADDRESS),
                         null ? "a call through a null pointer"
                              : "a jump or call to %#lx, where there is no code",
                         (unsigned long)address);
            return;
        }
        uint32_t pc = program->bundle_of_insn.items[target->insn];
        core->demand.indirections++;
        active &= ~lanes;
        if (!active) {
            jump(core, lanes, pc);
            return;
        }
        extend_lap(core->warp, pc);
        core->demand.taken |= lanes;
        core->demand.target = pc;
        park(core->warp, (struct path){.pc = pc, .lanes = lanes});
        core->events |= EVENT_SWITCHED;
        if (program->kernel->reissues) {
            core->warp->seen.pc--;
            return;
        }
    }
}

void run_exit(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    (void)op;
    struct warp *warp = core_of(frame)->warp;
    warp->live &= ~active;
    warp->seen.active &= ~active;
}

void run_converge(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    struct warp *warp = core->warp;
    bool apart = lanes_at(core, op->src[0])[lowest_bit(active)] & warp->live & ~warp->seen.active;
    /* A barrier that takes no issue stands where a compiler may well have needed none. */
    if (apart || !core->grid->program->bundles.items[warp->seen.pc - 1].no_issue)
        core->events |= EVENT_CONVERGED;
    if (!apart)
        return;
    struct path path = {warp->seen.pc, active, .wait = WAIT_CONVERGE, .step = step_of(op)};
    /* Lanes that leave a loop one by one wait as one path, so that there are few to search. */
    int last = last_path(warp, WAIT_CONVERGE);
    if (last >= 0 && warp->paths[last].step == path.step &&
        barrier_members(core, &warp->paths[last]) == barrier_members(core, &path))
        path.lanes |= take(warp, last).lanes;
    park(warp, path);
    try_converge(core, &warp->paths[warp->path_count - 1], 0, true);
}

void run_break(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    leave_convergence(core, op->src[0], lanes_at(core, op->src[0])[lowest_bit(active)], active);
}

void run_yield(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    (void)op, (void)active;
    struct core *core = core_of(frame);
    core->events |= EVENT_YIELDED;
    if (core->warp->path_count)
        give_way(core->warp, true);
}

void run_warp_barrier(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    struct warp *warp = core->warp;
    const struct insn *insn = &core->grid->program->kernel->insns.items[step_of(op)->insn];
    const uint32_t *masks = lanes_at(core, op->src[0]);
    for (uint32_t left = insn->src[0].kind == OPERAND_REGISTER ? active : 0; left;
         core->demand.indirections++) {
        uint32_t mask = masks[lowest_bit(left)];
        left &= ~LANES_WHERE(lane, masks[lane] == mask);
    }
    uint32_t members = warp->path_count ? members_of(core, step_of(op), active) : 0;
    if (members & warp->live & ~warp->seen.active)
        park(warp,
             (struct path){warp->seen.pc, active, members, WAIT_MEMBERS, .step = step_of(op)});
}

void run_block_barrier(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    struct warp *warp = core->warp;
    bool converged = active == warp->live;
    park(warp, (struct path){warp->seen.pc, active, .wait = WAIT_BLOCK, .step = step_of(op)});
    if (converged)
        barrier_arrive(core);
}

bool paths_gather(struct core *core, const struct step *first)
{
    struct warp *warp = core->warp;
    const struct step *collective = first;
    while (!collective->has_members)
        collective++;
    uint32_t lanes = warp->seen.active & guard_of(core, collective);
    uint32_t members = members_of(core, collective, lanes);
    if (!(members & warp->live & ~warp->seen.active))
        return true;
    park(warp, (struct path){warp->seen.pc, warp->seen.active, members, WAIT_MEMBERS,
                             .step = collective});
    return false;
}
