#include "sim/advice/advisor.h"

#include <string.h>

#include "sim/advice/kind.h"
#include "sim/device/checkpoint.h"

/* With the plain run and the one that is profiled, this keeps the cost within six plain runs. */
enum { MOST_TRIALS = 3 };

static const double LEAST_SPEEDUP = 1.05;
static const double LEAST_AT_STAKE = 0.04;   /* of the launch's cycles, for a kind to be tried */
static const double LEAST_LINE_SHARE = 0.05; /* of its kind's weight, for a line to be named */
static const double COSTLIER = 1.1;          /* than the launch that was last examined */
static const double TOGETHER =
    1.1; /* lines are one finding if they gain this much more than each */

#define AS_MISTAKE(name) &mistake_##name,
static const struct mistake *const mistakes[] = {MISTAKES(AS_MISTAKE)};

struct examined {
    const struct program *program;
    uint64_t cycles;
};

struct advisor {
    struct gpu *gpu;
    struct chip *twin; /* with the GPU's own policies; made on first use */
    struct checkpoint checkpoint;
    LIST(struct examined) kernels;
};

struct line {
    struct source_place place;
    double cycles;
};

/* A kind of mistake that the counters point to. */
struct suspect {
    const struct mistake *mistake;
    double *weights;                      /* for each bundle */
    double cycles;                        /* their sum */
    LIST(struct line) lines;              /* the heaviest first */
    double saved;                         /* cycles, with all of those lines fixed */
    double saved_by_first, saved_by_rest; /* where those were tried apart */
};

struct examination {
    struct advisor *advisor;
    struct execution *execution;
    struct subject subject;
    unsigned trials;
    bool failed;
    struct error *error;
};

struct advisor *advisor_create(struct gpu *gpu)
{
    struct advisor *advisor = NEW(struct advisor);
    advisor->gpu = gpu;
    return advisor;
}

void advisor_destroy(struct advisor *advisor)
{
    if (!advisor)
        return;
    chip_destroy(advisor->twin);
    checkpoint_destroy(&advisor->checkpoint);
    free(advisor->kernels.items);
    free(advisor);
}

/* A trial that faults or stands still has no cycles. */
static void run_and_undo(struct examination *examination, struct execution *trial)
{
    struct advisor *advisor = examination->advisor;
    struct gpu *gpu = advisor->gpu;
    checkpoint_begin(&advisor->checkpoint, &gpu->arena, gpu->groups);
    bool started =
        twin_run_on(advisor->twin, trial, &advisor->checkpoint, INFINITY, examination->error);
    checkpoint_restore(&advisor->checkpoint);
    examination->failed |=
        !started || (gpu_interrupted(gpu) && examination->error->kind == ERROR_STOPPED);
}

static bool same_place(struct source_place one, struct source_place other)
{
    return one.file == other.file && one.line == other.line;
}

static bool uses_result(const struct insn *insn, const struct insn *earlier)
{
    struct operand *reads[MAX_READS];
    for (unsigned i = 0, count = insn_reads(insn, reads); i < count; i++)
        if (reads[i]->kind == OPERAND_REGISTER && reads[i]->type != TYPE_PRED &&
            reads[i]->index == earlier->dst[0].index)
            return true;
    return false;
}

/* The compiler gives the reload of a spill any line nearby, so a local load takes the line of its
 * first use. */
static struct source_place place_of(const struct subject *subject, uint32_t bundle)
{
    const struct insn *first = first_insn_of(subject, bundle),
                      *end = first_insn_of(subject, subject->bundles);
    bool is_reload = first->operation.op == OP_LD && first->operation.space == SPACE_LOCAL;
    for (const struct insn *insn = first + 1; is_reload && insn < end; insn++)
        if (uses_result(insn, first))
            return insn->source;
    return first->source;
}

static int heaviest_line_first(const void *one, const void *other)
{
    const struct line *a = one, *b = other;
    return (a->cycles < b->cycles) - (a->cycles > b->cycles)
               ?: (a->place.line > b->place.line) - (a->place.line < b->place.line);
}

