"""Whole applications: how one is described, built and profiled. All builds have probes and frame pointers."""
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import build
from .build import Kind
from .capture import Commands, Unit
from .lab import Lab
from .process import Cost, Outcome, Word


@dataclass(frozen=True)
class Workload:
    """A shell script that runs the application as "$@", in the folder that `prepare` filled.

    What it prints must be the same for every build of one release.
    """
    script: str
    prepare: Callable[[Lab, Path], None]

    def run(self, lab: Lab, application: Sequence[Word], around: Sequence[Word] = ()) -> Outcome:
        folder = lab.store.folder("workload", [self.script], lambda folder: self.prepare(lab, folder))
        return lab.run(*around, "sh", "-ec", self.script, "sh", *application, folder=folder)


@dataclass(frozen=True)
class Edit:
    """A guard that is added to the start of a function, whose name must start a line."""
    name: str
    source: str
    function: str

    def apply(self, text: str) -> str:
        return re.sub(rf"^{self.function} ?\([^;{{]*{{", r"\g<0> static volatile int n; if (n) __builtin_trap();",
                      text, count=1, flags=re.MULTILINE)


@dataclass(frozen=True)
class Application:
    name: str
    old: str
    new: str
    commands: Callable[[Lab, str], Commands]  # Configures the release that it is given.
    training: Workload
    trial: Workload  # Like the training, on other inputs.
    unseen: Workload  # Uses features that the training does not.
    edits: Sequence[Edit] = ()
    has_fresh_build: bool = False  # Stock LLVM also builds it with a profile of the new release.


@dataclass(frozen=True)
class Compiled:
    commands: Commands
    profile: Path | None
    files: list[Path]
    cost: Cost

    def link_command(self, flags: Sequence[str]) -> list[Word]:
        """Writes `program` in the working folder."""
        count = len(self.commands.objects)
        return ["clang++", "-O2", "-flto=thin", "-fuse-ld=lld", "-no-pie", *Kind.PROBES.flags, *flags,
                *self.files[:count], "-Wl,--start-lib", *self.files[count:], "-Wl,--end-lib", "-Wl,--as-needed",
                *self.commands.link_flags, "-o", "program"]


def _compile(lab: Lab, unit: Unit, profile: Path | None, flags: Sequence[str]) -> tuple[Path, Cost]:
    command = [*build.COMPILER, *Kind.PROBES.flags, "-Wno-incompatible-pointer-types", *unit.flags,
               "-fno-omit-frame-pointer", *build.thin_flags(profile), *flags]
    return build.compile_source(lab, command, unit.folder, unit.source, [profile] if profile else [])


def compile_all(lab: Lab, commands: Commands, profile: Path | None = None, flags: Sequence[str] = ()) -> Compiled:
    results = lab.each(lambda unit: _compile(lab, unit, profile, flags), [*commands.objects, *commands.members])
    return Compiled(commands, profile, [file for file, _ in results], sum((cost for _, cost in results), Cost()))


def compile_edit(lab: Lab, before: Compiled, edit: Edit) -> Compiled:
    """The objects after an edit, and the cost of compiling the one that changed."""
    index, unit = next((index, unit) for index, unit in enumerate([*before.commands.objects, *before.commands.members])
                       if Path(unit.source).name == edit.source)
    text = edit.apply((unit.folder / unit.source).read_text())
    edited = lab.store.file("sources", edit.source, [text], lambda path: path.write_text(text))
    file, cost = _compile(lab, unit, before.profile, ["-Xclang", "-remap-file", "-Xclang", f"{unit.source};{edited}"])
    return Compiled(before.commands, before.profile, [*before.files[:index], file, *before.files[index + 1:]], cost)


@dataclass(frozen=True)
class Profiles:
    """One recording, as each side makes a profile of it by default."""
    profmend: Path
    stock: Path


def record(lab: Lab, binary: Path, workload: Workload) -> Profiles:
    """A recording is an input like any other, so a new profmend does not take it again."""
    def make(folder: Path) -> None:
        workload.run(lab, [binary], [lab.profmend, "record", "-o", folder / "own.prof", f"--binary={binary}",
                                     f"--raw={folder / 'samples'}", "--"])
        lab.run("llvm-profgen", f"--binary={binary}", f"--perfscript={folder / 'samples'}",
                f"--output={folder / 'stock.prof'}")

    folder = lab.store.folder("recording", [binary, workload.script], make)
    return Profiles(folder / "own.prof", folder / "stock.prof")


def old_binary(lab: Lab, application: Application) -> Path:
    """The old release without a profile, linked through profmend so that it holds its shapes."""
    old = compile_all(lab, application.commands(lab, application.old))
    return lab.store.folder("old-release", old.files, lambda folder: lab.run(
        *old.link_command(build.profmend_flags(lab)), folder=folder)) / "program"
