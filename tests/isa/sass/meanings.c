/* What lifted instructions compute. Most snippets are what ptxas makes of one PTX instruction, and
 * the expected values are worked out from that instruction's definition. */
#include "tests/isa/sass/listings.h"
#include "tests/support.h"

/* Each thread has R4 to R7 from its four words and R0 as its number. R8 and R9 go back. */
static struct counters run_snippet(const char *snippet, unsigned threads, uint32_t words[][4])
{
    char *lines = text_format("LDC R1, c[0x0][0x28]; S2R R0, SR_TID.X; LDC.64 R2, c[0x0][0x210];"
                              "IMAD.WIDE R2, R0, 0x10, R2; LDG.E.128 R4, desc[UR4][R2.64];"
                              "CS2R R8, SRZ; %s; STG.E.64 desc[UR4][R2.64], R8; EXIT",
                              snippet);
    struct error error;
    struct module *module = NEW(struct module);
    *LIST_ADD(module->entries) = (struct entry){text_copy("k"), lift_lines(lines, NULL, &error)};
    assert_ok(module->entries.items[0].kernel, error);
    struct launch_result result;
    assert_ok(run_on_words(module, 0, threads, *words, 4 * threads, &result, &error), error);
    struct counters counters = result.counters;
    launch_result_free(&result);
    module_free(module);
    free(lines);
    return counters;
}

#define P0_IN_R8 "; SEL R8, RZ, 0x1, !P0"
#define P1_IN_R9 "; SEL R9, RZ, 0x1, !P1"

