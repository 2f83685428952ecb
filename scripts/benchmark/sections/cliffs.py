"""Links of generated programs that could make LLVM's backends slow once they have a profile.

Each program is built at two sizes, sampled, and linked with its own profile and without one. A cliff shows as a
ratio that grows with the size.
"""
from collections.abc import Callable, Iterator

from .. import build, execution, packages
from ..build import Kind
from ..lab import Lab
from ..program import Program
from ..routes import Route
from ..selection import Selection
from ..tables import Table
from ..timing import command_trial, race

GROWTH = 4
WORK = 200_000_000  # Roughly the steps of a run.


def _main(steps_in_a_call: int) -> str:
    return ("unsigned work(unsigned); volatile unsigned sink;\n"
            f"int main(void) {{ for (unsigned i = 0; i < {WORK // steps_in_a_call}; i++) sink += work(i); }}\n")


def _switch(cases: int) -> dict[str, str]:
    """Most cases fall into the default once their callee is inlined, as in GCC's generated attribute functions."""
    body = "".join(f"  case {case}: return {f'x * {case} + sink' if case % 50 == 0 else 'usual()'};\n"
                   for case in range(cases))
    return {"main.c": _main(4), "usual.c": "unsigned usual(void) { return 1; }\n",
            "work.c": "unsigned usual(void); extern volatile unsigned sink;\nunsigned work(unsigned x) {\n"
                      f"  switch (x % {cases + 1}) {{\n{body}  }}\n  return 1;\n}}\n"}


def _function(branches: int) -> dict[str, str]:
    body = "".join(f"  if ((x >> {index % 13}) & sink) sink = {index}; else x += {index};\n"
                   for index in range(branches))
    return {"main.c": _main(branches),
            "work.c": f"extern volatile unsigned sink;\nunsigned work(unsigned x) {{\n{body}  return x;\n}}\n"}


def _spread(functions: list[str], modules: int = 8) -> dict[str, str]:
    """Deals the functions f0, f1 and so on out to modules."""
    declarations = "extern volatile unsigned sink;\n" + "".join(
        f"unsigned f{index}(unsigned);\n" for index in range(len(functions)))
    return {f"part{module}.c": declarations + "".join(functions[module::modules]) for module in range(modules)}


def _chain(depth: int) -> dict[str, str]:
    links = [f"unsigned f{index}(unsigned x) {{ return f{index + 1}(x + sink) ^ {index}; }}\n"
             for index in range(depth)]
    return {"main.c": _main(depth), "work.c": "unsigned f0(unsigned);\nunsigned work(unsigned x) { return f0(x); }\n",
            **_spread([*links, f"unsigned f{depth}(unsigned x) {{ return x; }}\n"])}


def _fan(callees: int) -> dict[str, str]:
    leaves = [f"unsigned f{index}(unsigned x) {{ if (x & sink) sink = {index}; return x + {index}; }}\n"
              for index in range(callees)]
    calls = "".join(f"  unsigned f{index}(unsigned); x = f{index}(x);\n" for index in range(callees))
    return {"main.c": _main(callees), "work.c": f"unsigned work(unsigned x) {{\n{calls}  return x;\n}}\n",
            **_spread(leaves)}


def _cold_callee(calls: int) -> dict[str, str]:
    """Both the hot calls and the code that never runs in their callee grow."""
    cold = "".join(f"    sink = x + {index};\n" for index in range(40 * calls))
    body = "".join(f"  x = callee(x) ^ {index};\n" for index in range(calls))
    return {"main.c": _main(4 * calls),
            "work.c": "extern volatile unsigned sink; volatile unsigned never;\n"
                      f"unsigned callee(unsigned x) {{\n  if (never) {{\n{cold}  }}\n  return x + sink;\n}}\n"
                      f"unsigned work(unsigned x) {{\n{body}  return x;\n}}\n"}


SHAPES: dict[str, tuple[Callable[[int], dict[str, str]], int]] = {
    "Cases of a switch": (_switch, 1500),
    "Branches of a function": (_function, 1000),
    "Depth of a chain of calls": (_chain, 200),
    "Callees from other modules": (_fan, 500),
    "Calls of a mostly cold callee": (_cold_callee, 50),
}


def _row(lab: Lab, name: str, size: int, sources: dict[str, str]) -> list[str]:
    program = Program(packages.source_tree(lab, list(sources.items())), tuple(sources), ("-fno-omit-frame-pointer",),
                      (), ())
    objects = build.compile_thin(lab, program, Kind.PROBES)
    profile = execution.sampled_profile(lab, build.link_stock(lab, objects).path, [])
    plain, mended = race(lab, [objects.files, profile], {
        "plain": command_trial(lab, *Route.WRAPPER.stock_link(objects, None)),
        "mended": command_trial(lab, *Route.WRAPPER.mended_link(lab, objects, [f"profile={profile}"])),
    }, runs=1).values()
    return [name, f"{size:,}", f"{plain.cpu:.2f}", f"{mended.cpu:.2f}", f"{mended.cpu / plain.cpu:.1f}"]


def run(lab: Lab, _selection: Selection) -> Iterator[Table]:
    yield Table("cliffs", "CPU seconds of a link", ["What grows", "Size", "No profile", "profmend", "Ratio"],
                [_row(lab, name, size, generate(size)) for name, (generate, small) in SHAPES.items()
                 for size in (small, GROWTH * small)])
