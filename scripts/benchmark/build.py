"""Compiles and links programs, with stock LLVM or through profmend. Always -O2 and ThinLTO."""
import enum
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .lab import Lab
from .process import BenchError, Cost, Outcome, Word
from .program import Program

COMPILER = ("clang", "-O2", "-gline-tables-only", "-fdebug-info-for-profiling", "-w")


class Kind(enum.Enum):
    """What a profile's locations are."""
    PROBES = "probes"
    LINES = "lines"

    @property
    def flags(self) -> list[str]:
        return ["-fpseudo-probe-for-profiling"] if self is Kind.PROBES else []


@dataclass(frozen=True)
class Objects:
    program: Program
    kind: Kind
    files: list[Path]
    cost: Cost


@dataclass(frozen=True)
class Binary:
    path: Path
    link: Outcome
    emitted: Path | None = None  # The mended profile, from a link through profmend.


def loader_options(salvage: bool) -> list[str]:
    """LLVM's options for its own stale matching. Either way, it may not give up on a profile as too stale."""
    state = str(salvage).lower()
    return [f"-salvage-stale-profile={state}", f"-salvage-unused-profile={state}",
            "-min-functions-for-staleness-error=1000000000"]


def compile_command(program: Program, kind: Kind, flags: Sequence[str]) -> list[str]:
    return [*COMPILER, *kind.flags, *program.flags, *flags]


def compile_source(lab: Lab, command: Sequence[str], root: Path, source: str,
                   inputs: Sequence[Path]) -> tuple[Path, Cost]:
    """Compiles in the folder `root`. `inputs` are the files that the command's flags name.

    GCC's sources narrow in braces, which clang takes for an error even under -w.
    """
    name = Path(source).stem + ".o"
    folder, outcome = lab.timed("object", [command, str(root), source, root / source, inputs],
                                lambda folder: lab.run(*command, "-Wno-narrowing", "-c", source, "-o", folder / name,
                                                       folder=root))
    return folder / name, outcome.cost


def compile_sources(lab: Lab, program: Program, kind: Kind, flags: Sequence[str],
                    inputs: Sequence[Path] = ()) -> Objects:
    command = compile_command(program, kind, flags)
    results = lab.each(lambda source: compile_source(lab, command, program.root, source, inputs), program.sources)
    return Objects(program, kind, [file for file, _ in results], sum((cost for _, cost in results), Cost()))


def thin_flags(profile: Path | None, salvage: bool = True) -> list[str]:
    options = [word for option in loader_options(salvage) for word in ("-mllvm", option)]
    return ["-flto=thin", *([f"-fprofile-sample-use={profile}", *options] if profile else [])]


def compile_thin(lab: Lab, program: Program, kind: Kind, profile: Path | None = None, salvage: bool = True,
                 flags: Sequence[str] = ()) -> Objects:
    return compile_sources(lab, program, kind, [*thin_flags(profile, salvage), *flags], [profile] if profile else [])


def link_command(objects: Objects, output: Word, flags: Sequence[str]) -> list[Word]:
    """Not position-independent, so that callgrind's addresses are the binary's."""
    return [objects.program.link_driver, "-O2", "-flto=thin", "-fuse-ld=lld", "-no-pie", *objects.kind.flags, *flags,
            *objects.files, *objects.program.link_flags, "-lm", "-o", output]


def _link(lab: Lab, objects: Objects, flags: Sequence[str], ingredients: Sequence[object],
          own_flags: Sequence[str] = ()) -> tuple[Path, Outcome]:
    """The link runs in its step's folder. `own_flags` stay out of the key: the ingredients stand for them."""
    return lab.timed(
        "link", [link_command(objects, "program", flags)[:-1], ingredients, lab.timing_round],
        lambda folder: lab.run(*link_command(objects, folder / "program", [*own_flags, *flags]), folder=folder))


def stock_link_flags(profile: Path | None, salvage: bool = True) -> list[str]:
    options = [f"-Wl,-mllvm,{option}" for option in loader_options(salvage)]
    return [f"-fprofile-sample-use={profile}", *options] if profile else []


def link_stock(lab: Lab, objects: Objects, profile: Path | None = None, salvage: bool = True,
               flags: Sequence[str] = ()) -> Binary:
    folder, outcome = _link(lab, objects, [*stock_link_flags(profile, salvage), *flags], [profile])
    return Binary(folder / "program", outcome)


def build_stock(lab: Lab, program: Program, kind: Kind, profile: Path | None = None, salvage: bool = True) -> Binary:
    """A full build by stock clang and lld, with the profile at compile time and at link time."""
    return link_stock(lab, compile_thin(lab, program, kind, profile, salvage), profile, salvage)


def profmend_flags(lab: Lab, *options: str) -> list[str]:
    """Link flags that select ld.profmend and give it options, which lack their "profmend-" prefix."""
    return [f"--ld-path={lab.prefix / 'bin' / 'ld.profmend'}",
            *(f"-Wl,-plugin-opt=profmend-{option}" for option in options)]


def link_mended(lab: Lab, objects: Objects, profile: Path | None = None, shapes: Path | None = None,
                options: Sequence[str] = (), flags: Sequence[str] = ()) -> Binary:
    """Links through ld.profmend and lld."""
    given = [*([f"profile={profile}", "emit=mended.prof"] if profile else []),
             *([f"binary={shapes}"] if shapes else []), *options]
    folder, outcome = _link(lab, objects, flags, [lab.profmend_version, profile, shapes, options],
                            profmend_flags(lab, *given))
    if "-flto=full" not in flags:
        require_thin(lab, folder / "program")
    return Binary(folder / "program", outcome, folder / "mended.prof" if profile else None)


def require_thin(lab: Lab, binary: Path) -> None:
    """Bitcode that lost its summary links as full LTO without a word, and would look fast."""
    if re.search(r"\bld-temp\.o$", lab.run("llvm-nm", "--debug-syms", binary).output, re.MULTILINE):
        raise BenchError(f"{binary}: some modules were linked with full LTO")


def section_size(lab: Lab, binary: Path, section: str) -> int:
    rows = (line.split() for line in lab.run("llvm-size", "-A", binary).output.splitlines())
    return sum(int(row[1]) for row in rows if row[:1] == [section])


def extract_shapes(lab: Lab, inputs: Sequence[Path]) -> Path:
    """The shapes of a binary that was linked through profmend, or of bitcode objects."""
    return lab.store.file("shapes", "old.shapes", [lab.profmend_version, inputs],
                          lambda path: lab.run(lab.profmend, "shapes", *inputs, "-o", path))


def mend(lab: Lab, objects: Objects, profile: Path, shapes: Path | None = None,
         options: Sequence[str] = ()) -> tuple[Path, Outcome]:
    """Runs `profmend mend`, without a link."""
    words: list[Word] = ["mend", "--profile", profile, *options, *objects.files]
    if shapes:
        words += ["--binary", shapes]
    folder, outcome = lab.timed("mend", [lab.profmend_version, words],
                                lambda folder: lab.run(lab.profmend, *words, "-o", folder / "mended.prof"))
    return folder / "mended.prof", outcome
