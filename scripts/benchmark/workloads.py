"""Seeded inputs for the drivers, an item on each line. Each seed also draws its own mix of items."""
import json
import random
from collections.abc import Callable
from pathlib import Path

from .lab import Lab

Workload = Callable[[Lab, random.Random, int], list[str]]


def _word(rng: random.Random) -> str:
    return "".join(rng.choice("bcdfghklmnprst") + rng.choice("aeiou") for _ in range(rng.randint(1, 4)))


def _mix(rng: random.Random, *weights: float) -> list[float]:
    return [weight * rng.uniform(0.7, 1.3) for weight in weights]


def documents(_lab: Lab, rng: random.Random, count: int) -> list[str]:
    """JSON objects."""
    keys = [_word(rng) for _ in range(200)]
    scalars: list[Callable[[], object]] = [
        lambda: " ".join(rng.choices(keys, k=rng.randint(1, 5))),
        lambda: rng.randint(-1000, 10**rng.randint(1, 10)),
        lambda: round(rng.gauss(0, 1000), rng.randint(1, 8)),
        lambda: rng.choice([True, False, None]),
        lambda: rng.choice(keys) + rng.choice('\n"\\\u00e9\u20ac'),
    ]
    weights = _mix(rng, 8, 6, 3, 2, 1)

    def value(depth: int) -> object:
        if rng.random() > 0.6 / depth**2:
            return rng.choices(scalars, weights)[0]()
        return members(depth + 1) if rng.random() < 0.5 else [value(depth + 1) for _ in range(rng.randint(0, 10))]

    def members(depth: int) -> dict[str, object]:
        return {rng.choice(keys): value(depth) for _ in range(rng.randint(1, 12))}

    return [json.dumps(members(1), ensure_ascii=rng.random() < 0.5) for _ in range(count)]


def log_lines(_lab: Lab, rng: random.Random, count: int) -> list[str]:
    fields: list[Callable[[], str]] = [
        lambda: _word(rng),
        lambda: str(rng.randrange(10**rng.randint(1, 7))),
        lambda: "/".join(_word(rng) for _ in range(rng.randint(2, 4))),
        lambda: ".".join(str(rng.randrange(256)) for _ in range(4)),
        lambda: f"{_word(rng)}@{_word(rng)}.{rng.choice(['com', 'org', 'net', 'io'])}",
    ]
    weights = _mix(rng, 10, 5, 2, 1, 1)

    def line() -> str:
        start = f"{rng.randrange(24):02}:{rng.randrange(60):02} {rng.choice(['info', 'info', 'ERROR', 'warning'])}"
        return " ".join([start, *(field() for field in rng.choices(fields, weights, k=rng.randint(3, 14)))])

    return [line() for _ in range(count)]


def numbers(_lab: Lab, rng: random.Random, count: int) -> list[str]:
    """Decimal numbers, a few of them too long for any fast path."""
    forms: list[Callable[[], str]] = [
        lambda: f"{rng.gauss(0, 100):.{rng.randint(1, 6)}f}",
        lambda: repr(rng.random()),
        lambda: str(rng.randrange(10**rng.randint(1, 12))),
        lambda: f"{rng.lognormvariate(0, 30):.{rng.randint(2, 12)}e}",
        lambda: f"{rng.uniform(0, 10):.{rng.randint(20, 40)}f}",
    ]
    weights = _mix(rng, 8, 5, 4, 3, 1)
    return [" ".join(form() for form in rng.choices(forms, weights, k=20)) for _ in range(count)]


def symbols(lab: Lab, rng: random.Random, count: int) -> list[str]:
    """Mangled C++ names, drawn from those that LLVM's shared library exports."""
    listing = lab.run("llvm-nm", "--dynamic", "--just-symbol-name", lab.llvm.parent / "lib" / "libLLVM.so").output
    return rng.sample([name.partition("@")[0] for name in listing.split() if name.startswith("_Z")], count)


def input_file(lab: Lab, workload: Workload, seed: int, count: int) -> Path:
    return lab.store.file("input", "input.txt", [Path(__file__), workload.__name__, seed, count], lambda path: (
        path.write_text("".join(f"{line}\n" for line in workload(lab, random.Random(seed), count)), encoding="utf-8")))