// clang-format off
static const struct {
    const char *snippet;
    uint32_t in[4], out[2];
} sums[] = {
    /* 64-bit subtraction: of zero, which carries, and with a borrow. */
    {"IADD3 R8, P0, R4, -RZ, RZ; IMAD.X R9, R5, 0x1, ~RZ, P0", {5, 7}, {5, 7}},
    {"IADD3 R8, P0, R4, -R6, RZ; IADD3.X R9, R5, ~R7, RZ, P0, !PT", {1, 7, 2, 3}, {~0u, 3}},
    /* a + a + b, with two carries. */
    {"IADD3 R8, P0, P1, R4, R4, R6; IADD3.X R9, R5, R5, R7, P0, P1", {~0u, 1, ~0u, 2}, {~2u, 6}},
    /* b + (a << 3), b - (a << 3), and b + ((int64_t)a << 2). */
    {"LEA R8, P0, R4, R6, 0x3; LEA.HI.X R9, R4, R7, R5, 0x3, P0", {0x30000000, 1, 0x80000001, 2}, {1, 12}},
    {"SHF.L.U64.HI R10, R4, 0x3, R5; LEA R8, P0, -R4, R6, 0x3; IMAD.X R9, R7, 0x1, ~R10, P0", {0x20000000, 0, 4, 9}, {4, 8}},
    {"LEA R8, P0, R4, R6, 0x2; LEA.HI.X.SX32 R9, R4, R7, 0x2, P0", {~0u, 0, 3, 5}, {~0u, 4}},
    {"IMAD.WIDE.U32 R10, P0, R4, R5, R6; MOV R8, R11; IMAD.X R9, RZ, RZ, RZ, P0", {~0u, ~0u, ~0u, 1}, {0, 1}},
    {"IMAD.HI R8, R4, R5, R6; IMAD.HI.U32 R9, R4, R5, RZ", {~1u, 3, 6, 10}, {10, 2}},
    {"ISETP.GE.U32.AND P0, PT, R4, R6, PT; ISETP.GE.AND.EX P0, P1, R5, R7, PT, P0" P0_IN_R8 P1_IN_R9, {1, ~0u, 2, ~0u}, {0, 1}},
    {"ISETP.NE.U32.AND P0, PT, R4, R6, PT; ISETP.NE.AND.EX P0, PT, R5, R7, PT, P0" P0_IN_R8, {1, 4, 2, 4}, {1}},
    {"VIADDMNMX R8, R4, -R5, R6, !PT; VIMNMX3.U16x2 R9, R4, R5, R6, PT", {0x10005, 0x20004, 0x30000}, {0x30000, 0x10000}},
    {"VIMNMX.S16x2 R10, P0, P1, R4, R5, !PT" P0_IN_R8 P1_IN_R9, {0xffff0005, 0x00010004}, {1, 0}},
    {"VABSDIFF4.U8 R8, R4, R5, RZ; VABSDIFF4.U8.ACC R9, R4, R5, R6", {0x01ff0510, 0x04000708, 1}, {0x03ff0208, 269}},
    {"IDP.4A.U8.S8 R8, R4, R5, R6", {0xff02, 0xff03, 1000}, {751}},

    {"SHF.R.S64 R8, R4, R6, R5; SHF.R.S32.HI R9, RZ, R6, R5", {0, 0x80000100, 40}, {0xff800001, ~0u}},
    {"SHF.L.W.U32.HI R8, R4, R6, R5; SHF.L.U32 R9, R4, R6, RZ", {0xf0000000, 1, 36}, {0x1f, 0}},
    {"LOP3.LUT P0, R9, R4, R5, R6, 0xe2, !PT" P0_IN_R8, {0xabcd, 0xff00, 0x1234}, {1, 0xab34}},
    {"PLOP3.LUT P0, P1, R4.SIGN, R5.SIGN, PT, 0x20, 0x8" P0_IN_R8 P1_IN_R9, {~0u, 1}, {1, 0}},
    {"R2P PR, R4.B1, 0x7f; P2R R8, PR, R5, 0x2a", {0x6300, 0x1ff}, {0x1f7}},
    /* Results that are also the guard or a source of the same instruction. */
    {"R2P PR, R4, 0x1; @P0 R2P PR, R5, 0x3" P0_IN_R8 P1_IN_R9, {1, 2}, {0, 1}},
    {"R2P PR, R4, 0x3; PLOP3.LUT P0, P1, P0, P1, PT, 0xcc, 0xf0" P0_IN_R8 P1_IN_R9, {1}, {0, 1}},

    {"FADD R8, -R4, |R5|; FMUL.D2 R9, R4, R5", {0x3f800000, 0xc0400000}, {0x40000000, 0xbfc00000}},
    {"FSEL R8, R4, -INF , !PT; FMNMX R9, R4, 0.5, PT", {0x3f800000}, {0xff800000, 0x3f000000}},
    {"DFMA R8, R4, -2, R6", {0, 0x3ff80000, 0, 0x3ff00000}, {0, 0xc0000000}},
    {"DSETP.MIN.AND P0, P1, R4, R6, PT" P0_IN_R8 P1_IN_R9, {0, 0x3ff00000, 0, 0x7ff80000}, {1, 0}},
    {"MUFU.RCP64H R8, R4; MUFU.RSQ R9, R5", {0x40100000, 0x40800000}, {0x3fd00000, 0x3f000000}},
    {"HFMA2.MMA R8, -RZ, RZ, 1.875, 4.76837158203125e-07; HADD2.F32 R9, -RZ, R4.H1_H1", {0xc0003c00}, {0x3f800008, 0xc0000000}},
    {"HFMA2 R8, R4.H0_H0, 2, 3, -R4.H1_H1; HMUL2.BF16_V2 R9, R5, -2, 0.5", {0x3c004000, 0x3f804000}, {0x42004500, 0xc0003f80}},
    {"HFMA2 R8, R4.H1_H1, R5.H0_NH1, RZ", {0x40000000, 0x42003c00}, {0x4000c600}},
    {"HSETP2.LT.AND P0, P1, R4, R5, PT" P0_IN_R8 P1_IN_R9, {0x40003c00, 0x3c004000}, {1, 0}},
    {"F2FP.F16.F32.PACK_AB R8, R4, R5; I2F.S16 R9, R6.H1", {0x3f800000, 0xc0000000, 0xfffe0001}, {0x3c00c000, 0xc0000000}},
    {"I2IP.U8.S32.SAT R8, R4, R5, R6; F2I.FLOOR.NTZ R9, R7", {300, ~0u, 0xabcd1234, 0xbf000000}, {0x1234ff00, ~0u}},

    {"MOV R10, 0x100; STS.64 [R10.X4+0x8], R4; UMOV UR6, 0x400; LDS.S8 R8, [UR6+0xd]; STL [R1+-0x8], R6; LDL.U16 R9, [R1+-0x6]",
     {0, 0x8000, 0xbeef0000}, {0xffffff80, 0xbeef}},
    {"MOV R10, 0x400; STS [R10], R4; ATOMS.CAST.SPIN R8, [R10], R5, R6; ATOMS.CAST.SPIN R9, [R10], R4, R6", {1, 2, 3}, {0, 1}},
    {"PMTRIG 0x1; MOV R8, R4", {7}, {7}},
    /* Five of eight bytes are copied, and three are zeros. */
    {"MOV R10, 0x400; STS.64 [R10], R6; LDGSTS.E.64.ZFILL [R10], desc[UR4][R2.64+0x3]; LDGDEPBAR; DEPBAR.LE SB0, 0x0; LDS.64 R8, [R10]",
     {0x11223344, 0x55667788, ~0u, ~0u}, {0x11223344, 0x88}},
    /* A generic float atomic declines shared memory. */
    {"MOV R10, 0x400; S2R R11, SR_SWINHI; ATOM.E.ADD.F32.FTZ.RN.STRONG.GPU P0, R12, [R10], R4;"
     "ATOM.E.ADD.F32.FTZ.RN.STRONG.GPU P1, R12, [R2], R4" P0_IN_R8 P1_IN_R9, {0}, {0, 1}},
    /* An mbarrier for one arrival, which expects 16 bytes, and a bulk copy that brings them. */
    {"UMOV UR6, 0x1ffffe; UMOV UR7, 0x7ffff800; UMOV UR8, 0x410; UMOV UR9, 0x400; SYNCS.EXCH.64 URZ, [UR9], UR6;"
     "SYNCS.ARRIVE.TRANS64 R10, [UR9], R4; SYNCS.PHASECHK.TRANS64 P1, [UR9], R11; R2UR UR10, R2; R2UR UR11, R3;"
     "UMOV UR6, 0x1; UBLKCP.S.G [UR8], [UR10], UR6; SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR9], R11;"
     "@P0 LDS R8, [UR8+0xc]" P1_IN_R9, {16, 0, 0, 77}, {77, 0}},
};

