"""What the user asked to have measured."""
from collections.abc import Sequence
from dataclasses import dataclass

from .application import Application
from .build import Kind
from .case import Case, Origin
from .lab import Lab
from .process import BenchError
from .program import Pair


@dataclass(frozen=True)
class Selection:
    """An empty list of names leaves the choice to each section."""
    known_pairs: Sequence[Pair]
    pair_names: Sequence[str]
    held_out: bool
    kinds: Sequence[Kind]
    origin: Origin
    build_names: Sequence[str]
    measure_names: Sequence[str]
    worst: int
    applications: Sequence[Application]

    def pairs(self, held_out: bool = True) -> list[Pair]:
        """The pairs that were named, or else all; `held_out` says whether "all" includes those by default."""
        known = {pair.name: pair for pair in self.known_pairs}
        default = [name for name, pair in known.items() if held_out or self.held_out or not pair.held_out]
        return [known[name] for name in choose("pair", self.pair_names, list(known), default)]

    def suffix(self, kind: Kind) -> str:
        """Tells apart the names of the tables for each kind and origin of profile."""
        return kind.value if self.origin is Origin.EXACT else f"{kind.value}-{self.origin.value}"

    def cases(self, lab: Lab, kind: Kind, held_out: bool = True) -> list[Case]:
        return [Case(lab, pair, kind, self.origin) for pair in self.pairs(held_out)]

    def few_cases(self, lab: Lab, kind: Kind, usual: Sequence[str]) -> list[Case]:
        """For a costly section: the pairs that were named, or else those of `usual` that there are."""
        cases = self.cases(lab, kind)
        return cases if self.pair_names else [case for case in cases if case.pair.name in usual] or cases


def choose(noun: str, asked: Sequence[str], known: Sequence[str], default: Sequence[str] | None = None) -> list[str]:
    for name in asked:
        if name not in known:
            raise BenchError(f"no {noun} is called '{name}'; there are: {', '.join(known)}")
    return list(asked or (known if default is None else default))
