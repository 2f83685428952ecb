"""One pair with one kind of profile: its programs, profiles and shapes, each made when first needed."""
import enum
import re
from functools import cached_property
from pathlib import Path

from . import build, execution, flows
from .build import Kind, Objects
from .lab import Lab
from .program import Pair, Program

MASS_RENAME_SHARE = 0.5


class Origin(enum.Enum):
    """How the stale profile was taken."""
    EXACT = "exact"  # Every execution, in a build without a profile.
    OPTIMISED = "optimised"  # Every execution, in a build that used the exact profile.
    SAMPLED = "sampled"  # By `profmend record`, in a build without a profile.


def training_profile(lab: Lab, program: Program, kind: Kind, built_with: Path | None = None) -> Path:
    """The exact profile of a stock build's training run."""
    return execution.exact_profile(lab, build.build_stock(lab, program, kind, built_with).path, program.training)


def _probed_functions(lab: Lab, binary: Path) -> set[str]:
    """The names in .pseudo_probe_desc, whose entries are a GUID, a checksum, a ULEB128 length and a name."""
    section = lab.store.file("section", "descriptors", [binary], lambda path: lab.run(
        "llvm-objcopy", f"--dump-section=.pseudo_probe_desc={path}", binary, "/dev/null")).read_bytes()
    names, at = set(), 0
    while at < len(section):
        start = at + 16
        at = next(end for end in range(start, len(section)) if section[end] < 0x80) + 1
        length = sum((byte & 0x7f) << 7 * index for index, byte in enumerate(section[start:at]))
        names.add(section[at:at + length].decode())
        at += length
    return names


class Case:
    def __init__(self, lab: Lab, pair: Pair, kind: Kind = Kind.PROBES, origin: Origin = Origin.EXACT) -> None:
        self.lab = lab
        self.pair = pair
        self.kind = kind
        self.origin = origin
        self.old = pair.prepare(lab, pair.old)
        self.new = pair.prepare(lab, pair.new)

    @cached_property
    def _old_built_with(self) -> Path | None:
        return training_profile(self.lab, self.old, self.kind) if self.origin is Origin.OPTIMISED else None

    @cached_property
    def old_objects(self) -> Objects:
        """The objects of the binary that was profiled."""
        return build.compile_thin(self.lab, self.old, self.kind, self._old_built_with)

    @cached_property
    def new_objects(self) -> Objects:
        """The new release, compiled without a profile."""
        return build.compile_thin(self.lab, self.new, self.kind)

    @cached_property
    def stale(self) -> Path:
        if self.origin is Origin.SAMPLED:
            binary = build.link_stock(self.lab, self.old_objects).path
            return execution.sampled_profile(self.lab, binary, self.old.long_training)
        return training_profile(self.lab, self.old, self.kind, self._old_built_with)

    @cached_property
    def fresh(self) -> Path:
        """The truth, whatever the stale profile's origin: the new release's exact profile."""
        return training_profile(self.lab, self.new, self.kind)

    @cached_property
    def fresh_from_optimised(self) -> Path:
        return training_profile(self.lab, self.new, self.kind, self.fresh)

    @cached_property
    def old_binary(self) -> Path:
        """The old release linked through profmend, which stores its shapes."""
        return build.link_mended(self.lab, self.old_objects, self._old_built_with).path

    @cached_property
    def old_shapes(self) -> Path:
        return build.extract_shapes(self.lab, [self.old_binary])

    @cached_property
    def renamed_share(self) -> float:
        """The share of the old release's exact probe counts that lie in functions whose names are gone."""
        lab = self.lab

        def compute() -> float:
            present = _probed_functions(lab, binary)
            counts = {name: sum(map(int, re.findall(r"^ [\d.]+: (\d+)", text, re.MULTILINE)))
                      for name, text in flows.records(lab, profile).items()}
            return sum(count for name, count in counts.items() if name not in present) / sum(counts.values())

        binary = build.build_stock(lab, self.new, Kind.PROBES).path
        profile = training_profile(lab, self.old, Kind.PROBES)
        return lab.store.value("renamed", [binary, profile], compute)

    @property
    def has_mass_renames(self) -> bool:
        return self.renamed_share >= MASS_RENAME_SHARE

    def edge_flows(self, profile: Path, salvage: bool = False) -> flows.Flows:
        modules = flows.unoptimised_modules(self.lab, self.new, self.kind)
        return flows.edge_flows(self.lab, modules, self.kind, profile, salvage)

    def flow_error(self, profile: Path, salvage: bool = False) -> float:
        return flows.error(self.edge_flows(self.fresh), self.edge_flows(profile, salvage))

    def call_error(self, profile: Path) -> float:
        return flows.error(flows.call_flows(self.lab, self.fresh), flows.call_flows(self.lab, profile))

    def drift(self) -> float | None:
        """The flow error of a matcher that knew the truth about every changed function.

        A function whose name and checksum are unchanged keeps its stale counts, and all others get their
        fresh ones. The error that remains comes from changed behaviour, which matching cannot see.
        That takes checksums, and two profiles on one scale.
        """
        if self.kind is not Kind.PROBES or self.origin is not Origin.EXACT:
            return None

        def checksum(record: str) -> list[str]:
            return re.findall(r"!CFGChecksum: (\d+)", record)

        def write(path: Path) -> None:
            stale = flows.records(self.lab, self.stale)
            path.write_text("".join(stale[name] if checksum(stale.get(name, "")) == checksum(record) else record
                                    for name, record in flows.records(self.lab, self.fresh).items()))

        return self.flow_error(self.lab.store.file("drift", "drift.prof", [self.stale, self.fresh], write))
