#!/usr/bin/env python3
"""Holds warpsim against the cards' records, and writes the figures into docs/accuracy.md.

With --check it only replays a few programs, and fails if their error has grown.
"""

import argparse
import math
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from lessons import gains, validated
from mixes import write_programs

from corpus import (
    BUILT,
    CORPUS,
    EXTRA,
    HOPPER,
    RECORDED_ARCH,
    ROOT,
    UNSEEN,
    Json,
    build,
    has_toolkit,
    print_tap,
    records,
    replace_text,
    simulate,
)

PAGE = ROOT / "docs" / "accuracy.md"
GPUS = ["h100", "h200"]
SHORTEST = 20_000  # cycles; below this the launch overhead dominates
FEWEST_L2_SECTORS = 500_000  # the card's counter carries some 44,000 of background traffic
QUICK = ["little_law", "nbody", "pointer_chase", "softmax", "vector_add", "warp_intrinsics"]
TOLERANCE = 1.0  # points by which a launch's error may exceed the page's
LIFETIME_RATIO, LIFETIME_TOLERANCE = 1.60, 0.15  # the first is an H200's
GAIN_TOLERANCE, TRAFFIC_TOLERANCE = 0.25, 0.05


@dataclass
class Launch:
    name: str
    simulated: Json
    real: Json

    @property
    def error(self) -> float:
        return float(100 * (self.simulated["cycles"] / self.real["cycles"] - 1))

    def gap(self, key: str) -> float:
        return float(abs(self.simulated[key] - self.real[key]))

    def same_largest_stall(self) -> bool:
        ours, theirs = (side["stall_cycles_per_issue"] for side in (self.simulated, self.real))
        return bool(max(ours, key=ours.get) == max(theirs, key=theirs.get))


def replay(
    warpsim: Path,
    folder: Path,
    gpu: str,
    only: list[str] | None = None,
    *,
    arch: str = RECORDED_ARCH,
    isa: str = "sass",
    sources: Path | None = None,
    shortest: int = SHORTEST,
) -> list[Launch]:
    programs = records(folder, gpu)

    def launches_of(name: str) -> list[Launch]:
        source = next((sources or folder).glob(f"{name}.*"))
        options = ["--isa", isa, "--gpu", gpu, "--jobs", "1"]
        run = simulate(warpsim, source, programs[name], options, arch)
        pairs = enumerate(zip(run.launches, programs[name]["launches"], strict=True))
        return [
            Launch(f"{name} {i}", ours, real)
            for i, (ours, real) in pairs
            if real["cycles"] >= shortest
        ]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [launch for group in pool.map(launches_of, only or programs) for launch in group]