/* For a warp: lane i must end with first + i * step in R8 if it is below 16, and `upper` if not. */
static const struct {
    const char *snippet;
    uint32_t first, step, upper;
} warps[] = {
#define SPLIT "ISETP.LT.AND P0, PT, R0, 0x10, PT;"
    {SPLIT "BSSY B0, `(.L_2); @P0 BRA `(.L_1); UMOV UR6, 0x7; .L_1:; BSYNC B0; .L_2:; MOV R8, UR6", 7, 0, 7},
    {SPLIT "UMOV UR7, 0x2; BSSY B0, `(.L_2); @P0 BRA `(.L_1); UIADD3 UR6, -UR7, 0x7, URZ; .L_1:; BSYNC B0; .L_2:; MOV R8, UR6", 5, 0, 5},
    {SPLIT "@!P0 R2UR UR6, R0; MOV R8, UR6", 16, 0, 16},
    {SPLIT "MOV R20, 0x90; MOV R21, 0x0; @P0 CALL.REL.NOINC `(f); BRA `(.L_1); f:; LEA R8, R0, 0x5, 0x1;"
           "MOV R20, 0xa0; RET.REL.NODEC R20 `(k); .L_1:", 5, 2, 0},
    {SPLIT "SEL R10, RZ, 0x10, P0; MOV R11, RZ; BRX R10 0x0; MOV R8, 0x3; VIADD R8, R8, 0x1", 4, 0, 1},
    /* Under a guard that half fail, the warp counts as divided, and all of it branches. */
    {SPLIT "UMOV UR6, 0xffffffff; @P0 BRA.DIV UR6, `(.L_1); MOV R8, 0x1; .L_1:", 0, 0, 0},
    {"UMOV UR6, 0xffffffff; BRA.DIV UR6, `(.L_1); MOV R8, 0x1; .L_1:", 1, 0, 1},
    {SPLIT "@P0 BRA.U.ANY `(.L_1); MOV R8, 0x1; .L_1:", 0, 0, 0},
    /* Two masks at one instruction, then one mask at two. */
    {SPLIT "MOV R10, 0xffff; @!P0 MOV R10, 0xffff0000; WARPSYNC.COLLECTIVE R10, `(.L_1); REDUX.SUM UR62, R0;"
           "MOV R8, UR62; ENDCOLLECTIVE; .L_1:", 120, 0, 376},
    {SPLIT "MOV R10, 0xffffffff; @P0 BRA `(.L_1); WARPSYNC.COLLECTIVE R10, `(.L_2); SHFL.IDX PT, R8, R0, 0x3, 0x1f;"
           "ENDCOLLECTIVE; BRA `(.L_2); .L_1:; WARPSYNC.COLLECTIVE R10, `(.L_2); SHFL.IDX PT, R8, R0, 0x1d, 0x1f;"
           "ENDCOLLECTIVE; .L_2:", 29, 0, 3},
    /* An exclusive mask parts the warp until its lanes next wait for each other. */
    {SPLIT "MOV R10, 0xffff; @!P0 MOV R10, 0xffff0000; WARPSYNC.EXCLUSIVE R10; MOV R10, RZ; VOTE.ANY R8, PT, PT;"
           "WARPSYNC.ALL; REDUX.MAX UR6, R0; IADD3 R8, R8, UR6, RZ", 0xffff + 31, 0, 0xffff0000 + 31},
    /* So a loop's mask can shrink after it: lane 0 leaves first, and the rest vote again. */
    {SPLIT "MOV R10, 0xffff; @!P0 MOV R10, 0xffff0000; ISETP.EQ.AND P1, PT, R0, RZ, PT; WARPSYNC.EXCLUSIVE R10;"
           "VOTE.ANY R8, PT, PT; @P1 BRA `(.L_1); VOTE.ANY R9, PT, PT; LOP3.LUT R8, R8, R9, RZ, 0xfc, !PT; .L_1:",
     0xffff, 0, 0xffff0000},
    {SPLIT "BAR.RED.POPC.DEFER_BLOCKING 0x0, P0; B2R.RESULT R8", 16, 0, 16},
};

