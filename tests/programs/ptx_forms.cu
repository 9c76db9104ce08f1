// PTX instructions that are more than one operation of the IR, on corner cases and random bits.
// Prints a hash for each form or, given any argument, every thread's inputs and result.
#include <cstdint>
#include <cstdio>

// A form reads a, b, c and the 64-bit A, B, C, and leaves its result in d and e, or in D. f and g
// have 32 bits, h to k 16, and w to z 8. G and S point to 16 bytes that hold A and B.
#define VIDEO(X, op)                                                                               \
    X(op ".u32.u32.u32 d, a, b;") X(op ".s32.s32.s32.sat d, a, b;")                                \
    X(op ".s32.u32.s32 d, a.b1, b.h1;") X(op ".u32.u32.u32.add d, a.h0, b.b3, c;")
#define SHIFT(X, op)                                                                               \
    X(op ".u32.u32.u32.clamp.add d, a, b, c;") X(op ".s32.s32.u32.wrap d, a, b;")                  \
    X(op ".u32.u32.u32.sat.wrap d, a, b;") X(op ".s32.s32.u32.sat.clamp d, a.h0, b.b0;")
#define SIMD(X, op)                                                                                \
    X(op "2.u32.u32.u32 d, a, b, c;") X(op "2.s32.s32.s32.sat d, a, b, c;")                        \
    X(op "2.u32.s32.u32.sat d.h1, a.h20, b.h13, c;") X(op "2.s32.s32.s32.add d, a, b, c;")         \
    X(op "4.u32.u32.u32.sat d, a, b, c;") X(op "4.s32.s32.s32 d, a, b, c;")                        \
    X(op "4.s32.u32.s32.sat d.b20, a.b0527, b.b4163, c;") X(op "4.u32.u32.u32.add d.b310, a, b, c;")