static struct suspect suspect_of(const struct subject *subject, const struct mistake *mistake)
{
    struct suspect suspect = {mistake, NEW_ARRAY(double, subject->bundles + 1)};
    mistake->weigh(subject, suspect.weights);
    for (uint32_t bundle = 0; bundle < subject->bundles; bundle++) {
        if (suspect.weights[bundle] <= 0)
            continue;
        size_t at = 0;
        while (at < suspect.lines.count &&
               !same_place(suspect.lines.items[at].place, place_of(subject, bundle)))
            at++;
        if (at == suspect.lines.count)
            *LIST_ADD(suspect.lines) = (struct line){place_of(subject, bundle)};
        suspect.lines.items[at].cycles += suspect.weights[bundle];
        suspect.cycles += suspect.weights[bundle];
    }
    if (suspect.lines.count)
        qsort(suspect.lines.items, suspect.lines.count, sizeof(struct line), heaviest_line_first);
    while (!mistake->is_one_thing && suspect.lines.count > 1 &&
           suspect.lines.items[suspect.lines.count - 1].cycles <
               LEAST_LINE_SHARE * suspect.lines.items[0].cycles)
        suspect.lines.count--;
    return suspect;
}

/* Some of a suspect's lines. */
struct choice {
    const struct suspect *suspect;
    size_t first, end;
};

static bool is_chosen(const struct subject *subject, struct choice choice, uint32_t bundle)
{
    for (size_t i = choice.first; choice.suspect->weights[bundle] > 0 && i < choice.end; i++)
        if (same_place(choice.suspect->lines.items[i].place, place_of(subject, bundle)))
            return true;
    return false;
}

static double cycles_saved(struct examination *examination, struct choice choice)
{
    const struct subject *subject = &examination->subject;
    const struct mistake *mistake = choice.suspect->mistake;
    double before = (double)subject->result->cycles;
    if (mistake->estimate_cycles)
        return before - mistake->estimate_cycles(subject);

    struct execution trial = *examination->execution;
    struct settings settings = *subject->settings;
    struct plan plan = *trial.run.plan;
    plan.bundles = alloc_copy(plan.bundles, (subject->bundles + 1) * sizeof *plan.bundles);
    bool *bundles = NEW_ARRAY(bool, trial.run.grid.program->bundles.count);
    for (uint32_t bundle = 0; bundle < subject->bundles; bundle++)
        bundles[bundle] = is_chosen(subject, choice, bundle);
    if (mistake->prepare)
        mistake->prepare(subject, &(struct change){&trial.run, &settings, plan.bundles, bundles});
    struct what_if what_if = {bundles, mistake->change_demand, mistake->is_free};
    trial.run.what_if = what_if.change_demand || what_if.is_free ? &what_if : NULL;
    trial.run.plan = &plan;
    trial.run.grid.settings = &settings;
    trial.run.observe = (struct observation){0};

    examination->trials++;
    run_and_undo(examination, &trial);
    double saved = trial.result.cycles ? before - (double)trial.result.cycles : 0;
    launch_result_free(&trial.result);
    free(plan.bundles);
    free(bundles);
    return saved;
}

static double speedup_of(const struct subject *subject, double saved)
{
    double cycles = (double)subject->result->cycles;
    return cycles / fmax(cycles - saved, 1);
}

static void add_finding(struct examination *examination, struct choice choice, double saved)
{
    const struct subject *subject = &examination->subject;
    const struct suspect *suspect = choice.suspect;
    const struct mistake *mistake = suspect->mistake;
    struct finding finding = {mistake->kind, mistake->fix, speedup_of(subject, saved),
                              mistake->estimate_cycles};
    if (finding.speedup < LEAST_SPEEDUP)
        return;
    for (size_t i = choice.first; i < choice.end && finding.line_count < MOST_FINDING_LINES; i++) {
        const struct line *line = &suspect->lines.items[i];
        if (line->place.line && line->cycles >= LEAST_LINE_SHARE * suspect->lines.items[0].cycles)
            finding.lines[finding.line_count++] = line->place;
    }
    struct bundle_profile sum = {0};
    for (uint32_t bundle = 0; bundle < subject->bundles; bundle++)
        if (is_chosen(subject, choice, bundle))
            bundle_profile_add(&sum, profile_of(subject, bundle));
    mistake->describe(subject, &sum, &finding);

    __typeof__(examination->execution->result.findings) *findings =
        &examination->execution->result.findings;
    size_t at = findings->count;
    while (at && findings->items[at - 1].speedup < finding.speedup)
        at--;
    LIST_INSERT(*findings, at, finding);
}

