"""The ways of building a new release that the benchmark compares, and what it measures of each."""
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import build, execution
from .build import Binary, Objects
from .case import Case
from .process import BenchError


@dataclass(frozen=True)
class Built:
    case: Case
    objects: Objects
    binary: Binary
    profile: Path | None  # The profile that is scored: for profmend, the one that the link wrote.
    salvage: bool = False  # Whether LLVM's own matcher works on it first.

    def flow_error(self) -> float | None:
        return self.case.flow_error(self.profile, self.salvage) if self.profile else None

    def call_error(self) -> float | None:
        """Stock salvage writes no profile, so its call edges cannot be seen."""
        return self.case.call_error(self.profile) if self.profile and not self.salvage else None

    def instructions(self) -> int:
        return execution.instructions(self.case.lab, self.binary.path, self.case.new.trial)

    def text_size(self) -> int:
        return build.section_size(self.case.lab, self.binary.path, ".text")

    def require_right_output(self) -> None:
        lab, trial = self.case.lab, self.case.new.trial
        plain = build.link_stock(lab, self.case.new_objects).path
        if execution.output(lab, self.binary.path, trial) != execution.output(lab, plain, trial):
            raise BenchError(f"{self.case.pair.name}: {self.binary.path} prints something else than {plain}")


def stock(case: Case, profile: Path | None, salvage: bool = True) -> Built:
    objects = build.compile_thin(case.lab, case.new, case.kind, profile, salvage)
    return Built(case, objects, build.link_stock(case.lab, objects, profile, salvage), profile,
                 salvage and profile == case.stale)


def mended(case: Case, profile: Path, shapes: Path | None = None, compiled_with: Path | None = None) -> Built:
    objects = build.compile_thin(case.lab, case.new, case.kind, compiled_with)
    binary = build.link_mended(case.lab, objects, profile, shapes)
    return Built(case, objects, binary, binary.emitted)


# Stock LLVM gets a profile at compile time and at link time, and profmend at link time only.
#   none, fresh     stock LLVM without a profile, and with one of the new release
#   off, stock      stock LLVM with the stale profile, its salvage off and on
#   alone, shapes   profmend with the stale profile, without and with the old binary's shapes
#   after           the same on objects that were compiled with the stale profile
#   refresh         stock LLVM with a profile that was taken from the `fresh` binary
#   NAME-link       the profile of NAME, through profmend
BUILDS: dict[str, Callable[[Case], Built]] = {
    "none": lambda case: stock(case, None),
    "fresh": lambda case: stock(case, case.fresh),
    "off": lambda case: stock(case, case.stale, salvage=False),
    "stock": lambda case: stock(case, case.stale),
    "alone": lambda case: mended(case, case.stale),
    "shapes": lambda case: mended(case, case.stale, case.old_shapes),
    "after": lambda case: mended(case, case.stale, case.old_shapes, compiled_with=case.stale),
    "fresh-link": lambda case: mended(case, case.fresh),
    "refresh": lambda case: stock(case, case.fresh_from_optimised),
    "refresh-link": lambda case: mended(case, case.fresh_from_optimised),
}
