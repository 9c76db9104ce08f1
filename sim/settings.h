/* Every number that describes a GPU. The table drives parsing, range checks, --set and show. */
#pragma once

#include <stddef.h>

#include "isa/ops.h"
#include "util/error.h"

/* The units in which SMs ask for memory. */
enum { LINE_BYTES = 128, SECTOR_BYTES = 32, LINE_SECTORS = LINE_BYTES / SECTOR_BYTES };

// clang-format off

/* X(group, name, kind, least, most, meaning). The key is "group.name". Times are SM cycles,
 * unless the name ends in _ns.
 * The kinds: COUNT is a whole number, REAL any number, SWITCH true or false, WORD a short text. */
#define SETTINGS(X)                                                                                                    \
    X(gpu, clock_mhz,              REAL,  1, 100000,      "SM clock")                                                  \
    X(gpu, memory_bytes,           COUNT, 1 << 20, 1e12,  "device memory")                                             \
    X(gpu, compute_capability,     COUNT, 10, 999,        "major * 10 + minor, as programs are told it")               \
    X(gpu, launch_cycles,          COUNT, 0, 1e7,         "what a launch takes beyond the time that SMs are busy")     \
    X(gpu, control_bits,           SWITCH, 0, 1,          "time machine code by its stall counts, not a scoreboard")   \
    X(gpu, optimises,              SWITCH, 0, 1,          "rearrange IR and PTX as a compiler would, before they run") \
    X(limit, block_threads,        COUNT, 1, 2048,        "threads in a block")                                        \
    X(limit, block_z,              COUNT, 1, 2048,        "a block's third dimension")                                 \
    X(limit, grid_x,               COUNT, 1, 0x7fffffff,  "a grid's first dimension")                                  \
    X(limit, grid_yz,              COUNT, 1, 65535,       "a grid's other dimensions")                                 \
    X(limit, thread_registers,     COUNT, 1, 4096,        "registers of a thread")                                     \
    X(limit, block_shared_bytes,   COUNT, 0, 1 << 24,     "shared memory of a block without opting in to more")        \
    X(dispatch, order,             WORD,  0, 0,           "which SM gets the next block: round-robin or fill")         \
    X(dispatch, interval,          REAL,  0, 1e5,         "between two blocks, over the whole GPU")                    \
    X(dispatch, warp_interval,     REAL,  0, 1e5,         "between the starts of two warps on one SM")                 \
    X(dispatch, latency,           COUNT, 0, 1e6,         "from a block's end to the start of the one that replaces it") \
    X(dispatch, exit_cycles,       COUNT, 0, 1e6,         "of that time, how long a warp stays resident after its exit") \
    X(dispatch, launches,          COUNT, 1, 1024,        "launches that can run at once")                             \
    X(child, call_ns,              COUNT, 0, 1e6,         "a thread's time in a call that launches a child")           \
    X(child, interval_ns,          REAL,  0, 1e6,         "to take in each child, over the whole GPU")                 \
    X(child, gap_ns,               REAL,  0, 1e6,         "between two children in one stream")                        \
    X(child, end_ns,               REAL,  0, 1e6,         "from a parent's last child's end to its own")               \
    X(host, call_ns,               REAL,  0, 1e9,         "the host's time for any CUDA call")                        \
    X(host, launch_ns,             REAL,  0, 1e9,         "added for a launch, or a copy within the device")          \
    X(host, copy_ns,               REAL,  0, 1e9,         "added for any other copy, a fill, or the launch of a graph")\
    X(host, event_ns,              REAL,  0, 1e9,         "added for a timed event, a host function or an operation on values")\
    X(host, latency_ns,            REAL,  0, 1e9,         "from a call to the GPU, and again from the end of work to the host")\
    X(host, function_ns,           REAL,  0, 1e9,         "that a host function holds its stream")                    \
    X(stream, gap_ns,              REAL,  0, 1e9,         "from the end of a command to the start of the next")       \
    X(stream, graph_gap_ns,        REAL,  0, 1e9,         "the same for work on the SMs within a graph")              \
    X(stream, event_ns,            REAL,  0, 1e9,         "the same before a timed event")                            \
    X(stream, dependent_ns,        REAL,  0, 1e9,         "the same for a dependent launch, from the trigger and from the end")\
    X(stream, cross_ns,            REAL,  0, 1e9,         "added if the two commands are in different streams")       \
    X(stream, engine_ns,           REAL,  0, 1e9,         "added between the SMs and a copy engine, or two engines")  \
    X(memcpy, latency_ns,          REAL,  0, 1e9,         "of a copy or a fill, beside its bytes")                    \
    X(memcpy, fetch_ns,            REAL,  0, 1e9,         "added when a copy engine reads the host's memory")         \
    X(memcpy, to_device_gb_per_s,  REAL,  0.001, 1e6,     "from pinned memory")                                       \
    X(memcpy, to_host_gb_per_s,    REAL,  0.001, 1e6,     "to pinned memory")                                         \
    X(memcpy, pageable_gb_per_s,   REAL,  0.001, 1e6,     "to or from the host's ordinary memory")                    \
    X(sm, count,                   COUNT, 1, 1024,        "SMs")                                                       \
    X(sm, schedulers,              COUNT, 1, 8,           "warp schedulers of an SM, each with its own pipes")         \
    X(sm, policy,                  WORD,  0, 0,           "the warp scheduling policy, unless --scheduler is given")   \
    X(sm, warps,                   COUNT, 1, 64,          "resident warps")                                            \
    X(sm, blocks,                  COUNT, 1, 64,          "resident blocks")                                           \
    X(sm, block_barriers,          COUNT, 0, 16,          "barriers that its blocks share, for each of sm.blocks; 0 for no limit")\
    X(sm, registers,               COUNT, 32, 1 << 24,    "32-bit registers, divided evenly among the schedulers")     \
    X(sm, register_unit,           COUNT, 1, 65536,       "registers are given to a warp in multiples of this")        \
    X(sm, register_banks,          COUNT, 0, 2,           "banks that machine code reads operands from; 0 for no conflicts")\
    X(sm, read_window,             COUNT, 0, 2,           "by which the reading of operands may lag behind issue")     \
    X(sm, branch_cycles,           COUNT, 0, 1e4,         "added by a taken branch")                                   \
    X(sm, switch_cycles,           COUNT, 0, 1e4,         "added when a warp diverges or changes to another path")     \
    X(sm, converge_cycles,         COUNT, 0, 1e4,         "added by a convergence barrier, even if no lane is missing")\
    X(sm, indirect_cycles,         COUNT, 0, 1e4,         "added by a jump or warp barrier that reads a register, for each value")\
    X(sm, indirect_interval,       REAL,  0, 1e4,         "between two of those, on the unit that all schedulers share") \
    X(sm, barrier_cycles,          COUNT, 0, 1e4,         "from the last arrival at a barrier to its release")         \
    X(sm, barrier_warp_cycles,     REAL,  0, 1e4,         "the barrier unit's time for each arriving warp")            \
    X(sm, barrier_lsu_cycles,      REAL,  0, 1e4,         "the load/store unit's time for each barrier that opens")    \
    X(sm, sfu_queue,               COUNT, 1, 64,          "special-function instructions that a scheduler can have waiting")\
    X(sm, adu_interval,            REAL,  0, 1e4,         "of the unit that all schedulers share for constant, redux and match")\
    X(sm, replay_cycles,           COUNT, 0, 1e4,         "added to a match or constant load by each distinct value")  \
    X(wgmma, column_cycles,       REAL,  0, 1e3,         "a tensor core's time for each column of D")                 \
    X(wgmma, interval,            REAL,  1, 1e4,         "between two of them on one tensor core, at least")          \
    X(wgmma, latency,             COUNT, 0, 1e4,         "from the end of its arithmetic to the end of a wait for it")\
    X(wgmma, queue,               COUNT, 1, 16,          "how many a tensor core can have under way")                 \
    X(wgmma, port_share,          REAL,  0, 0.9,         "of the register ports' time, while it adds to sums of 32 bits")\
    X(pipe, fp32,                  WORD,  0, 0,           "the pipe of each scheduler that runs it: fp32, multiply or tensor")\
    X(pipe, fp16,                  WORD,  0, 0,           "the same; integer products go to multiply, and fp64 to tensor")\
    X(mma, narrow_speedup,         REAL,  0.01, 100,      "how much faster it is with f16 or integer sums than with f32")\
    X(mma, f64_madds,              REAL,  0.01, 1e6,      "multiply-adds of doubles in a cycle, over one SM")          \
    X(shared, bytes,               COUNT, 0, 1 << 24,     "shared memory of an SM, at most")                           \
    X(shared, unit,                COUNT, 1, 65536,       "shared memory is given to a block in multiples of this")    \
    X(shared, reserved_bytes,      COUNT, 0, 65536,       "shared memory that the system takes for each block")        \
    X(shared, carveouts_kib,       WORD,  0, 0,           "the sizes that it can take out of L1, such as '0 8 16'")    \
    X(shared, banks,               COUNT, 1, 32,          "banks of four bytes")                                       \
    X(shared, latency,             COUNT, 1, 1e4,         "from a load's issue to its use, without conflicts")         \
    X(shared, atomic_cycles,       REAL,  0, 1e4,         "for each lane of an atomic in its busiest bank")            \
    X(lsu, queue,                  COUNT, 1, 64,          "memory instructions that a scheduler can have waiting")     \
    X(lsu, pool,                   COUNT, 0, 63,          "of those, how many at the front have read their registers") \
    X(lsu, interval,               REAL,  0, 1e4,         "between two memory instructions of an SM")                  \
    X(lsu, operand_cycles,         REAL,  0, 1e4,         "for a scheduler to send one register of addresses or data") \
    X(lsu, return_bytes,           REAL,  1, 4096,        "a cycle, into one scheduler's registers")                   \
    X(lsu, wavefront_latency,      COUNT, 0, 1e4,         "added by each further pass through the banks")              \
    X(lsu, release_cycles,         COUNT, 0, 1e4,         "from the start of an instruction until its registers may change")\
    X(l1, bytes,                   COUNT, 0, 1 << 24,     "L1 data cache and shared memory together")                  \
    X(l1, reserved_bytes,          COUNT, 0, 1 << 24,     "of that, what neither a program's lines nor its shared memory get") \
    X(l1, ways,                    COUNT, 1, 16,        "lines in a set")                                           \
    X(l1, line_bytes,              COUNT, 32, 128,      "what one tag covers: 32, 64 or 128")                       \
    X(l1, sector_bytes,            COUNT, 32, 128,      "the least that a miss fetches: 32, 64 or 128")             \
    X(l1, index,                   WORD,  0, 0,         "what gives a line its set: hash, modulo, xor or odd")      \
    X(l1, latency,                 COUNT, 1, 1e4,         "from a load's issue to its use, on a hit")                  \
    X(l1, tag_lines,               REAL,  0.01, 32,       "lines looked up in a cycle")                                \
    X(l1, tag_banks,               COUNT, 1, 4,           "that share those look-ups, by the lines' addresses: 1, 2 or 4") \
    X(l1, data_bytes,              REAL,  1, 4096,        "a cycle, for L1 and shared memory together")                \
    X(l1, requests,                COUNT, 1, 4096,        "requests to L2 that can be under way; each also holds a line of L1")\
    X(l1, hits_wait,               SWITCH,0, 1,           "a hit on a line under way counts among those, and is not merged with its miss")\
    X(l1, merge_requests,          COUNT, 0, 256,         "a store joins one to the same sectors among this many before it") \
    X(l1, request_interval,        REAL,  0, 1e4,         "between two requests to L2")                                \
    X(l1, buffer_cycles,           COUNT, 0, 1e4,         "that a request can wait to leave before it holds up the load/store unit") \
    X(l1, read_bytes,              REAL,  0.1, 4096,      "a cycle, from L2 to an SM")                                 \
    X(l1, write_bytes,             REAL,  0.1, 4096,      "a cycle, from an SM to L2")                                 \
    X(l1, cold_cycles,             COUNT, 0, 1e5,         "address translation for a program's first use of some memory, with cold caches")\
    X(l1, translation_bytes,       COUNT, 4096, 1e12,     "the stretch of memory for which one such translation serves") \
    X(tma, latency,                COUNT, 0, 1e4,         "from a bulk store's issue to its first request")            \
    X(tma, interval,               REAL,  0, 1e4,         "between two lines of a bulk copy")                          \
    X(tma, requests,               COUNT, 1, 65536,       "lines that an SM's copy unit can have under way")           \
    X(mbarrier, cycles,            COUNT, 0, 1e4,         "added to shared.latency by a test of an mbarrier's phase")   \
    X(mbarrier, retry_cycles,      COUNT, 0, 1e4,         "added to that by a test that fails and does not sleep")     \
    X(mbarrier, sleep_cycles,      COUNT, 1, 1e7,         "for which a try_wait sleeps before it gives up")            \
    X(texture, latency,            COUNT, 1, 1e4,         "from a fetch by index or a surface load to its use, on a hit in L1")\
    X(texture, sample_cycles,      COUNT, 0, 1e4,         "added by floating-point coordinates")                       \
    X(texture, interval,           REAL,  0, 1e4,         "an SM's time for each pass of a warp's fetch by index")     \
    X(texture, sample_interval,    REAL,  0, 1e4,         "the same with floating-point coordinates, or for a surface store")\
    X(gpc, sms,                    COUNT, 1, 1024,        "SMs that share a path to L2")                               \
    X(gpc, read_bytes,             REAL,  0.1, 1e6,       "a cycle, from L2 to those SMs")                             \
    X(gpc, write_bytes,            REAL,  0.1, 1e6,       "a cycle, from those SMs to L2")                             \
    X(gpc, merged_reads,            COUNT, 1, 64,          "reads of one line by those SMs that can share one answer")\
    X(gpc, merge_cycles,            COUNT, 0, 1e4,         "for which a read can be joined, beyond the time that it waits")\
    X(gpc, merge_backlog,           COUNT, 0, 2000,        "the most of its wait for the GPC's path that counts in that")\
    X(cluster, groups,             WORD,  0, 0,           "the SMs of each group within which a cluster must lie, such as '18 16 2'") \
    X(cluster, blocks,             COUNT, 0, 16,          "blocks in a cluster, at most; 0 for a GPU without clusters") \
    X(cluster, sm_blocks,          COUNT, 1, 64,          "resident blocks of a launch that has clusters")             \
    X(cluster, latency,            COUNT, 2, 1e4,         "from a load's issue to its use, in another block's shared memory") \
    X(cluster, bytes,              REAL,  0.1, 4096,      "a cycle, each way between an SM and the others, when all are busy") \
    X(cluster, atomic_cycles,      REAL,  0, 1e4,         "for each lane of another block's atomic in its busiest bank") \
    X(cluster, barrier_cycles,     COUNT, 0, 1e4,         "from the last arrival at a cluster's barrier to its release") \
    X(constant, bytes,             COUNT, 64, 1 << 20,    "the constant cache of an SM")                               \
    X(constant, miss_cycles,       COUNT, 0, 1e5,         "added by a miss on a line that the SM has read before")     \
    X(constant, cold_cycles,       COUNT, 0, 1e5,         "added by an SM's first read of a line")                     \
    X(icache, bytes,               COUNT, 128, 1 << 26,   "the instruction cache of an SM")                            \
    X(icache, ways,                COUNT, 1, 1 << 20,     "lines in each of its sets")                                 \
    X(icache, miss_cycles,         COUNT, 0, 1e5,         "for a line that comes from the GPC's")                      \
    X(icache, prefetch_lines,      COUNT, 0, 64,          "asked for beyond the line that a warp has reached")         \
    X(icache, gpc_bytes,           COUNT, 0, 1 << 26,     "the instruction cache of a GPC")                            \
    X(icache, gpc_ways,            COUNT, 1, 1 << 20,     "lines in each of its sets")                                 \
    X(icache, launch_bytes,        COUNT, 0, 1 << 26,     "that a launch brings into that cache while it is cold")     \
    X(icache, gpc_interval,        REAL,  0, 1e4,         "between two lines from that cache")                         \
    X(icache, cold_cycles,         COUNT, 0, 1e5,         "for an SM's first instruction of a launch")                 \
    X(icache, cold_sm_cycles,      REAL,  0, 1e3,         "added to that by each SM that asks for the same")           \
    X(printf, latency,             COUNT, 0, 1e7,         "of a warp's call to printf")                                \
    X(printf, lane_latency,        COUNT, 0, 1e6,         "added to that by each active lane")                         \
    X(printf, interval,            COUNT, 0, 1e7,         "between two warps' calls, over the whole GPU")              \
    X(printf, lane_interval,       COUNT, 0, 1e6,         "added to that by each active lane")                         \
    X(printf, cold_cycles,         COUNT, 0, 1e7,         "added to a launch's first calls, with cold caches")         \
    X(malloc, latency,             COUNT, 0, 1e7,         "of a warp's call to malloc")                                \
    X(malloc, lane_latency,        COUNT, 0, 1e6,         "added to that by each active lane")                         \
    X(malloc, interval,            COUNT, 0, 1e7,         "between two warps' calls, over the whole GPU")              \
    X(malloc, lane_interval,       COUNT, 0, 1e6,         "added to that by each active lane")                         \
    X(free, latency,               COUNT, 0, 1e7,         "of a warp's call to free")                                  \
    X(free, lane_latency,          COUNT, 0, 1e6,         "added to that by each active lane")                         \
    X(free, interval,              COUNT, 0, 1e7,         "between two warps' calls, over the whole GPU")              \
    X(free, lane_interval,         COUNT, 0, 1e6,         "added to that by each active lane")                         \
    X(l2, bytes,                   COUNT, 4096, 1 << 30,  "over all slices")                                           \
    X(l2, ways,                    COUNT, 1, 16,        "lines in a set")                                           \
    X(l2, line_bytes,              COUNT, 32, 128,      "what one tag covers: 32, 64 or 128")                       \
    X(l2, sector_bytes,            COUNT, 32, 128,      "the least that a miss fetches: 32, 64 or 128")             \
    X(l2, index,                   WORD,  0, 0,         "what gives a line its set: hash, modulo, xor or odd")      \
    X(l2, slices,                  COUNT, 1, 512,         "over all partitions")                                       \
    X(l2, partitions,              COUNT, 1, 2,           "a line homed in the far one is copied to the near one")     \
    X(l2, even_bytes,              COUNT, 0, 1 << 30,     "stretches of this size use the slices evenly; 0 for none")         \
    X(l2, latency,                 COUNT, 2, 1e5,         "from a load's issue to its use, on a hit in the near partition") \
    X(l2, sector_latency,          REAL,  0, 1e5,         "added to that for each sector after a read's first")       \
    X(l2, far_cycles,              COUNT, 0, 1e5,         "added by a trip to the far partition")                      \
    X(l2, far_atomic_cycles,       COUNT, 0, 1e5,         "added to that by an atomic")                                \
    X(l2, slice_bytes,             REAL,  0.1, 4096,      "a cycle, read or written by a slice")                       \
    X(l2, request_interval,        REAL,  0, 1e4,         "between two requests at a slice")                           \
    X(l2, write_interval,          REAL,  0, 1e4,         "a slice's least time for a write")                          \
    X(l2, partial_cycles,          REAL,  0, 1e4,         "a slice's time for each sector that is written in part")    \
    X(l2, packet_cycles,           REAL,  0, 1e4,         "for each sector of such a store to enter L2, and for its mask")\
    X(l2, fill_cycles,             REAL,  0, 1e4,         "and again when it fills that sector, if the stores are scattered")      \
    X(l2, link_bytes,              REAL,  0.1, 1e6,       "a cycle, each way between partitions, headers too")                  \
    X(l2, atomic_cycles,           REAL,  0, 1e4,         "a slice's time for an atomic on part of a sector")            \
    X(l2, float_atomic_cycles,     REAL,  0, 1e4,         "between two floating-point atomics on one word")            \
    X(l2, fence_cycles,            COUNT, 0, 1e5,         "a GPU-wide fence, at least")                                 \
    X(l2, dirty_fraction,          REAL,  0, 1,           "of a set may be dirty before lines are written back")       \
    X(l2, cold_dirty_fraction,     REAL,  0, 0.0625,      "of the cache that a profiler's flush leaves dirty, as --cold does")\
    X(l2, partial_fraction,        REAL,  0, 1,           "of a set may hold sectors that are written in part")        \
    X(dram, bus_bits,              COUNT, 1, 1 << 20,     "as programs are told it")                                   \
    X(dram, gb_per_s,              REAL,  0.01, 1e6,      "streaming reads")                                           \
    X(dram, write_gb_per_s,        REAL,  0.01, 1e6,      "streaming writes")                                          \
    X(dram, scattered_gb_per_s,    REAL,  0.01, 1e6,      "single accesses at random places")                          \
    X(dram, access_bytes,          COUNT, 32, 128,        "the least that is read")                                    \
    X(dram, latency,               COUNT, 0, 1e5,         "added by a miss in L2")                                     \
    X(dram, latency_spread,        REAL,  0, 1,           "the share of that which differs from line to line, with the same mean")\
    X(dram, open_rows,             COUNT, 1, 64,          "rows that a channel keeps open")                            \
    X(dram, refresh_interval,      COUNT, 0, 1e9,         "between two refreshes of a channel; 0 for none")            \
    X(dram, refresh_cycles,        COUNT, 0, 1e5,         "for which a refresh stops a channel")                       \
    X(dram, write_batch,           COUNT, 1, 4096,        "lines' worth of writes that a channel gathers for one turn of its bus") \
    X(dram, turnaround_cycles,     REAL,  0, 1e5,         "lost for each batch of writes that interrupts reads")       \
    X(cublas, f32_madds,           REAL,  0.01, 1e6,    "f32 products: multiply-adds of an SM in a cycle")             \
    X(cublas, f32_feed_bytes,      REAL,  0.01, 1e6,    "f32 products: bytes of factors that an SM takes in a cycle")  \
    X(cublas, f32_start,           REAL,  0, 1e7,       "f32 products: cycles that any takes")                         \
    X(cublas, f64_madds,           REAL,  0.01, 1e6,    "f64 products: multiply-adds of an SM in a cycle")             \
    X(cublas, f64_feed_bytes,      REAL,  0.01, 1e6,    "f64 products: bytes of factors that an SM takes in a cycle")  \
    X(cublas, f64_start,           REAL,  0, 1e7,       "f64 products: cycles that any takes")                         \
    X(cublas, tf32_madds,          REAL,  0.01, 1e6,    "tf32 products: multiply-adds of an SM in a cycle")            \
    X(cublas, tf32_feed_bytes,     REAL,  0.01, 1e6,    "tf32 products: bytes of factors that an SM takes in a cycle") \
    X(cublas, tf32_start,          REAL,  0, 1e7,       "tf32 products: cycles that any takes")                        \
    X(cublas, f16_madds,           REAL,  0.01, 1e6,    "16-bit products: multiply-adds of an SM in a cycle")          \
    X(cublas, f16_feed_bytes,      REAL,  0.01, 1e6,    "16-bit products: bytes of factors that an SM takes in a cycle")\
    X(cublas, f16_start,           REAL,  0, 1e7,       "16-bit products: cycles that any takes")                      \
    X(cublas, b8_madds,            REAL,  0.01, 1e6,    "8-bit products: multiply-adds of an SM in a cycle")           \
    X(cublas, b8_feed_bytes,       REAL,  0.01, 1e6,    "8-bit products: bytes of factors that an SM takes in a cycle")\
    X(cublas, b8_start,            REAL,  0, 1e7,       "8-bit products: cycles that any takes")                       \
    X(cublas, tf32_odd_madds,      REAL,  0.01, 1e6,    "tf32 products not aligned to 16 bytes: multiply-adds of an SM in a cycle")\
    X(cublas, tf32_odd_feed_bytes, REAL,  0.01, 1e6,    "tf32 products not aligned to 16 bytes: bytes of factors that an SM takes in a cycle")\
    X(cublas, tf32_odd_start,      REAL,  0, 1e7,       "tf32 products not aligned to 16 bytes: cycles that any takes")\
    X(cublas, f16_odd_madds,       REAL,  0.01, 1e6,    "16-bit products not aligned to 16 bytes: multiply-adds of an SM in a cycle")\
    X(cublas, f16_odd_feed_bytes,  REAL,  0.01, 1e6,    "16-bit products not aligned to 16 bytes: bytes of factors that an SM takes in a cycle")\
    X(cublas, f16_odd_start,       REAL,  0, 1e7,       "16-bit products not aligned to 16 bytes: cycles that any takes")\
    X(cublas, tf32_transpose,      REAL,  1, 100,       "how much slower tf32 is unless K runs along memory in both factors")\
    X(cublas, store_bytes,         REAL,  0.01, 1e6,    "bytes of a product that an SM stores in a cycle")             \
    X(cublas, depth_cycles,        REAL,  0, 1e4,       "added for each byte along K that one block adds up")          \
    X(cublas, split_cycles,        REAL,  0, 1e7,       "added when several blocks share the K of one tile")           \
    X(cublas, l2_bytes,            REAL,  0.01, 1e6,    "bytes that L2 gives each SM in a cycle")                      \
    X(cublas, l2_share,            REAL,  0, 1,         "operands stay in L2 if they fit this share of it")            \
    X(cublas, gemv_start,          REAL,  0, 1e7,       "cycles that any product with a vector takes")                 \
    X(cublas, sum_start,           REAL,  0, 1e7,       "cycles that any dot product or other sum takes")              \
    X(cublas, norm_start,          REAL,  0, 1e7,       "cycles that any Euclidean norm takes")                        \
    X(cublas, elementwise_start,   REAL,  0, 1e7,       "cycles that any other routine takes")                         \
    X(cublas, vector_elements,     REAL,  0.01, 1e6,    "elements of a vector that an SM updates in a cycle")          \
    X(cublas, solve_cycles,        REAL,  0, 1e7,       "for each row of a triangular solve with one vector")          \
    X(cublas, solve_matrix_cycles, REAL,  0, 1e7,       "the same with several")                                       \
    X(cublas, factor_cycles,       REAL,  0, 1e7,       "for each column of a factorisation")                          \
    X(cublas, factor_madds,        REAL,  0.01, 1e6,    "an SM's multiply-adds in a cycle, in a factorisation")        \
    X(cublas, host_cycles,         REAL,  0, 1e7,       "the host's time for a product or sum, beyond that of a launch")\
    X(energy, idle_watts,          REAL,  0, 1e6,       "of the card while a launch runs, with no SM at work")      \
    X(energy, sm_watts,            REAL,  0, 1e6,       "added by each SM that holds a warp")                       \
    X(energy, issue_pj,            REAL,  0, 1e6,       "to fetch and issue a warp instruction, in picojoules")     \
    X(energy, register_pj,         REAL,  0, 1e6,       "to read or write one register in all 32 lanes")            \
    X(energy, shared_pj,           REAL,  0, 1e6,       "for a pass through the banks of shared memory")            \
    X(energy, l1_pj,               REAL,  0, 1e6,       "for a sector that is looked up in L1")                     \
    X(energy, l2_pj,               REAL,  0, 1e6,       "for a sector that is looked up in L2, with its way there and back")\
    X(energy, dram_pj,             REAL,  0, 1e6,       "for a byte that is read from DRAM or written to it")       \
    X(energy, sm_steady,           REAL,  0, 1,           "the share of the registers' and pipes' that is spent though no bit changes")\
    X(energy, memory_steady,       REAL,  0, 1,           "likewise, of L1's, L2's and DRAM's")                        \
    X(policy, patience,            COUNT, 0, 1e9,         "a ready warp goes first after waiting this long while others poll; 0 for never")\
    X(policy, two_level_warps,     COUNT, 1, 64,          "two-level: warps in a group")                               \
    X(policy, swl_warps,           COUNT, 1, 64,          "swl: how many of a scheduler's warps may issue")            \
    X(policy, ccws_throttle,       REAL,  0, 1e4,         "ccws: how far lost locality raises a score")                \
    X(policy, ccws_base_score,     COUNT, 1, 1e4,         "ccws: the score of a warp that has lost none")              \
    X(policy, ccws_victim_tags,    COUNT, 8, 64,          "ccws: evicted lines that a warp remembers, in whole sets of eight")\
    X(policy, plugin_a,            REAL,  -1e15, 1e15,    "for a plug-in that declares no parameters of its own")                          \
    X(policy, plugin_b,            REAL,  -1e15, 1e15,    "a second for a plug-in")                                    \
    X(policy, plugin_c,            REAL,  -1e15, 1e15,    "a third for a plug-in")                                     \
    X(policy, fair_from_minimum,   SWITCH, 0, 1,          "fair: a new warp starts at the least count, not at zero")

