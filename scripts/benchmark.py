#!/usr/bin/env python3
"""Runs the corpus beside corpus/speed_limit.c, and prints warpsim's speed as a share of that limit.

Rates are warp instructions over the CPU seconds of the whole process, its host code included.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from corpus import CORPUS, ROOT, Run, build, records, simulate

PROGRAMS = records(CORPUS, "h100")
WORK = {
    name: sum(launch["warp_instructions"] for launch in program["launches"])
    for name, program in PROGRAMS.items()
}
LEAST_WORK = 1_000_000  # with less, a program's rate is that of its start-up
PARTS = ["timed", "functional", "threads", "widths", "scaling"]


class Warpsim(NamedTuple):
    path: Path
    isa: str


def speed_limit() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "speed_limit"
        subprocess.run(
            ["cc", "-O3", "-march=native", CORPUS / "speed_limit.c", "-o", program, "-lm"],
            check=True,
        )
        text = subprocess.run([program], capture_output=True, text=True, check=False).stdout
    return {mode: float(rate) * 1e6 for mode, rate in re.findall(r"(\w+) ([\d.]+) M", text)}


def run_all(warpsim: Warpsim, names: list[str], *options: str) -> dict[str, Run]:
    return {
        name: simulate(
            warpsim.path, CORPUS / f"{name}.cu", PROGRAMS[name], ["--isa", warpsim.isa, *options]
        )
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


def threads(warpsim: Warpsim, alone: dict[str, Run], jobs: int) -> None:
    runs = run_all(warpsim, list(alone), "--jobs", str(jobs))
    speed_up = sum(run.wall_seconds for run in alone.values()) / sum(
        run.wall_seconds for run in runs.values()
    )
    if counts(runs) != counts(alone):
        raise SystemExit(f"{jobs} threads changed a count")
    print(f"{jobs} threads: {speed_up:.2f} times as fast as one, with the same counts")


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsim", type=Path, nargs="?", default=ROOT / "build" / "warpsim")
    parser.add_argument(
        "--only", type=lambda text: text.split(","), default=list(PROGRAMS), metavar="PROGRAM,..."
    )
    parser.add_argument(
        "--parts", type=lambda text: text.split(","), default=PARTS, metavar=",".join(PARTS)
    )
    parser.add_argument("--jobs", type=lambda text: text.split(","), default=["2"], metavar="N,...")
    parser.add_argument("--isa", choices=["sass", "ptx"], default="sass")
    args = parser.parse_args()
    warpsim = Warpsim(args.warpsim, args.isa)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        # This compiles each program and caches its disassembly.
        list(pool.map(lambda name: build(CORPUS / f"{name}.cu"), args.only))
        list(
            pool.map(
                lambda name: run_all(warpsim, [name], "--functional", "--jobs", "1"), args.only
            )
        )
    if "functional" in args.parts:
        against_limit(warpsim, args.only, "functional")
    if {"timed", "threads", "widths"} & set(args.parts):
        alone = against_limit(warpsim, args.only, "timed")
        for jobs in args.jobs if "threads" in args.parts else []:
            threads(warpsim, alone, int(jobs))
        if "widths" in args.parts:
            widths(warpsim, alone)
    if "scaling" in args.parts:
        scaling(args.warpsim)


if __name__ == "__main__":
    main()
