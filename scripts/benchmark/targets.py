"""The project's targets for the quality of a mended profile, over a group of pairs."""
import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from .build import Kind
from .groups import mean_ratio

# One pair's figures, by measure and build.
Figures = Mapping[tuple[str, str], float]


@dataclass(frozen=True)
class Target:
    text: str
    limit: float
    figure: Callable[[Sequence[Figures]], float | None]  # Raises KeyError when a figure was not measured.


def _ratios(group: Sequence[Figures], measure: str, ours: str, theirs: str) -> Iterable[float]:
    return (pair[measure, ours] / pair[measure, theirs] for pair in group)


def _error(text: str, limit: float, measure: str, ours: str, theirs: str) -> Target:
    return Target(text, limit, lambda group: mean_ratio((pair[measure, ours], pair[measure, theirs]) for pair in group))


def _instructions(text: str, limit: float, ours: str, theirs: str) -> Target:
    return Target(f"Instructions, {text} (geometric mean)", limit,
                  lambda group: statistics.geometric_mean(_ratios(group, "instructions", ours, theirs)))


def _worst(text: str, limit: float, measure: str, ours: str, rivals: Sequence[str]) -> Target:
    return Target(f"Worst pair, {text}", limit,
                  lambda group: max(max(_ratios(group, measure, ours, rival)) for rival in rivals))


def _saving_lost(group: Sequence[Figures]) -> float | None:
    """Counts are relative to the build without a profile, so that a long workload weighs no more than a short one."""
    def lost(name: str) -> float:
        return sum((pair["instructions", name] - pair["instructions", "fresh"]) / pair["instructions", "none"]
                   for pair in group)

    return lost("shapes") / lost("stock") if lost("stock") > 0 else None


_FLOW_WITH_SHAPES = _error("Flow error with old shapes, to stock's", 0.5, "flow", "shapes", "stock")

TARGETS = {
    Kind.LINES: [_FLOW_WITH_SHAPES],
    Kind.PROBES: [
        _FLOW_WITH_SHAPES,
        _error("Flow error from the profile alone, to stock's", 0.7, "flow", "alone", "stock"),
        _error("Call-edge error with old shapes, to the stale profile's", 0.5, "calls", "shapes", "off"),
        Target("Instruction saving lost with old shapes, to stock's", 0.5, _saving_lost),
        _instructions("profile alone to stock", 1.0, "alone", "stock"),
        _instructions("with old shapes to stock", 1.0, "shapes", "stock"),
        _instructions("fresh-link to fresh", 1.01, "fresh-link", "fresh"),
        _instructions("refresh-link to refresh", 1.01, "refresh-link", "refresh"),
        *(_worst(f"instructions of {ours} to the least of stock, off and none", 1.03, "instructions", ours,
                 ["stock", "off", "none"]) for ours in ("alone", "shapes", "after")),
        *(_worst(f".text of {ours} to fresh", 1.1, "text", ours, ["fresh"]) for ours in ("alone", "shapes", "after")),
        Target("Worst pair, stored shapes as a share of the binary", 0.1,
               lambda group: max(pair["shapes-size", "none"] for pair in group)),
    ],
}