/* Each timing class has these too, as in "fp32.latency". */
#define CLASS_SETTINGS(X)                                                                                              \
    X(latency,  COUNT, 1, 1e4, "from issue to a dependent instruction's issue")                                        \
    X(interval, REAL,  0, 1e4, "between two issues to one scheduler's pipe: 32 / lanes")  \
    X(energy_pj, REAL, 0, 1e6,                          "in the pipe, for an instruction with all 32 lanes")

// clang-format on

enum { SETTING_WORD_SIZE = 64 };
typedef uint64_t setting_COUNT;
typedef double setting_REAL;
typedef bool setting_SWITCH;
typedef char setting_WORD[SETTING_WORD_SIZE];

#define AS_SETTING_MEMBER(group, name, kind, ...) setting_##kind group##_##name;
#define AS_CLASS_MEMBER(name, kind, ...) setting_##kind name;
#define AS_ONE(...) +1

enum { SETTING_COUNT = 0 SETTINGS(AS_ONE) + TIMING_COUNT * (0 CLASS_SETTINGS(AS_ONE)) };

/* Where a value came from. */
enum SMALL origin { ORIGIN_ASSUMED, ORIGIN_PUBLISHED, ORIGIN_MEASURED, ORIGIN_FITTED, ORIGIN_USER };