#define SMALL "and.b32 a, a, 0xb7b7b7b7; and.b32 b, b, 0xbbbbbbbb;" // no NaN among their bytes
#define FORMS(X)                                                                                   \
    X("add.cc.u32 d, a, b; addc.u32 e, c, 0;")                                                     \
    X("add.cc.s32 d, a, b; addc.cc.s32 d, c, a; addc.s32 e, 0, 0;")                                \
    X("sub.cc.u32 d, a, b; subc.u32 e, c, 0;")                                                     \
    X("sub.cc.s32 d, a, b; subc.cc.s32 d, c, a; subc.s32 e, 0, 0;")                                \
    X("sub.cc.u32 d, a, b; addc.u32 e, 0, 0;") X("add.cc.u32 d, a, b; subc.u32 e, 0, 0;")          \
    X("add.cc.u64 D, A, B; addc.cc.u64 D, D, C; addc.u32 d, 0, 0;")                                \
    X("sub.cc.u64 D, A, B; subc.cc.u64 D, D, C; subc.u32 d, 0, 0;")                                \
    X("add.cc.u32 d, a, b; setp.lt.u32 p, a, c; @p add.cc.u32 d, b, c; addc.u32 e, 0, 0;")         \
    X("mad.lo.cc.u32 d, a, b, c; madc.hi.u32 e, a, b, 0;")                                         \
    X("mad.hi.cc.s32 d, a, b, c; madc.lo.cc.s32 d, d, b, a; addc.u32 e, 0, 0;")                    \
    X("mad.lo.cc.u64 D, A, B, C; madc.hi.cc.s64 D, A, B, D; addc.u32 d, 0, 0;")                    \
    X("mad24.lo.u32 d, a, b, c; mad24.hi.u32 e, a, b, c;")                                         \
    X("mad24.lo.s32 d, a, b, c; mad24.hi.s32 e, a, b, c;") X("mad24.hi.sat.s32 d, a, b, c;")       \
    X("mad.rz.f32 d, a, b, c;") X("slct.b32.s32 d, a, b, c;") X("slct.b64.f32 D, A, B, c;")        \
    X("slct.ftz.u32.f32 d, a, b, c;") X("cnot.b32 d, a; cnot.b64 D, B;")                           \
    X("setp.lo.u32 q, a, b; lop3.or.b32 d|p, a, b, c, 0xf0 & 0xcc & 0xaa, q; selp.b32 e, 1, 0, p;") \
    X("setp.hs.u32 q, a, b; lop3.and.b32 d|p, a, b, c, (0xf0 | 0xcc) ^ 0xaa, q; selp.b32 e, 1, 0, p;") \
    X("setp.ls.u32 q, a, c; setp.hi.xor.u32 p|q, a, b, !q; selp.b32 d, 1, 0, p; selp.b32 e, 1, 0, q;") \
    X("mov.b32 {h, i}, a; mov.b32 d, {i, h};") X("mov.b32 {_, i}, a; mov.b32 d, {i, 7};")          \
    X("mov.b64 {h, i, j, k}, A; mov.b64 D, {k, h, j, i};") X("mov.b64 {e, d}, A;")                 \
    X("mov.b32 {w, x, y, z}, a; mov.b32 d, {y, w, z, x};")                                         \
    X("mov.b32 {h, i}, a; mov.b16 {w, x}, i; mov.b16 j, {x, w}; cvt.u32.u16 d, j;")                \
    X(".reg .b128 Q; mov.b128 Q, {B, C}; st.global.b128 [G], Q; ld.global.u64 D, [G+8];")          \
    X(".reg .b128 Q; ld.global.b128 Q, [G]; mov.b128 {_, D}, Q;")                                  \
    X(".reg .v4 .b32 v; ld.shared.v4.b32 v, [S]; mov.b32 d, v.z; mov.b32 e, v.g;")                 \
    X(".reg .v2 .b32 v; mov.v2.b32 v, {a, b}; mov.v2.b32 v, {v.y, v.x}; mov.v2.b32 {d, e}, v;")    \
    X("cvt.pack.sat.u16.s32 d, a, b; cvt.pack.sat.s16.s32 e, a, b;")                               \
    X("cvt.pack.sat.u8.s32.b32 d, a, b, c; cvt.pack.sat.s8.s32.b32 e, a, b, c;")                   \
    X("cvt.pack.sat.u4.s32.b32 d, a, b, c; cvt.pack.sat.s4.s32.b32 e, a, b, c;")                   \
    X("cvt.pack.sat.u2.s32.b32 d, a, b, c; cvt.pack.sat.s2.s32.b32 e, a, b, c;")                   \
    X("cvt.s8.s32 D, a;") X("cvt.u16.s32 D, A;") X("cvt.s16.u32 d, a; cvt.u8.s8 e, A;")            \
    X("cvt.s64.s16 D, A;") X("cvt.rzi.s8.f32 D, a;") X("cvt.sat.s32.s64 D, A;")                    \
    X("ld.global.s8 D, [G+1];") X("ld.global.u16 D, [G+2];") X("ld.shared.s32 D, [S+4];")          \
    X("ld.global.v2.s16 {d, e}, [G+4];") X("ld.global.v4.u8 {h, i, _, k}, [G]; mov.b32 d, {k, i};") \
    X("st.global.u8 [G+3], C; st.global.u32 [G+4], C; ld.global.u64 D, [G];")                      \
    X("ld.acquire.gpu.u32 d, [G]; st.release.sys.u32 [G+4], d; ld.relaxed.cta.u64 D, [G];")        \
    X("createpolicy.fractional.L2::evict_last.b64 D, 0.5; prefetch.global.L2 [G];"                 \
      "ld.global.L1::evict_first.L2::cache_hint.L2::128B.u64 D, [G+8], D;")                        \
    X("atom.acq_rel.gpu.global.cas.b32 d, [G], a, c; fence.sc.sys; ld.global.cv.u32 e, [G];")      \
    X("atom.global.add.v2.f32 {d, e}, [G], {b, c}; ld.global.u64 D, [G];")                         \
    X("red.global.max.noftz.v4.f16x2 [G], {b, c, a, b}; ld.global.u64 D, [G+8];")                  \
    X("mov.b64 {h, i, j, k}, C; red.global.add.noftz.v8.bf16 [G], {h, i, j, k, k, j, i, h};"       \
      "ld.global.u64 D, [G+8];")                                                                   \
    X("setp.lt.s32 p, c, 0; cp.async.ca.shared.global [S], [G+8], 8, p; cp.async.wait_all;"        \
      "ld.shared.u64 D, [S];")                                                                     \
    X("and.b32 d, c, 15; cp.async.cg.shared.global [S], [G], 16, d; cp.async.wait_all;"            \
      "ld.shared.u64 D, [S+8];")                                                                   \
    X("elect.sync d|p, 0xffffffff; selp.b32 e, 1, 0, p;")                                          \
    X("setp.lt.s32 p, a, 0; bar.red.popc.u32 d, 1, !p; barrier.red.or.aligned.pred q, 2, 256, p;"  \
      "selp.b32 e, 1, 0, q;")                                                                      \
    X("mbarrier.init.shared.b64 [S], 3; mbarrier.arrive.noComplete.shared.b64 D, [S], 2;"          \
      "mbarrier.pending_count.b64 d, D; mbarrier.test_wait.shared.b64 p, [S], D;"                  \
      "mbarrier.arrive_drop.shared.b64 _, [S]; mbarrier.test_wait.shared.b64 q, [S], D;"           \
      "mbarrier.arrive.noComplete.shared.b64 D, [S], 1; mbarrier.pending_count.b64 e, D;"          \
      "mbarrier.inval.shared.b64 [S]; mov.b64 D, 0; @p or.b64 D, D, 256; @q or.b64 D, D, 512;")    \
    X("mbarrier.init.shared.b64 [S], 1; mbarrier.arrive.expect_tx.shared.b64 _, [S], 48;"          \
      "mbarrier.test_wait.parity.shared.b64 p, [S], 0; mbarrier.complete_tx.relaxed.cta.shared.b64 [S], 48;" \
      "mbarrier.test_wait.parity.shared.b64 q, [S], 0; mbarrier.inval.shared.b64 [S];"             \
      "selp.b32 d, 1, 0, p; selp.b32 e, 1, 0, q;")                                                 \
    X("and.b32 e, a, 3; T: .branchtargets L0, L1, L0, L2; brx.idx e, T;"                           \
      "L0: add.u32 d, d, b; L1: xor.b32 d, d, c; L2: add.u32 d, d, 1;")                            \
    X("mov.u32 d, %%clusterid.x; mov.u32 e, %%cluster_nctarank; add.u32 d, d, WARP_SZ;")           \
    X("add.s32 d, a+5, (1 << 4) - 7 / 2 * -3; mov.b32 e, 0b101 + 017 + (-9 >> 1) + (3 > 2 ? 10 : 20);") \
    X("mma.sync.aligned.m8n8k32.row.col.s32.s4.u4.s32 "                                            \
      "{d, e}, {a}, {b}, {c, a};")                                                                 \
    X("mma.sync.aligned.m8n8k32.row.col.satfinite.s32.u4.s4.s32 "                                  \
      "{d, e}, {a}, {b}, {c, a};")                                                                 \
    X("mma.sync.aligned.m16n8k32.row.col.s32.s4.s4.s32 "                                           \
      "{d, f, g, e}, {a, c}, {b}, {c, a, b, c};")                                                  \
    X("mma.sync.aligned.m16n8k64.row.col.s32.u4.u4.s32 "                                           \
      "{f, d, e, g}, {a, b, c, a}, {b, c}, {0, 1, 2, 3};")                                         \
    X("mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc "                                  \
      "{d, e}, {a}, {b}, {c, a};")                                                                 \
    X("mma.sync.aligned.m16n8k128.row.col.s32.b1.b1.s32.and.popc "                                 \
      "{d, f, g, e}, {a, c}, {b}, {c, a, b, c};")                                                  \
    X("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.xor.popc "                                 \
      "{f, d, e, g}, {a, b, c, a}, {b, c}, {0, 1, 2, 3};")                                         \
    X(SMALL "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 "                                 \
      "{d, f, g, e}, {a, b, b, a}, {b, a}, {c, a, b, c};")                                         \
    X(SMALL "mma.sync.aligned.m16n8k16.row.col.f16.e5m2.e4m3.f16 "                                 \
      "{d, e}, {a, b}, {b}, {a, b};")                                                              \
    VIDEO(X, "vadd") VIDEO(X, "vsub") VIDEO(X, "vabsdiff") VIDEO(X, "vmin") VIDEO(X, "vmax")       \
    SHIFT(X, "vshl") SHIFT(X, "vshr")                                                              \
    X("vset.s32.u32.lt d, a, b;") X("vset.u32.u32.ge.add d, a.b0, b.h1, c;")                       \
    X("vmin.s32.s32.s32.max d, a, b, c;") X("vmax.u32.u32.u32.min d, a, b, c;")                    \
    X("vsub.u32.u32.u32.sat d, a, b;") X("vabsdiff.u32.u32.u32.sat d, a, b;")                      \
    SIMD(X, "vadd") SIMD(X, "vsub") SIMD(X, "vavrg") SIMD(X, "vabsdiff") SIMD(X, "vmin")           \
    SIMD(X, "vmax") X("vset2.s32.s32.le d, a, b, c;") X("vset4.u32.s32.gt.add d, a, b, c;")        \
    X("vset4.u32.u32.eq d.b31, a, b, c;")