def table(rows: list[list[str]]) -> str:
    rows = [rows[0], ["---"] + ["--:"] * (len(rows[0]) - 1), *rows[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def cycle_figures(launches: list[Launch]) -> dict[str, str]:
    errors = sorted(abs(launch.error) for launch in launches)
    return {
        "Launches": str(len(launches)),
        "Cycles: mean error": f"{mean(errors):.1f}%",
        "Cycles: 90th percentile": f"{errors[math.ceil(0.9 * len(errors)) - 1]:.1f}%",
        "Cycles: worst": f"{errors[-1]:.1f}%",
    }


def figures(launches: list[Launch]) -> dict[str, str]:
    busy = [launch for launch in launches if launch.real["l2_sectors"] >= FEWEST_L2_SECTORS]
    return cycle_figures(launches) | {
        "Achieved occupancy: mean gap, points": f"{mean(x.gap('achieved_occupancy_pct') for x in launches):.1f}",
        "L1 hit rate: mean gap, points": f"{mean(x.gap('l1_hit_pct') for x in launches):.1f}",
        "L2 hit rate: mean gap, points": f"{mean(x.gap('l2_hit_pct') for x in busy):.1f}",
        "Largest stall reason is the card's": f"{mean(x.same_largest_stall() for x in launches):.0%}",
    }


def summary(sets: dict[str, list[Launch]]) -> str:
    columns = [figures(launches) for launches in sets.values()]
    return table(
        [["", *sets], *([key, *(column[key] for column in columns)] for key in columns[0])]
    )


def by_row(sets: dict[str, list[Launch]]) -> str:
    rows = {name: cycle_figures(launches) for name, launches in sets.items()}
    head = [
        "",
        *(title.removeprefix("Cycles: ").capitalize() for title in next(iter(rows.values()))),
    ]
    return table([head, *([name, *row.values()] for name, row in rows.items())])


def listing(by_gpu: dict[str, list[Launch]]) -> str:
    cells = {
        gpu: {x.name: [f"{x.real['cycles']:,.0f}", f"{x.error:+.1f}%"] for x in launches}
        for gpu, launches in by_gpu.items()
    }
    kernels = {
        x.name: x.real["kernel"].removeprefix("void ").split("<Gemm")[0]
        for launches in by_gpu.values()
        for x in launches
    }
    head = [
        "Program, launch",
        "Kernel",
        *(title for gpu in by_gpu for title in (f"{gpu} cycles", "error")),
    ]
    rows = [
        [name, f"`{kernel}`", *(cell for gpu in by_gpu for cell in cells[gpu].get(name, ["", ""]))]
        for name, kernel in kernels.items()
    ]
    return table([head, *rows])


def plot(sets: dict[str, list[Launch]], path: Path) -> None:
    import matplotlib.pyplot as plt  # only the page needs it

    plt.rcParams.update({"svg.hashsalt": "warpsim", "svg.fonttype": "none", "font.size": 9})
    figure, axes = plt.subplots(figsize=(5.2, 5), layout="constrained")
    ends = [15_000, 600_000]
    axes.fill_between(
        ends,
        [0.9 * end for end in ends],
        [1.1 * end for end in ends],
        color="0.9",
        label="within 10%",
    )
    axes.plot(ends, ends, color="0.5", linewidth=0.6)
    for (name, launches), marker in zip(sets.items(), "os^vDP<>"):
        cycles = ([x.real["cycles"] for x in launches], [x.simulated["cycles"] for x in launches])
        axes.scatter(*cycles, s=16, marker=marker, alpha=0.75, linewidths=0, label=name)
    axes.set(
        xscale="log",
        yscale="log",
        xlim=ends,
        ylim=ends,
        xlabel="Measured cycles",
        ylabel="Simulated cycles",
    )
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def corpus_parts(warpsim: Path) -> dict[str, str]:
    folders = {"corpus": CORPUS, "extra": EXTRA, "unseen": UNSEEN, "ladders": CORPUS / "ladders"}
    results = {
        name: {gpu: replay(warpsim, path, gpu) for gpu in GPUS} for name, path in folders.items()
    }
    sets = {f"{name}, {gpu}": results[name][gpu] for name in folders for gpu in GPUS}
    plot(sets, PAGE.with_suffix(".svg"))
    return {"summary": summary(sets)} | {name: listing(results[name]) for name in folders}


def examples(warpsim: Path, gpu: str) -> list[Launch]:
    return [
        Launch("", {"cycles": simulated}, {"cycles": real})
        for simulated, real in validated(warpsim, gpu, "*")
    ]


def form_parts(warpsim: Path) -> dict[str, str]:
    sets = {
        "The corpus built for sm_80, so that its PTX is assembled, h100": replay(
            warpsim, CORPUS, "h100", arch="sm_80"
        )
    }
    for name, folder in {"The corpus": CORPUS, "The unseen programs": UNSEEN}.items():
        for gpu in GPUS:
            sets[f"{name} with `--isa ptx`, {gpu}"] = replay(warpsim, folder, gpu, isa="ptx")
    sets |= {f"The examples from the IR, {gpu}": examples(warpsim, gpu) for gpu in GPUS}
    return {"forms": by_row(sets)}


def gain_parts(warpsim: Path) -> dict[str, str]:
    by_gpu = [gains(warpsim, gpu) for gpu in GPUS]
    head = ["", *(title for gpu in GPUS for title in (gpu.upper(), f"`{gpu}`, from the IR"))]
    rows = [
        [name, *(f"{x:.2f}" for own in by_gpu for x in (own[name].real, own[name].simulated))]
        for name in by_gpu[0]
    ]
    return {"gains": table([head, *rows])}


def by_kind(launches: list[Launch]) -> str:
    sets: dict[str, list[Launch]] = {}
    for launch in launches:
        sets.setdefault(f"`{launch.real['kernel'].split('_')[0]}`", []).append(launch)
    short = [launch for launch in launches if launch.real["cycles"] < SHORTEST]
    return by_row(sets | {f"Those under {SHORTEST:,} cycles": short, "All": launches})


def kind_parts(warpsim: Path) -> dict[str, str]:
    write_programs("aside", BUILT / "aside")
    folder = CORPUS / "generated" / "aside"
    tables = {
        gpu: by_kind(replay(warpsim, folder, gpu, sources=BUILT / "aside", shortest=0))
        for gpu in GPUS
    }
    return {"kinds": "\n\n".join(f"On `{gpu}`:\n\n{text}" for gpu, text in tables.items())}


def hopper_parts(warpsim: Path) -> dict[str, str]:
    results = {gpu: replay(warpsim, HOPPER, gpu) for gpu in GPUS}
    tilings = [launch for launch in results["h200"] if launch.name.startswith("triton_tilings")]
    chosen = min(tilings, key=lambda launch: launch.simulated["cycles"]).real["cycles"]
    loss = chosen / min(launch.real["cycles"] for launch in tilings) - 1
    choice = f"Of the {len(tilings)} tilings, the simulator's fastest is {loss:.1%} slower on the card than the card's fastest."
    return {"hopper": f"{by_row(results)}\n\n{choice}", "hopper launches": listing(results)}


PARTS = {
    "corpus": corpus_parts,
    "forms": form_parts,
    "gains": gain_parts,
    "kinds": kind_parts,
    "hopper": hopper_parts,
}


def write_parts(parts: dict[str, str]) -> None:
    text = PAGE.read_text()
    for name, part in parts.items():
        start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
        text = text[: text.index(start)] + f"{start}\n\n{part}\n\n" + text[text.index(end) :]
    replace_text(PAGE, text)
    print(next(iter(parts.values())), flush=True)


def lifetime_ratio(warpsim: Path) -> float:
    """A block's longest warp over its shortest, in the probe's first kernel."""
    program = build(CORPUS / "probes" / "warp_lifetimes.cu")
    command = [warpsim.resolve(), "exec", "--gpu", "h200", "--launches", "0-1", "--", program]
    output = subprocess.check_output(list(map(str, command)), stderr=subprocess.DEVNULL, text=True)
    return float(output.splitlines()[0].split()[-1])


def check(warpsim: Path) -> None:
    """Prints TAP."""
    if not has_toolkit():
        print("1..1\nok 1 # SKIP the corpus needs nvcc and nvdisasm")
        return
    stated = dict(
        re.findall(r"^\| (\w+ \d+) \|.*?\| ([-+][\d.]+)%", PAGE.read_text(), re.MULTILINE)
    )
    launches = replay(warpsim, CORPUS, GPUS[0], QUICK)
    results = [
        (
            abs(launch.error) <= abs(float(stated[launch.name])) + TOLERANCE,
            f"{launch.name}: {launch.error:+.1f}%, and the page says {stated[launch.name]}%",
        )
        for launch in launches
    ]
    (copies,) = replay(warpsim, HOPPER, GPUS[0], ["tma_transpose"])  # its rows are not aligned
    results += [
        (
            copies.gap(key) <= TRAFFIC_TOLERANCE * copies.real[key],
            f"{copies.name}: {key} is {copies.simulated[key]}, against {copies.real[key]}",
        )
        for key in ("l2_sectors", "dram_read_bytes")
    ]
    ratio = lifetime_ratio(warpsim)
    results.append(
        (
            abs(ratio - LIFETIME_RATIO) <= LIFETIME_TOLERANCE,
            f"lifetimes differ by {ratio}, against {LIFETIME_RATIO}",
        )
    )
    results += [
        (
            abs(gain.simulated / gain.real - 1) <= GAIN_TOLERANCE,
            f"{name} gains {gain.simulated:.2f}, against {gain.real:.2f}",
        )
        for name, gain in gains(warpsim, GPUS[0]).items()
    ]
    print_tap(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsim", type=Path)
    parser.add_argument("--check", action="store_true")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=PARTS, help="only these tables"
    )
    args = parser.parse_args()
    if args.check:
        check(args.warpsim)
        return
    for part in args.parts:
        write_parts(PARTS[part](args.warpsim))


if __name__ == "__main__":
    main()
