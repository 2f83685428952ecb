"""The programs that are measured."""
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .lab import Lab
from .process import Word


@dataclass(frozen=True)
class Program:
    """One release of a program. Among the arguments, a Path is an input file."""
    root: Path  # Never edited: the cache does not track headers.
    sources: tuple[str, ...]  # Relative to the root, since the names of static functions hash this path.
    flags: tuple[str, ...]
    training: tuple[Word, ...]  # The arguments of the run that is profiled.
    trial: tuple[Word, ...]  # Those of the run that is measured, on another input.
    long_training: tuple[Word, ...] = ()  # The training run repeated for seconds, for a sampler.
    link_flags: tuple[str, ...] = ()

    @property
    def link_driver(self) -> str:
        return "clang" if all(source.endswith(".c") for source in self.sources) else "clang++"


@dataclass(frozen=True)
class Pair:
    """Two releases of one program. `prepare` fetches the sources of the release that it is given."""
    name: str
    old: str
    new: str
    prepare: Callable[[Lab, str], Program]
    held_out: bool = False  # Never looked at while tuning the matcher, and reported apart.