#define AS_TEXT(text) text,
const char *const forms[] = {FORMS(AS_TEXT)};
const int form_count = sizeof forms / sizeof *forms, threads = 256;

__host__ __device__ uint64_t input(unsigned thread, unsigned which) {
    const uint32_t corners[] = {0, 1, 0xffffffff, 0x80000000, 0x7fffffff, 32, 0x807f00ff, 0x80000001};
    uint64_t x = (thread * 3 + which + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
    x ^= x >> 32;
    if (thread < 64)
        return int32_t(corners[(which == 0 ? thread : which == 1 ? thread / 8 : x) % 8]);
    return thread < 128 ? int64_t(x) >> (32 + x % 31) : x;
}

__global__ void sweep(uint64_t *results, ulonglong2 *global) {
    __shared__ ulonglong2 shared[threads];
    unsigned t = threadIdx.x;
    uint64_t a = input(t, 0), b = input(t, 1), c = input(t, 2), result;
    uint32_t in_shared = __cvta_generic_to_shared(shared + t);
#define RUN(text)                                                                                  \
    global[t] = shared[t] = {a, b};                                                                \
    asm volatile("{ .reg .b32 a, b, c, d, e, f, g, S; .reg .b64 A, B, C, D, G; .reg .b16 h, i, j, k;"    \
                 ".reg .b8 w, x, y, z; .reg .pred p, q; mov.b64 A, %1; mov.b64 B, %2;"             \
                 "mov.b64 C, %3; mov.b64 G, %4; mov.b32 S, %5; cvt.u32.u64 a, A; cvt.u32.u64 b, B;" \
                 "cvt.u32.u64 c, C; mov.b32 d, 0; mov.b32 e, 0; mov.b64 D, 0;" text                \
                 "mov.b64 A, {d, e}; xor.b64 %0, A, D; }"                                          \
                 : "=l"(result) : "l"(a), "l"(b), "l"(c), "l"(global + t), "r"(in_shared) : "memory"); \
    results[t] = result;                                                                           \
    results += threads;
    FORMS(RUN)
}

int main(int argc, char **) {
    uint64_t *results;
    ulonglong2 *global;
    cudaMallocManaged(&results, form_count * threads * sizeof *results);
    cudaMalloc(&global, threads * sizeof *global);
    sweep<<<1, threads>>>(results, global);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 1;
    for (int form = 0; form < form_count; form++) {
        uint64_t hash = 0;
        for (int t = 0; t < threads; t++) {
            uint64_t result = results[form * threads + t];
            hash = (hash ^ result) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 32;
            if (argc > 1)
                printf("%d: %lx %lx %lx -> %lx\n", form, input(t, 0), input(t, 1), input(t, 2), result);
        }
        printf("%08x %s\n", uint32_t(hash), forms[form]);
    }
}
