#!/usr/bin/env python3
"""Runs the corpus beside corpus/speed_limit.c, and prints warpsim's speed as a share of that limit.

Rates are warp instructions over the CPU seconds of the whole process, its host code included.
"""

import argparse
import json
import math
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from corpus import CORPUS, ROOT, Json, Run, build, records, simulate

SPEED = CORPUS / "speed"
PROGRAMS = records(CORPUS, "h100")
WORK = {
    name: sum(launch["warp_instructions"] for launch in program["launches"])
    for name, program in PROGRAMS.items()
}
LEAST_WORK = 1_000_000  # with less, a program's rate is that of its start-up
PARTS = ["timed", "functional", "threads", "widths", "scaling", "sampling", "growth"]
CORPUS_PARTS = set(PARTS[:4])
LOOPS = {"solver": 1000, "training": 1000, "repeat": 200}  # and their steps
SMALL_GPU = ["--set", "sm.count=8", "--set", "l2.bytes=5MiB"]  # so that full runs take seconds


class Warpsim(NamedTuple):
    path: Path
    isa: str


def run_limit(copies: int) -> tuple[str, float]:
    """The output of one of several copies that run side by side, and the wall seconds of all."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "speed_limit"
        subprocess.run(
            ["cc", "-O3", "-march=native", CORPUS / "speed_limit.c", "-o", program, "-lm"],
            check=True,
        )
        start = time.monotonic()
        children = [
            subprocess.Popen([program], stdout=subprocess.PIPE, text=True) for _ in range(copies)
        ]
        texts = [child.communicate()[0] for child in children]
        return texts[0], time.monotonic() - start


def speed_limit() -> dict[str, float]:
    found = re.findall(r"(\w+) ([\d.]+) M", run_limit(1)[0])
    return {mode: float(rate) * 1e6 for mode, rate in found}


def run_all(
    warpsim: Warpsim, names: list[str], *options: str, preload: Path | None = None
) -> dict[str, Run]:
    chosen = ["--isa", warpsim.isa, *options]
    return {
        name: simulate(warpsim.path, CORPUS / f"{name}.cu", PROGRAMS[name], chosen, preload=preload)
        for name in names
    }


def rate(runs: dict[str, Run]) -> float:
    return float(sum(WORK[name] for name in runs) / sum(run.cpu_seconds for run in runs.values()))


def counts(runs: dict[str, Run]) -> list[object]:
    return [
        {key: value for key, value in launch.items() if "host" not in key}
        for run in runs.values()
        for launch in run.launches
    ]


def against_limit(warpsim: Warpsim, names: list[str], mode: str) -> dict[str, Run]:
    before = speed_limit()[mode]
    runs = run_all(
        warpsim, names, "--jobs", "1", *(["--functional"] if mode == "functional" else [])
    )
    limit = mean([before, speed_limit()[mode]])
    print(
        f"{mode}: {rate(runs) / 1e6:.2f} M/s, {rate(runs) / limit:.3f} of the limit's {limit / 1e6:.1f} M/s"
    )
    rates = {name: rate({name: run}) for name, run in runs.items() if WORK[name] >= LEAST_WORK}
    print(
        "  slowest: "
        + ", ".join(
            f"{name} {rates[name] / limit:.3f}" for name in sorted(rates, key=rates.__getitem__)[:5]
        )
    )
    largest = sorted(runs, key=lambda name: -runs[name].peak_bytes)[:5]
    print(
        "  peak memory, the program's own included: "
        + ", ".join(f"{name} {runs[name].peak_bytes / 1e6:.0f} MB" for name in largest)
    )
    return runs


def long_launches(warpsim: Warpsim, names: list[str], jobs: int) -> tuple[list[object], float]:
    """The counts, and the wall seconds of the launches of LEAST_WORK or more."""
    stopwatch = warpsim.path.resolve().parent / "validate" / "libwarpsim_stopwatch.so"
    runs = run_all(warpsim, names, "--jobs", str(jobs), preload=stopwatch)
    return counts(runs), sum(
        float(seconds)
        for run in runs.values()
        for launch, seconds in zip(
            run.launches, re.findall(r"^stopwatch (.*)", run.errors, re.MULTILINE), strict=True
        )
        if launch["warp_instructions"] >= LEAST_WORK
    )


def threads(warpsim: Warpsim, names: list[str], jobs: list[int]) -> None:
    expected, alone = long_launches(warpsim, names, 1)
    for count in jobs:
        found, seconds = long_launches(warpsim, names, count)
        if found != expected:
            raise SystemExit(f"{count} threads changed a count")
        ceiling = count * run_limit(1)[1] / run_limit(count)[1]
        print(
            f"{count} threads: {alone / seconds:.2f} times as fast as one, with the same counts; "
            f"{count} copies of the limit, which share nothing, reach {ceiling:.2f}"
        )


def widths(warpsim: Warpsim, widest: dict[str, Run]) -> None:
    if "avx512vl" not in Path("/proc/cpuinfo").read_text():
        print("widths: this processor has no AVX-512")
        return
    os.environ["WARPSIM_VECTOR"] = "avx2"
    runs = run_all(warpsim, list(widest), "--jobs", "1")
    del os.environ["WARPSIM_VECTOR"]
    if counts(runs) != counts(widest):
        raise SystemExit("AVX2 changed a count")
    print(f"AVX2: {rate(runs) / rate(widest):.2f} of the rate of AVX-512, with the same counts")


def run_config(warpsim: Path, *arguments: str | Path) -> tuple[float, float]:
    """Wall seconds and peak megabytes."""
    start = time.monotonic()
    child = subprocess.Popen(
        [warpsim.resolve(), "run", "--jobs", "1", *arguments], stdout=subprocess.DEVNULL
    )
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        raise SystemExit(f"{arguments[0]} failed")
    return time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6


def scaling(warpsim: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "grid.yaml"
        (Path(folder) / "grid.kir").write_text(
            "kernel grid(out: ptr)\nmul.u32 x, %ctaid.x, %tid.x\nst.global.u32 [out + %tid.x*4], x\n"
        )
        launch = {"kernel": "grid.kir", "grid": "$blocks", "block": "$block", "args": ["out"]}
        buffers = {"out": {"type": "u32", "count": 256}}
        config.write_text(
            json.dumps(
                {"params": {"blocks": 1, "block": 256}, "buffers": buffers, "launches": [launch]}
            )
        )
        small, large = (
            run_config(warpsim, config, "--set", f"blocks={blocks}") for blocks in (20_000, 200_000)
        )
        one_warp = min(run_config(warpsim, config, "--set", "block=32") for _ in range(3))
    print(
        f"ten times the grid: {large[0] / small[0]:.1f} times as long, {large[1]:.0f} MB against {small[1]:.0f} MB"
    )
    print(f"one warp: {one_warp[0] * 1000:.0f} ms from start to finish")


def run_loop(warpsim: Path, loop: str, *options: str) -> tuple[float, bytes, Json]:
    """CPU seconds, the program's output, and the report's total."""
    program = [str(build(SPEED / "loops.cu")), loop, str(LOOPS[loop])]
    with tempfile.NamedTemporaryFile("r") as report:
        command = [str(warpsim), "exec", "--jobs", "1", *SMALL_GPU, "--json", report.name]
        before = sum(os.times()[2:4])
        done = subprocess.run([*command, *options, "--", *program], capture_output=True, check=True)
        seconds = sum(os.times()[2:4]) - before
        return seconds, done.stdout, json.loads(Path(report.name).read_text())["total"]


def sampling(warpsim: Path) -> None:
    for loop in LOOPS:
        full_seconds, output, full = run_loop(warpsim, loop)
        # Short runs are noisy, so each counts as the quickest of three, taken in turn.
        runs = [run_loop(warpsim, loop, mode) for mode in ["--sample", "--functional"] * 3]
        seconds, sampled_output, sampled = min(runs[::2], key=lambda run: run[0])
        functional_seconds = min(run[0] for run in runs[1::2])
        if sampled_output != output:
            raise SystemExit(f"--sample changed the output of {loop}")
        print(
            f"--sample, {loop}: cycles {sampled['cycles'] / full['cycles'] - 1:+.2%} "
            f"(bound {sampled['error_bound_cycles'] / sampled['cycles']:.1%}), "
            f"{full_seconds / seconds:.1f} times as fast as a full run, "
            f"{seconds / functional_seconds:.2f} times as long as --functional"
        )


def cost(*command: str | Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def write_sweep(folder: Path) -> Path:
    """A config with an array of 32 MB, and a parameter that changes nothing else."""
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({32 << 20},)}}".ljust(117) + "\n"
    (folder / "a.npy").write_bytes(b"\x93NUMPY\1\0\x76\0" + header.encode() + b"\1" * (32 << 20))
    (folder / "k.kir").write_text("kernel k(a: ptr, n: u32)\nst.global.u32 [a], n\n")
    launch = {"kernel": "k.kir", "grid": 1, "block": 1, "args": ["a", "$n"]}
    config = {"params": {"n": 0}, "buffers": {"a": {"load": "a.npy"}}, "launches": [launch]}
    (folder / "sweep.yaml").write_text(json.dumps(config))
    return folder / "sweep.yaml"


def growth(warpsim: Path) -> None:
    program = build(SPEED / "growth.cu")

    def run(what: str, *options: str) -> Callable[[int], tuple[float, float]]:
        return lambda size: cost(warpsim, "exec", "-j1", *options, "--", program, what, str(size))

    def vary(values: int) -> tuple[float, float]:
        listed = "n=" + ",".join(map(str, range(values)))
        with tempfile.TemporaryDirectory() as folder:
            config = write_sweep(Path(folder))
            return cost(warpsim, "compare", config, "-j1", "--scheduler", "rr", "--vary", listed)

    for name, size, measure in [
        ("buffers freed", 20_000, run("buffers")),
        ("GiB allocated under CAWS", 2, run("idle", "--scheduler", "caws")),
        ("values of --vary", 3, vary),
        ("launches", 100_000, run("launches")),
    ]:
        small, large = measure(size), measure(10 * size)
        print(
            f"{10 * size:,} {name} against {size:,}: {large[0] / small[0]:.1f} times as long, "
            f"{large[1]:.0f} MB against {small[1]:.0f} MB"
        )


def transformer(warpsim: Path) -> None:
    """Not among the default parts, since it takes minutes. $PYTHON must have PyTorch."""

    def steps(*command: str | Path) -> list[list[float]]:
        text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        return [list(map(float, line.split())) for line in text.splitlines()]

    script: list[str | Path] = [os.environ.get("PYTHON", "python3"), "-B", SPEED / "transformer.py"]
    native = steps(*script, "cpu", "4")
    simulated = steps(warpsim, "exec", "--", *script, "cuda", "2")
    for (loss, _), (expected, _) in zip(simulated, native):
        if not math.isclose(loss, expected, rel_tol=1e-3):
            raise SystemExit(f"the transformer's loss is {loss}, and {expected} on the CPU")
    fastest = min(seconds for _, seconds in native)
    print(
        f"a transformer's training step: {simulated[1][1] / fastest:.1f} times as long as PyTorch's "
        f"{fastest:.2f} s on the CPU; the first, which reads the kernels, {simulated[0][1] / fastest:.1f} times"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsim", type=Path, nargs="?", default=ROOT / "build" / "warpsim")
    parser.add_argument(
        "--only", type=lambda text: text.split(","), default=list(PROGRAMS), metavar="PROGRAM,..."
    )
    parser.add_argument(
        "--parts",
        type=lambda text: text.split(","),
        default=PARTS,
        metavar=",".join([*PARTS, "transformer"]),
    )
    parser.add_argument("--jobs", type=lambda text: text.split(","), default=["2"], metavar="N,...")
    parser.add_argument("--isa", choices=["sass", "ptx"], default="sass")
    args = parser.parse_args()
    warpsim = Warpsim(args.warpsim, args.isa)
    names = args.only if set(args.parts) & CORPUS_PARTS else []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        # This compiles each program and caches its disassembly.
        list(pool.map(lambda name: build(CORPUS / f"{name}.cu"), names))
        list(pool.map(lambda name: run_all(warpsim, [name], "--functional", "--jobs", "1"), names))
    if "functional" in args.parts:
        against_limit(warpsim, args.only, "functional")
    if {"timed", "widths"} & set(args.parts):
        alone = against_limit(warpsim, args.only, "timed")
        if "widths" in args.parts:
            widths(warpsim, alone)
    if "threads" in args.parts:
        threads(warpsim, args.only, list(map(int, args.jobs)))
    if "scaling" in args.parts:
        scaling(args.warpsim)
    if "sampling" in args.parts:
        sampling(args.warpsim)
    if "growth" in args.parts:
        growth(args.warpsim)
    if "transformer" in args.parts:
        transformer(args.warpsim)


if __name__ == "__main__":
    main()