static struct choice all_of(const struct suspect *suspect)
{
    return (struct choice){suspect, 0, suspect->lines.count};
}

static struct choice first_of(const struct suspect *suspect)
{
    return (struct choice){suspect, 0, 1};
}

static struct choice rest_of(const struct suspect *suspect)
{
    return (struct choice){suspect, 1, suspect->lines.count};
}

static void try_lines_apart(struct examination *examination, struct suspect *suspect)
{
    if (suspect->lines.count < 2 || suspect->mistake->is_one_thing ||
        examination->trials + 2 > MOST_TRIALS ||
        speedup_of(&examination->subject, suspect->saved) < LEAST_SPEEDUP)
        return;
    suspect->saved_by_first = cycles_saved(examination, first_of(suspect));
    suspect->saved_by_rest = cycles_saved(examination, rest_of(suspect));
}

static void add_findings(struct examination *examination, const struct suspect *suspect)
{
    const struct subject *subject = &examination->subject;
    double best_apart = fmax(suspect->saved_by_first, suspect->saved_by_rest);
    if (speedup_of(subject, best_apart) < LEAST_SPEEDUP ||
        speedup_of(subject, suspect->saved) > TOGETHER * speedup_of(subject, best_apart)) {
        add_finding(examination, all_of(suspect), suspect->saved);
        return;
    }
    add_finding(examination, first_of(suspect), suspect->saved_by_first);
    add_finding(examination, rest_of(suspect), suspect->saved_by_rest);
}

static int most_at_stake_first(const void *one, const void *other)
{
    const struct suspect *a = one, *b = other;
    return (a->cycles < b->cycles) - (a->cycles > b->cycles)
               ?: strcmp(a->mistake->kind, b->mistake->kind);
}

static void try_suspects(struct examination *examination)
{
    const struct subject *subject = &examination->subject;
    struct suspect suspects[COUNT_OF(mistakes)], *end = suspects + COUNT_OF(mistakes);
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        suspects[i] = suspect_of(subject, mistakes[i]);
    qsort(suspects, COUNT_OF(suspects), sizeof *suspects, most_at_stake_first);
    for (struct suspect *suspect = suspects; suspect < end && !examination->failed; suspect++)
        if (suspect->cycles >= LEAST_AT_STAKE * (double)subject->result->cycles &&
            (examination->trials < MOST_TRIALS || suspect->mistake->estimate_cycles))
            suspect->saved = cycles_saved(examination, all_of(suspect));

    for (struct suspect *suspect = suspects; suspect < end && !examination->failed; suspect++)
        try_lines_apart(examination, suspect);
    /* The findings come last, since each trial starts from a copy of the result. */
    for (struct suspect *suspect = suspects; suspect < end; suspect++) {
        add_findings(examination, suspect);
        free(suspect->weights);
        free(suspect->lines.items);
    }
}

static bool is_costliest(struct advisor *advisor, const struct program *program, uint64_t cycles)
{
    EACH_ITEM (kernel, advisor->kernels) {
        if (kernel->program != program)
            continue;
        bool costlier = (double)cycles > COSTLIER * (double)kernel->cycles;
        kernel->cycles = costlier ? cycles : kernel->cycles;
        return costlier;
    }
    *LIST_ADD(advisor->kernels) = (struct examined){program, cycles};
    return true;
}

bool advisor_examine(struct advisor *advisor, struct execution *execution, struct error *error)
{
    struct gpu *gpu = advisor->gpu;
    if (!advisor->twin && !(advisor->twin = chip_create(gpu, &gpu->options, error)))
        return false;
    struct execution profiled = *execution;
    profiled.run.observe = (struct observation){.profile = true};
    struct examination examination = {
        advisor, execution, {&gpu->settings, &execution->run, &profiled.result}, .error = error};
    run_and_undo(&examination, &profiled);
    examination.subject.bundles = profiled.result.profile.count;
    if (!examination.failed && profiled.result.cycles &&
        is_costliest(advisor, execution->run.grid.program, profiled.result.cycles)) {
        try_suspects(&examination);
        execution->result.is_advised = true;
    }
    launch_result_free(&profiled.result);
    return !examination.failed;
}
