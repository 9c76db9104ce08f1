#!/usr/bin/env python3
"""Adds up the single tests in Meson's logs, which count only whole test programs.

usage: count-tests.py TESTLOG.json|OUTPUT.tap...
"""

import json
import sys
from collections import Counter
from pathlib import Path

OUTCOMES = {"OK": "passed", "SKIP": "skipped"}


def count_program(result: str, output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in output.splitlines():
        if line.startswith("not ok "):
            counts["failed"] += 1
        elif line.startswith("ok "):
            counts["skipped" if "# SKIP" in line else "passed"] += 1
    # A program that crashed, or that prints no TAP, counts as one test.
    outcome = OUTCOMES.get(result, "failed")
    if not counts or (outcome == "failed" and not counts["failed"]):
        counts[outcome] += 1
    return counts


def count_log(log: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    text = log.read_text(errors="replace")
    if log.suffix == ".tap":
        return count_program("OK", text) if text else counts
    for line in text.splitlines():
        program = json.loads(line)
        counts += count_program(program["result"], program.get("stdout") or "")
    return counts


def main(logs: list[str]) -> int:
    total: Counter[str] = Counter()
    for log in logs:
        try:
            total += count_log(Path(log))
        except (OSError, json.JSONDecodeError) as problem:
            print(f"count-tests: no results in {log}: {problem}", file=sys.stderr)
            total["failed"] += 1
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
