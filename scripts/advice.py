#!/usr/bin/env python3
"""Holds --advise, and the counters that say what limits a launch, against an H200's records.

`slips` runs the pairs of launches in corpus/slips, and `counters` the corpus. Both print TAP.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import CORPUS, Json, build, has_toolkit, print_tap

SLIPS = CORPUS / "slips"
MOST_FACTOR = 1.3  # between a finding's gain and the card's
MOST_LEFT = 1.25  # a gain of the same kind, once the slip is fixed
COUNTER_TOLERANCE = 0.05
LEAST_LIMITING_PCT = 60
PARTS = ("l1", "l2", "dram")


def simulate(warpsim: Path, source: Path, *options: str) -> tuple[list[Json], float]:
    """Returns the launches, and the processor's seconds."""
    program = build(source)
    with tempfile.NamedTemporaryFile() as report:
        command = [str(warpsim), "exec", "--gpu=h200", "--cold", "--jobs=1", *options, "--json"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*command, report.name, "--", program], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return json.loads(Path(report.name).read_text())["launches"], seconds


def check_slips(warpsim: Path, names: list[str], timed: bool) -> list[tuple[bool, str]]:
    results = []
    for name, cycles in json.loads((SLIPS / "h200.json").read_text())["cycles"].items():
        if names and name not in names:
            continue
        source = SLIPS / f"{name}.cu"
        marks = [
            (number, mark[1])
            for number, text in enumerate(source.read_text().splitlines(), 1)
            if (mark := re.search(r"// slip: (\w+)", text))
        ]
        launches, seconds = simulate(warpsim, source, "--advise")
        if timed:
            print(f"# {name}: {seconds / simulate(warpsim, source)[1]:.1f} times a plain run")
        for pair, (line, kind) in enumerate(marks):
            slip, fix = launches[2 * pair : 2 * pair + 2]
            gain = cycles[2 * pair] / cycles[2 * pair + 1]
            first = (slip["findings"] or [{"kind": "nothing", "line": None, "speedup": 1}])[0]
            left = max([1] + [one["speedup"] for one in fix["findings"] if one["kind"] == kind])
            right = (
                (first["kind"], first["line"]) == (kind, line)
                and 1 / MOST_FACTOR <= first["speedup"] / gain <= MOST_FACTOR
                and left <= MOST_LEFT
            )
            text = (
                f"{name}:{line} {kind} gains {gain:.2f} on the card; found {first['kind']} at line "
                f"{first['line']} gaining {first['speedup']:.2f}, and {left:.2f} after the fix"
            )
            results.append((right, text))
    return results


def limiter(shares: Json) -> str:
    busiest: str = max(shares, key=lambda unit: shares[unit])
    if shares[busiest] < LEAST_LIMITING_PCT:
        return "latency"
    return busiest if busiest in PARTS else "sm"


def check_counters(warpsim: Path, names: list[str]) -> list[tuple[bool, str]]:
    errors: dict[str, list[float]] = {}
    agreements = []
    for name, record in json.loads((CORPUS / "h200-limits.json").read_text())["programs"].items():
        if names and name not in names:
            continue
        for ours, card in zip(simulate(warpsim, CORPUS / f"{name}.cu")[0], record, strict=True):
            shares = card.pop("speed_of_light_pct")
            agreements.append(limiter(ours["speed_of_light_pct"]) == limiter(shares))
            if not agreements[-1]:
                print(f"# {name}: {ours['speed_of_light_pct']}, and on the card {shares}")
            ours["waves"] = round(ours["waves"], 2)
            for key in (key for key in card if card[key] or ours[key]):
                error = abs(ours[key] - card[key]) / max(ours[key], card[key])
                errors.setdefault(key, []).append(error)
                if error > COUNTER_TOLERANCE:
                    print(f"# {name}: {key} is {ours[key]}, and on the card {card[key]}")
    results = []
    for key, each in errors.items():
        mean, close = sum(each) / len(each), sum(error <= COUNTER_TOLERANCE for error in each)
        text = f"{key}: mean error {mean:.1%}; {close} of {len(each)} launches within 5%"
        results.append((mean <= COUNTER_TOLERANCE, text))
    text = f"the limiter is the card's in {sum(agreements)} of {len(agreements)} launches"
    return [*results, (sum(agreements) >= 0.9 * len(agreements), text)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsim", type=Path)
    parser.add_argument("what", choices=["slips", "counters"])
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--time", action="store_true", help="also print what --advise costs")
    args = parser.parse_args()
    if not has_toolkit():
        print("1..1\nok 1 # SKIP no CUDA Toolkit")
        return 0
    warpsim = args.warpsim.resolve()
    if args.what == "slips":
        results = check_slips(warpsim, args.names, args.time)
    else:
        results = check_counters(warpsim, args.names)
    print_tap(results)
    return int(not all(right for right, _ in results))


if __name__ == "__main__":
    sys.exit(main())
