"""Generated C programs of any size, in an old and a new release, with a made-up profile of the old one.

They are for timing only, and are never run. A function is a list of statements, each a call or some
arithmetic, guarded or not. That fixes its probe ids and its checksum, so the profile needs no build. Modules
call only earlier ones, so a small program is the start of a large one and shares its objects.
"""
import functools
import random
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .lab import Lab
from .program import Program

HUGE = (2000, 100)  # Modules, and functions in each.
RENAMED_SHARE = 0.3
EDITED_SHARE = 0.2
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]

# Keeps a huge program cheap to compile, yet open to optimisation at the link.
UNOPTIMISED = ("-O0", "-Xclang", "-disable-O0-optnone")

# There is no main, and every function is kept.
LINK_FLAGS = ("-nostartfiles", "-Wl,--entry=0,--export-dynamic,--unresolved-symbols=ignore-all")


@dataclass(frozen=True)
class Statement:
    callee: str | None
    constant: int
    probability: float | None  # That the guard holds, if there is one.


@dataclass(frozen=True)
class Function:
    name: str
    entries: int
    body: Sequence[Statement]

    def source(self) -> str:
        def line(statement: Statement) -> str:
            guard = "" if statement.probability is None else f"if (x & {statement.constant}) "
            operand = f"{statement.callee}(x)" if statement.callee else f"x {'*/%'[statement.constant % 3]} 37"
            return f"  {guard}x = {operand} + {statement.constant};\n"

        return f"unsigned {self.name}(unsigned x) {{\n{''.join(map(line, self.body))}  return x;\n}}\n"

    def record(self) -> str:
        """Probes are numbered in order: a block, then its calls. A guard adds two blocks and three edges."""
        probes: list[tuple[int, str | None]] = [(self.entries, None)]
        successors: list[int] = []
        for statement in self.body:
            calls = [statement.callee] if statement.callee else []
            if statement.probability is None:
                probes += [(self.entries, callee) for callee in calls]
                continue
            taken, guarded_block = round(self.entries * statement.probability), len(probes) + 1
            probes += [(taken, None), *((taken, callee) for callee in calls), (self.entries, None)]
            successors += [guarded_block, len(probes), len(probes)]
        edges = struct.pack(f"<{len(successors)}I", *successors)
        call_count = sum(1 for statement in self.body if statement.callee)
        checksum = (call_count << 48 | len(edges) << 32 | zlib.crc32(edges) ^ 0xffffffff) % 2**60
        lines = (f" {probe}: {count}" + (f" {callee}:{count}\n" if callee else "\n")
                 for probe, (count, callee) in enumerate(probes, 1))
        return (f"{self.name}:{sum(count for count, _ in probes)}:{self.entries}\n{''.join(lines)}"
                f" !CFGChecksum: {checksum}\n")


@functools.cache
def _name(module: int, index: int, is_new: bool) -> str:
    """The mangled name of a C++ method. A renamed one keeps only its namespace."""
    rng = random.Random(f"name {module} {index}")
    if rng.random() < RENAMED_SHARE and is_new:
        rng.seed(f"new name {module} {index}")
    parts = [f"unit{module}", "".join(rng.choices(SYLLABLES, k=3)).title(), "".join(rng.choices(SYLLABLES, k=5))]
    return "_ZN" + "".join(f"{len(part)}{part}" for part in parts) + "Ej"


def _function(module: int, index: int, module_size: int, is_new: bool) -> Function:
    rng = random.Random(f"body {module} {index}")

    def statement() -> Statement:
        # Most calls stay in the module or go to a neighbour; a tenth go to the first, as to common helpers.
        home, = rng.choices([module, max(0, module - rng.randint(1, 8)), 0], [6, 3, 1])
        choices = index if home == module else module_size
        callee = _name(home, rng.randrange(choices), is_new) if choices and rng.random() < 0.55 else None
        return Statement(callee, rng.randint(1, 4095), rng.random() if rng.random() < 0.6 else None)

    entries = min(10**8, int(10 * rng.paretovariate(0.6)))
    body = [statement() for _ in range(rng.randint(3, 11))]
    if is_new and rng.random() < EDITED_SHARE:
        body.insert(rng.randrange(len(body)), statement())
    return Function(_name(module, index, is_new), entries, body)


def _source(functions: Sequence[Function]) -> str:
    callees = {statement.callee for function in functions for statement in function.body if statement.callee}
    return "".join([*(f"unsigned {name}(unsigned);\n" for name in sorted(callees)),
                    *(function.source() for function in functions)])


def _write(path: Path, texts: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(texts)


@dataclass(frozen=True)
class Generated:
    old: Program
    new: Program
    profile: Path


def _generate(lab: Lab, count: int, used: int, module: Callable[[int, bool], list[Function]]) -> Generated:
    """Writes `count` modules, and gives the program of the first `used`. The last stands for all in the cache."""
    def release(is_new: bool) -> Program:
        def write(folder: Path) -> None:
            for index in range(count):
                (folder / f"unit{index}.c").write_text(_source(module(index, is_new)))

        root = lab.store.folder("generated", [_source(module(count - 1, is_new)), count], write)
        return Program(root, tuple(f"unit{index}.c" for index in range(used)), (), (), (),
                       link_flags=LINK_FLAGS)

    def records() -> Iterator[str]:
        return (function.record() for index in range(used) for function in module(index, False))

    last_records = [function.record() for function in module(used - 1, False)]
    profile = lab.store.file("generated", "old.prof", [last_records, used], lambda path: _write(path, records()))
    return Generated(release(False), release(True), profile)


def many_modules(lab: Lab, count: int, module_size: int, used: int | None = None) -> Generated:
    return _generate(lab, count, used or count, lambda module, is_new: [
        _function(module, index, module_size, is_new) for index in range(module_size)])


def long_function(lab: Lab, calls: int) -> Generated:
    """One function of that many calls. In the new release every second one has another callee, and one is added."""
    def module(_index: int, is_new: bool) -> list[Function]:
        body = [Statement(f"{'new' if is_new and call % 2 else 'old'}_{call}", 1, None) for call in range(calls)]
        return [Function("long_function", 1000, [Statement("added", 1, None), *body] if is_new else body)]

    return _generate(lab, 1, 1, module)