/* Plain data: copy it freely. */
struct settings {
    setting_WORD name; /* "h100" */
    setting_WORD card; /* as CUDA names the device */
    SETTINGS(AS_SETTING_MEMBER)
    struct {
        CLASS_SETTINGS(AS_CLASS_MEMBER)
    } timing[TIMING_COUNT];
    enum origin origin[SETTING_COUNT];
};

static inline double nanoseconds_of(const struct settings *settings, uint64_t cycles)
{
    return (double)cycles * 1000 / settings->gpu_clock_mhz;
}

/* To the nearest cycle. */
static inline uint64_t cycles_of_ns(const struct settings *settings, double nanoseconds)
{
    return (uint64_t)(nanoseconds * settings->gpu_clock_mhz / 1000 + 0.5);
}

/* A preset's name, in any letter case, or the path of a description: from the current folder, or
 * from the one that holds `file`. */
bool settings_load(struct settings *settings, const char *name_or_path, struct error *error);
bool settings_load_beside(struct settings *settings, const char *name_or_path, const char *file,
                          struct error *error);
bool settings_set(struct settings *settings, const char *key, const char *value,
                  struct error *error);

/* Whether an SM gets all the blocks that it can hold before the next gets any. */
bool dispatch_fills(const struct settings *settings);

/* A line's set is a hash of its number; that number modulo the sets; that, xor the next digit; or
 * the number modulo an odd count of sets, which spreads runs and strides of 2^n perfectly. */
