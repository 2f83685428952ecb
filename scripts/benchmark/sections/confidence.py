"""Whether a pair's confidence is the chance that it is right, on functions whose names are hidden."""
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..build import Kind
from ..lab import Lab
from ..process import Word
from ..selection import Selection
from ..tables import Table, number

BANDS = [(0.95, "0.95 and over"), (0.85, "0.85 to 0.95"), (0.7, "0.70 to 0.85"), (0.0, "under 0.70")]
# In each round, one name in this many is hidden, and as many more have their new function taken away.
ONE_IN = 8


@dataclass(frozen=True)
class Guess:
    confidence: float
    is_right: bool


def _findings(lab: Lab, profile: Path, options: Sequence[Word], objects: Sequence[Path], folder: Path
              ) -> Iterator[tuple[str, str, float, str]]:
    """The old symbol, the new one, the confidence and the method of each function that kept samples."""
    report = folder / "report.json"
    lab.run(lab.profmend, "report", f"--profile={profile}", *options, f"--cache={lab.store.root / 'scans'}", "-o",
            report, *objects)
    with report.open() as lines:
        for line in lines:
            if line.startswith('{"old"'):
                found = json.loads(line[:line.index(',"alignment"')] + "}")
                if found["kept"] and "new" in found:
                    yield found["old"]["symbol"], found["new"]["symbol"], found["confidence"], found["how"]
    report.unlink()


def _source_name(symbol: str) -> str:
    return symbol.partition(".__uniq.")[0]


def _hidden(symbol: str) -> str:
    """Of the same length, so that it can replace the symbol in stored shapes."""
    name = _source_name(symbol)
    return ("h" + hashlib.shake_128(name.encode()).hexdigest(len(name)))[:len(name)] + symbol[len(name):]


def _hide_in_shapes(lab: Lab, shapes: Path, names: set[str], folder: Path) -> Path:
    """docs/formats.md has the layout. The names are the first column, each after its size."""
    def number_at(data: bytes, at: int) -> tuple[int, int]:
        end = next(end for end in range(at, len(data)) if data[end] < 0x80) + 1
        return sum((byte & 0x7f) << 7 * index for index, byte in enumerate(data[at:end])), end

    stored = shapes.read_bytes()
    header = stored[:stored.index(b"\n") + 2]
    (folder / "plain.zst").write_bytes(stored[number_at(stored, len(header))[1]:])
    lab.run("zstd", "--decompress", "--force", "--rm", folder / "plain.zst")
    plain = bytearray((folder / "plain").read_bytes())
    size, at = number_at(plain, 0)
    end = at + size
    while at < end:
        length, start = number_at(plain, at)
        at = start + length
        symbol = plain[start:at].decode(errors="replace")
        if _source_name(symbol) in names:
            plain[start:at] = _hidden(symbol).encode()
    (folder / "plain").write_bytes(plain)
    lab.run("zstd", "--force", "--rm", folder / "plain")
    packed = (folder / "plain.zst").read_bytes()
    size_field = bytes(len(packed) >> 7 * index & 0x7f | (index < 4) << 7 for index in range(5))
    (folder / "hidden.shapes").write_bytes(header + size_field + packed)
    return folder / "hidden.shapes"


def guesses(lab: Lab, profile: Path, shapes: Path, objects: Sequence[Path], rounds: int) -> list[Guess]:
    """The truth is the pairs that names alone give. An old function whose name is hidden must find its new self. One
    whose new self is given to another function by a rename file should stay alone, as a deleted function would."""
    def measure(folder: Path) -> None:
        truth = {_source_name(old): new for old, new, _, _ in
                 _findings(lab, profile, [f"--binary={shapes}"], objects, folder)
                 if _source_name(old) == _source_name(new) and not re.search(r"\d(E|P|v|$)", _source_name(old)[-12:])
                 and len(_source_name(old)) > 5}
        text = lab.run(lab.profmend, "convert", profile, "--format=text", "-o", "-").output
        names, results = sorted(truth), []
        for turn in range(rounds):
            hidden, orphans = set(names[turn::ONE_IN]), names[turn + ONE_IN // 2::ONE_IN]
            hidden |= set(orphans[::2])
            (folder / "hidden.prof").write_text(re.sub(
                r"(?<![\w.$])[A-Za-z_][\w$]*", lambda word: _hidden(word[0]) if word[0] in hidden else word[0], text))
            # Each orphan's new self goes to a function whose own is thereby left free, like a function just added.
            (folder / "renames").write_text("".join(
                f"{truth[thief]} -> {truth[orphan]}\n" for orphan, thief in zip(orphans[::2], orphans[1::2])
                if truth[thief] == thief))
            options = [f"--binary={_hide_in_shapes(lab, shapes, hidden, folder)}", f"--renames={folder / 'renames'}"]
            originals = {_hidden(name): name for name in hidden}
            found = _findings(lab, folder / "hidden.prof", options, objects, folder)
            results += [(confidence, originals[_source_name(old)] == _source_name(new))
                        for old, new, confidence, how in found
                        if _source_name(old) in originals and "moved into" not in how]
        (folder / "guesses.json").write_text(json.dumps(results))

    folder = lab.store.folder("guesses", [lab.profmend_version, profile, shapes, objects, rounds], measure)
    return [Guess(*each) for each in json.loads((folder / "guesses.json").read_text())]


def table(name: str, title: str, found: Sequence[Guess]) -> Table:
    rows = []
    for least, label in BANDS:
        band = [guess for guess in found if guess.confidence >= least]
        found = [guess for guess in found if guess.confidence < least]
        if band:
            rows.append([label, str(len(band)), number(sum(guess.confidence for guess in band) / len(band), ".2f"),
                         number(sum(guess.is_right for guess in band) / len(band), ".2f")])
    return Table(name, title, ["Confidence", "Pairs", "Mean confidence", "Share that is right"], rows)


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    found = lab.each(lambda case: guesses(lab, case.stale, case.old_shapes, case.new_objects.files, ONE_IN // 2),
                     selection.cases(lab, Kind.PROBES))
    yield table("confidence", "Pairs made of functions whose names were hidden",
                [guess for each in found for guess in each])
