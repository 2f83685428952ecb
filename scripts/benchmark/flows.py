"""How far one profile is from another, as LLVM sees them.

Flow error is 1 minus the overlap of two sets of edge flows. The flows are what LLVM's own loader and flow
inference put on function entries and branch edges of the unoptimised program, given the flattened profile.
They are blind to call targets, so call-edge error makes the same comparison of the profiles' call targets.
"""
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .build import Kind, compile_sources, loader_options
from .lab import Lab
from .process import Word
from .program import Program

# Keys are a function's name and then, after a tab, a place in it.
Flows = Mapping[str, int]

LARGEST_COUNT = 2**28  # Keeps the sums that inference makes within LLVM's 32-bit branch weights.

# These flags give bitcode that no pass has seen, whose functions are marked as wanting a profile.
UNOPTIMISED = ["-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fprofile-sample-use=/dev/null"]

_COUNT = re.compile(r"(:\s?)(\d+)\b")
_BODY_LINE = re.compile(r" ([\d.]+): (\d+)(.*)")
_FLOW_CARRIER = re.compile(r'\n(?:define (?P<linkage>[^@\n]*)@(?P<name>"[^"]+"|[^(\s]+)\(|  br i1 |  indirectbr '
                           r"|  switch [^\n]*\n(?:    [^\n]*\n)*  \])(?P<rest>[^\n]*)")
_PROFILE_NODE = re.compile(r'\n!(\d+) = !\{!"(branch_weights|function_entry_count)", (i[^\n]*)\}')


def flattened(lab: Lab, profile: Path) -> Path:
    """The profile as text with one record for each function, scaled down if its counts are too large."""
    def make(path: Path) -> None:
        lines = lab.run("llvm-profdata", "merge", "--sample", "--text", "--convert-sample-profile-layout=flat",
                        profile, "-o", "-").output.splitlines(keepends=True)
        bodies = filter(None, map(_BODY_LINE.match, lines))
        divisor = max((int(body[2]) for body in bodies), default=0) // LARGEST_COUNT + 1

        def scale(line: str) -> str:
            return line if line.startswith(" !") else _COUNT.sub(lambda at: f"{at[1]}{int(at[2]) // divisor}", line)

        path.write_text("".join(map(scale, lines)))

    return lab.store.file("flat", "flat.prof", [lab.llvm_version, profile], make)


def as_extbinary(lab: Lab, profile: Path) -> Path:
    return lab.store.file("generated", "binary.prof", [profile], lambda path: lab.run(
        "llvm-profdata", "merge", "--sample", "--extbinary", profile, "-o", path))


def records(lab: Lab, profile: Path) -> dict[str, str]:
    """The text of each function's record in the flattened profile."""
    texts = re.findall(r"^\S.*\n(?: .*\n)*", flattened(lab, profile).read_text(), re.MULTILINE)
    return {text.partition("\n")[0].rsplit(":", 2)[0]: text for text in texts}


def call_flows(lab: Lab, profile: Path) -> Flows:
    """The samples of each call target at each location."""
    flows = {}
    for caller, text in records(lab, profile).items():
        for body in filter(None, map(_BODY_LINE.match, text.splitlines())):
            for target in body[3].split():
                callee, _, count = target.rpartition(":")
                flows[f"{caller}\t{body[1]} {callee}"] = int(count)
    return flows


def _weights(assembly: str, module: int) -> Iterator[tuple[str, list[int]]]:
    """The counts on each annotated function entry and multi-way terminator of a module's text."""
    nodes = {}
    for number, label, operands in _PROFILE_NODE.findall(assembly):
        values = [int(operand.split()[1]) for operand in operands.split(", ")]
        nodes[number] = [value % 2**32 for value in values] if label == "branch_weights" else values[:1]
    function, place = "", 0
    for carrier in _FLOW_CARRIER.finditer(assembly):
        place += 1
        if carrier["name"]:
            scope = module if "internal" in carrier["linkage"] else ""
            function, place = carrier["name"].strip('"') + f"\t{scope}", 0
        if node := re.search(r"!prof !(\d+)", carrier["rest"]):
            yield f"{function} {place}", nodes.get(node[1], [])


def unoptimised_modules(lab: Lab, program: Program, kind: Kind) -> list[Path]:
    return compile_sources(lab, program, kind, UNOPTIMISED).files


def loader_command(module: Path, kind: Kind, profile: Path, salvage: bool) -> list[Word]:
    """Runs LLVM's loader, without its inliner, on an unoptimised module."""
    locate = "pseudo-probe" if kind is Kind.PROBES else "function(add-discriminators)"
    return ["opt", "-disable-verify", f"-passes={locate},sample-profile", "-sample-profile-use-profi",
            f"-sample-profile-file={profile}", "-disable-sample-loader-inlining", *loader_options(salvage), module]


def edge_flows(lab: Lab, modules: Sequence[Path], kind: Kind, profile: Path, salvage: bool = False) -> Flows:
    """The flows that LLVM derives for unoptimised modules. With `salvage`, its own stale matcher runs first."""
    flat = flattened(lab, profile)
    # From ExtBinary the loader reads only the module's own functions, and salvage looks among the others too.
    given = flat if salvage else as_extbinary(lab, flat)

    def annotate(index: int) -> list[tuple[str, list[int]]]:
        return list(_weights(lab.run(*loader_command(modules[index], kind, given, salvage), "-S").output, index))

    def compute() -> Flows:
        places: dict[str, list[int]] = {}
        for weights in lab.each(annotate, range(len(modules))):
            for place, counts in weights:
                places.setdefault(place, counts)
        # The loader adds 1 to every weight, so 1 means that the edge was never taken.
        return {f"{place} {edge}": count for place, counts in places.items()
                for edge, count in enumerate(counts) if count > 1}

    return lab.store.value("flows", [modules, flat, kind.value, salvage], compute)


def shares(flows: Flows) -> dict[str, float]:
    total = sum(flows.values())
    return {edge: count / total for edge, count in flows.items() if count}


def error(truth: Flows, estimate: Flows) -> float:
    """0 where the two have the same proportions, 1 where they share nothing."""
    estimated = shares(estimate)
    return max(0.0, 1 - sum(min(share, estimated.get(edge, 0.0)) for edge, share in shares(truth).items()))


def error_by_function(truth: Flows, estimate: Flows) -> list[tuple[str, float, float, float]]:
    """Each function with its part of the error, its true share of flow and its estimated share; worst first."""
    true, estimated = shares(truth), shares(estimate)
    parts: dict[str, list[float]] = {}
    for edge in true.keys() | estimated.keys():
        right, guess = true.get(edge, 0.0), estimated.get(edge, 0.0)
        part = parts.setdefault(edge.partition("\t")[0], [0.0, 0.0, 0.0])
        part[0] += abs(right - guess) / 2
        part[1] += right
        part[2] += guess
    return sorted(((name, a, b, c) for name, (a, b, c) in parts.items()), key=lambda row: (-row[1], row[0]))