enum SMALL cache_index { INDEX_HASH, INDEX_MODULO, INDEX_XOR, INDEX_ODD, INDEX_UNKNOWN };
enum cache_index cache_index_named(const char *name);

/* The pipes that a GPU may give its floating-point instructions to. */
enum math_pipe { MATH_FP32, MATH_MULTIPLY, MATH_TENSOR, MATH_UNKNOWN };
enum math_pipe math_pipe_named(const char *name);

/* Whether any of its values was measured on a card. */
bool settings_are_measured(const struct settings *settings);

/* Checks the settings against each other, once they are all in. */
bool settings_check(const struct settings *settings, struct error *error);

enum setting_kind { SETTING_KIND_COUNT, SETTING_KIND_REAL, SETTING_KIND_SWITCH, SETTING_KIND_WORD };

struct setting {
    char key[SETTING_WORD_SIZE];
    enum setting_kind kind;
    double least, most;
    const char *meaning;
    size_t offset; /* in struct settings */
};

/* The rows of both tables, by an index below SETTING_COUNT, which also indexes settings.origin. */
struct setting setting_at(size_t index);
bool setting_find(const char *key, size_t *index, struct error *error);

/* The value of any setting but a WORD, and of any setting as text that settings_set reads. */
double setting_number(const struct settings *settings, size_t index);
const char *setting_text(const struct settings *settings, size_t index, setting_WORD text);

bool setting_assign(struct settings *settings, size_t index, const char *value, enum origin origin,
                    struct error *error);
bool setting_word_parse(const char *text, setting_WORD word, struct error *error);

/* Like settings_set, for a number; a COUNT is rounded. */
bool settings_put(struct settings *settings, const char *key, double value, enum origin origin,
                  struct error *error);

/* A description as a new string, with each value's origin and meaning; and the way back. */
char *settings_describe(const struct settings *settings);
bool settings_parse(struct settings *settings, const char *name, const char *text,
                    struct error *error);

/* The files of configs/gpus/, built in. A NULL name ends the list. */
struct preset {
    const char *name, *text;
};
extern const struct preset presets[];
const struct preset *preset_find(const char *name); /* in any letter case; or NULL */
#define DEFAULT_GPU "h100"
