"""The JSON Schema for configs agrees with the examples and with the reader.

usage: schema.py WARPSIM
"""

import json
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from tap import ROOT, Tap, shell

SCHEMA = json.loads((ROOT / "configs" / "config.schema.json").read_text())
PLACES = {
    "config": "{%s, buffers: {a: {type: u8, count: 1}}, launches: [fill: {a: 0}]}",
    "buffer": "{params: {n: 4}, buffers: {b: {%s}, a: {values: [1], type: u8}}, launches: [fill: {a: 0}]}",
    "step": "{buffers: {a: &a {type: u32, count: 1}, b: *a}, launches: [{%s}]}",
}
U32 = "type: u32, count: 2, "
LAUNCH = "kernel: k.kir, block: 1, "
ONE_BLOCK = LAUNCH + "grid: 1, "

# Given a strange key, the reader lists the keys that it knows.
WITH_STRANGE_KEY = {
    "": ("config", "strangeness: 1"),
    "buffer": ("buffer", U32 + "strangeness: 1"),
    "random": ("buffer", U32 + "fill: {random: [0, 1], strangeness: 1}"),
    "tolerance": ("buffer", U32 + "tolerance: {strangeness: 1}"),
    "launch": ("step", ONE_BLOCK + "strangeness: 1"),
    "address": ("step", ONE_BLOCK + "args: [{buffer: a, strangeness: 1}]"),
    "fill": ("step", "fill: {a: 0}, strangeness: 1"),
    "swap": ("step", "swap: [a, b], strangeness: 1"),
    "repeat": ("step", "repeat: 1, launches: [fill: {a: 0}], strangeness: 1"),
    "while": ("step", "repeat: {while: a, strangeness: 1}, launches: [fill: {a: 0}]"),
}
VALID = [
    ("config", "format: 1, gpu: A100, scheduler: LRF, set: {sm.count: 2}"),
    ("buffer", "type: f32, count: $n, fill: -inf, print: true"),
    ("buffer", "type: f32, count: 1e3, fill: {random: [0, 0.5], seed: 0x10}"),
    ("buffer", "type: u8, count: 1KiB, fill: iota, print: 3"),
    ("buffer", "type: s32, count: [2, 1], values: [[1], [2]], expect: [1, 2]"),
    ("buffer", "type: f64, count: 1, tolerance: {ulps: 1, relative: 1e-6}"),
    ("step", LAUNCH + "threads: [1, 2], shared: 1KiB, args: [{buffer: a, offset: 0}]"),
    ("step", ONE_BLOCK + "args: [[a]], cooperative: yes"),
    ("step", "repeat: {while: a, max: 2}, launches: [fill: {a: 0}, swap: [a, b]]"),
    *(
        ("buffer", f"type: {name}, count: 1")
        for name in SCHEMA["definitions"]["type"]["anyOf"][0]["enum"]
    ),
]
INVALID = [
    *WITH_STRANGE_KEY.values(),
    ("config", "format: 2"),
    ("buffer", "type: f31, count: 1"),
    ("buffer", "type: f32, count: -1"),
    ("buffer", U32 + "fill: many"),
    ("buffer", U32 + "fill: {random: [1]}"),
    ("step", LAUNCH + "args: [a]"),
    ("step", ONE_BLOCK + "threads: 1, args: [a]"),
    ("step", LAUNCH + "grid: [1, 1, 1, 1], args: [a]"),
    ("step", ONE_BLOCK + "args: [{u33: 1}]"),
    ("step", "swap: [a]"),
    ("step", "repeat: 2"),
    ("step", "repeat: 2, launches: []"),
]


def read(folder: Path, text: str) -> tuple[int, str]:
    (folder / "config.yaml").write_text(text)
    warpsim = shlex.quote(str(Path(sys.argv[1]).resolve()))
    return shell(f"{warpsim} run config.yaml --functional --gpu teaching", folder)


def check_keys(tap: Tap, folder: Path) -> None:
    for name, (place, part) in WITH_STRANGE_KEY.items():
        _, message = read(folder, PLACES[place] % part)
        listed = re.search("its keys are ((?:[a-z]+, )*[a-z]+)", message)
        keys = set(listed[1].split(", ")) if listed else set()
        definition = SCHEMA["definitions"][name] if name else SCHEMA
        tap.check(f"the keys of {name or place}", keys == set(definition["properties"]), message)


def check_verdicts(tap: Tap, folder: Path) -> None:
    try:
        import jsonschema
        import yaml
    except ImportError as missing:
        tap.skip("configs against the schema", f"Python lacks {missing.name}")
        return
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    validator = jsonschema.Draft7Validator(SCHEMA)
    for path in sorted((ROOT / "configs").rglob("*.yaml")):
        if path.parent.name != "gpus":
            errors = list(validator.iter_errors(yaml.safe_load(path.read_text())))
            tap.check(path.name, not errors, errors)
    for cases, valid in (VALID, True), (INVALID, False):
        for place, part in cases:
            text = PLACES[place] % part
            status, message = read(folder, text)
            verdicts = status, validator.is_valid(yaml.safe_load(text))
            tap.check(part, verdicts == (0 if valid else 2, valid), (verdicts, message))


def main() -> int:
    tap = Tap()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(ROOT / "kernels" / "idle_lanes.kir", folder / "k.kir")
        check_keys(tap, folder)
        check_verdicts(tap, folder)
    return tap.finish()


if __name__ == "__main__":
    sys.exit(main())