/* The lanes of each instruction that is issued, in any order, by the rules that an H100's counters
 * follow. The store and the exit come after these, once for each path that is left. */
static const struct {
    const char *snippet;
    unsigned paths, issues[10];
} replays[] = {
    /* Of two targets, the majority's is served last, whichever has lane 0. */
    {"ISETP.LT.AND P0, PT, R0, 0x1b, PT; SEL R10, RZ, 0x10, P0; MOV R11, RZ; BRX R10 0x0; MOV R8, 0x3", 2, {32, 32, 32, 32, 27, 27}},
    {"ISETP.LT.AND P0, PT, R0, 0x5, PT; SEL R10, RZ, 0x10, P0; MOV R11, RZ; BRX R10 0x0; MOV R8, 0x3", 2, {32, 32, 32, 32, 27, 5}},
    {"SHF.L.U32 R10, R0, 0x2, RZ; LDC R8, c[0x0][R10]", 1, {32, 32}},
    {SPLIT "@P0 BRA `(.L_1); MOV R8, 0x1; .L_1:; WARPSYNC.ALL", 1, {32, 32, 16, 16, 16, 32}},
    {SPLIT "BSSY B0, `(.L_2); @P0 BRA `(.L_1); MOV R8, 0x1; .L_1:; BSYNC B0; .L_2:", 1, {32, 32, 32, 16, 16, 16}},
    {SPLIT "BSSY B0, `(.L_2); @P0 BRA `(.L_1); BSYNC B0; BRA `(.L_2); .L_1:; BREAK B0; .L_2:", 2, {32, 32, 32, 16, 16, 16, 16}},
};
// clang-format on

