"""Links with a warm ThinLTO cache, of a generated program: with nothing changed, and after one edit."""
import dataclasses
import random
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import build
from ..build import Kind, Objects
from ..case import training_profile
from ..lab import Lab
from ..process import BenchError
from ..program import Program
from ..selection import Selection
from ..tables import Table, against

MODULES = 120
FUNCTIONS = 8  # In each module.
EDITED = (10, 40, 70, 100)  # Each of these modules gets one edit, in turn.
REPEATS = 9
LINKERS = {"lld": "--thinlto-cache-dir=", "gold": "-plugin-opt=cache-dir="}


def _module(number: int, edited: bool) -> str:
    """Functions with a loop and some branches. They call later modules, and inline a small helper from one."""
    rng = random.Random(number)
    lines = ["extern unsigned table[256];", f"unsigned mix{number}(unsigned x) {{ return x * {2 * number + 3} + 1; }}"]
    for index in range(FUNCTIONS):
        callees = [f"f{module}_{rng.randrange(FUNCTIONS)}"
                   for module in rng.sample(range(number + 1, number + 30), 2) if module < MODULES]
        callees.append(f"mix{(number + rng.randint(1, 3)) % MODULES}")
        lines += [f"unsigned {callee}(unsigned);" for callee in callees]
        lines += [f"__attribute__((noinline)) unsigned f{number}_{index}(unsigned x) {{",
                  "#pragma nounroll", "  for (unsigned i = x % 5; i; i--) {"]
        for _ in range(rng.randint(1, 3)):
            lines += [f"    if (x % {rng.randint(3, 17)} < 2)", f"      table[x >> 24] += i * {rng.randrange(999)};",
                      f"    x = x * {rng.randrange(2**31) | 1}u + table[x & 255];"]
        lines += ["  }", *(["  if (x == 12345) table[x % 7] = 0;"] if edited and not index else [])]
        lines += [f"  if (x % {rng.randint(2, 6)} == 0) x += {callee}(x >> 3);" for callee in callees]
        lines += ["  return x;", "}"]
    return "\n".join(lines) + "\n"


def _program(lab: Lab, edited: bool) -> Program:
    entries = [f"f{module}_{index}" for module in range(MODULES) for index in range(FUNCTIONS // 2)]
    sources = {f"m{number}.c": _module(number, edited) for number in (EDITED if edited else range(MODULES))}
    if not edited:
        sources["main.c"] = "".join([
            "unsigned table[256];\n", *(f"unsigned {name}(unsigned);\n" for name in entries),
            f"unsigned (*entries[])(unsigned) = {{{', '.join(entries)}}};\n",
            f"int main(void) {{ for (unsigned i = 0; i < 50000; i++) table[1] += entries[i % {len(entries)}](i); }}\n"])
    root = lab.store.folder("generated", [sources], lambda folder: [
        (folder / name).write_text(text) for name, text in sources.items()])
    return Program(root, tuple(sources), (), (), ())


def _costs(lab: Lab, objects: Objects, edits: Objects, flags: Sequence[str], cache_flag: str) -> list[float]:
    """CPU seconds of an unchanged link, and the mean of the links after each edit."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        own = dataclasses.replace(objects, files=[Path(shutil.copy(file, folder)) for file in objects.files])

        def link(cached: bool = True) -> float:
            cache = [f"-Wl,{cache_flag}{folder / 'cache'}"] if cached else []
            return lab.run(*build.link_command(own, folder / "program", [*flags, *cache])).cost.cpu

        link()
        unchanged = min(link() for _ in range(REPEATS))
        after = 0.0
        for file in edits.files:
            shutil.copy(file, folder)
            after += link() / len(edits.files)
        cached = (folder / "program").read_bytes()
        link(cached=False)
        if cached != (folder / "program").read_bytes():
            raise BenchError(f"cached and uncached links differ, with {' '.join(flags)}")
        return [unchanged, after]


def _rows(lab: Lab, linker: str) -> list[list[str]]:
    programs = [_program(lab, edited) for edited in (False, True)]
    profile = training_profile(lab, programs[0], Kind.PROBES)

    def costs(compiled_with: Path | None, flags: list[str], version: str) -> list[float]:
        objects, edits = (build.compile_thin(lab, program, Kind.PROBES, compiled_with) for program in programs)
        return lab.store.value("incremental", [objects.files, edits.files, profile, linker, version, lab.timing_round],
                               lambda: _costs(lab, objects, edits, flags, LINKERS[linker]))

    stock = costs(profile, [f"-fuse-ld={linker}", f"-fprofile-sample-use={profile}"], "stock")
    ours = costs(None, [f"-fuse-ld={linker}", *build.profmend_flags(lab, f"linker={linker}", f"profile={profile}")],
                 lab.profmend_version)
    return [[linker, change, f"{theirs * 1000:.0f} ms", f"{mine * 1000:.0f} ms", against(mine / theirs, limit),
             str(limit)]
            for change, theirs, mine, limit in zip(["none", "one function"], stock, ours, [1.2, 1.5])]


def run(lab: Lab, _selection: Selection) -> Iterator[Table]:
    yield Table("incremental", f"CPU time of a link of {MODULES + 1} modules with warm caches",
                ["Linker", "Change", "Stock", "profmend", "Ratio", "At most"],
                [row for linker in LINKERS for row in _rows(lab, linker)])