START_TEST(a_thread_computes_what_the_instructions_mean)
{
    uint32_t words[1][4];
    memcpy(words, sums[_i].in, sizeof words);
    run_snippet(sums[_i].snippet, 1, words);
    ck_assert_msg(memcmp(words, sums[_i].out, sizeof sums[_i].out) == 0, "%s gave %#x, %#x",
                  sums[_i].snippet, words[0][0], words[0][1]);
}
END_TEST

START_TEST(a_warp_branches_and_shares_as_the_instructions_mean)
{
    uint32_t words[WARP_LANES][4] = {0};
    run_snippet(warps[_i].snippet, WARP_LANES, words);
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        ck_assert_uint_eq(words[lane][0],
                          lane < 16 ? warps[_i].first + lane * warps[_i].step : warps[_i].upper);
}
END_TEST

/* As ptxas makes a 16-bit atomic on the last element of an array. */
START_TEST(a_word_may_hold_the_last_half_word_of_memory)
{
    struct error error;
    struct module *module = NEW(struct module);
    struct kernel *kernel =
        lift_lines("LDC.64 R2, c[0x0][0x210]; MOV R4, 0x404; MOV R5, 0x1234; STS.U16 [R4], R5;"
                   "LOP3.LUT R4, R4, 0xfffffffd, RZ, 0xc0, !PT; LDS R6, [R4];"
                   "VIADD R7, R6, 0x1; ATOMS.CAS R6, [R4], R6, R7; LDS.U16 R6, [R4];"
                   "STG.E desc[UR4][R2.64], R6; EXIT",
                   NULL, &error);
    assert_ok(kernel, error);
    kernel->shared_bytes = 6;
    *LIST_ADD(module->entries) = (struct entry){text_copy("k"), kernel};
    uint32_t word = 0;
    struct launch_result result;
    assert_ok(run_on_words(module, 0, 1, &word, 1, &result, &error), error);
    ck_assert_uint_eq(word, 0x1235);
    launch_result_free(&result);
    module_free(module);
}
END_TEST

START_TEST(replays_are_counted)
{
    enum { BEFORE = 6, AFTER = 2 };
    uint32_t words[WARP_LANES][4] = {0};
    struct counters counted = run_snippet(replays[_i].snippet, WARP_LANES, words);
    unsigned issues = BEFORE + AFTER * replays[_i].paths, lanes = (BEFORE + AFTER) * WARP_LANES;
    for (const unsigned *issue = replays[_i].issues; *issue; issue++, issues++)
        lanes += *issue;
    ck_assert_uint_eq(counted.warp_instructions, issues);
    ck_assert_uint_eq(counted.thread_instructions, lanes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_word_may_hold_the_last_half_word_of_memory);
    tcase_add_loop_test(tests, replays_are_counted, 0, COUNT_OF(replays));
    tcase_add_loop_test(tests, a_thread_computes_what_the_instructions_mean, 0, COUNT_OF(sums));
    tcase_add_loop_test(tests, a_warp_branches_and_shares_as_the_instructions_mean, 0,
                        COUNT_OF(warps));
}
