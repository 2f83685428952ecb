"""Learns from an application's own build system how it compiles and links, without compiling anything.

The build runs with a compiler that writes its working folder and its arguments into the output file. So each
"object" holds the command that makes it, also inside an archive, and the "program" holds the link command.
"""
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .lab import Lab
from .process import run

_COMPILER = r"""#!/bin/sh
previous= output= source=
for word; do
  [ "$previous" != -o ] || output=$word
  [ "$previous" != -MF ] || : >"$word"
  case $word in *.c | *.cc | *.cpp) source=${word##*/} ;; esac
  previous=$word
done
[ -n "$output$source" ] || exec clang "$@"
printf '%s\0' "$PWD" "$@" >"${output:-${source%.*}.o}"
"""

# The benchmark chooses optimisation, debug information and warnings itself, and wants no dependency files.
_DROPPED = re.compile(r"-c|-O.*|-g.*|-W.*|-pedantic.*|-flto.*|-MM?D|-MP")
_DROPPED_WITH_VALUE = ("-o", "-MF", "-MT", "-MQ")


@dataclass(frozen=True)
class Unit:
    """One translation unit. The source is spelled as in the build, since static functions' names hash it."""
    folder: Path
    source: str
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Commands:
    objects: Sequence[Unit]
    members: Sequence[Unit]  # Of archives, which the linker takes only if they are needed.
    link_flags: Sequence[str]


def compiler(lab: Lab) -> Path:
    """The program to give the build as its C compiler, C++ compiler and linker."""
    def write(path: Path) -> None:
        path.write_text(_COMPILER)
        path.chmod(0o755)

    return lab.store.file("capture", "cc", [_COMPILER], write)


def _command(text: str) -> tuple[Path, list[str]]:
    folder, *words = text.split("\0")[:-1]
    return Path(folder), [word for previous, word in zip(["", *words], words) if not _DROPPED.fullmatch(word)
                          and word not in _DROPPED_WITH_VALUE and previous not in _DROPPED_WITH_VALUE]


def _unit(text: str, compiled_as_cxx: Sequence[str]) -> Unit:
    folder, words = _command(text)
    source = next(word for word in reversed(words) if word.endswith((".c", ".cc", ".cpp")))
    language = ["-xc++"] if folder.name in compiled_as_cxx else []
    return Unit(folder, source, (*language, *(word for word in words if word != source)))


def _members(archive: Path) -> Iterator[str]:
    return (run("ar", "p", archive, name).output for name in run("ar", "t", archive).output.splitlines())


def read(program: Path, compiled_as_cxx: Sequence[str] = ()) -> Commands:
    """The commands behind a program. Sources in the folders named `compiled_as_cxx` are C++, whatever their suffix."""
    folder, words = _command(program.read_text())
    archives = dict.fromkeys((folder / word).resolve() for word in words if word.endswith(".a"))
    return Commands([_unit((folder / word).read_text(), compiled_as_cxx) for word in words if word.endswith(".o")],
                    [_unit(text, compiled_as_cxx) for archive in archives for text in _members(archive)],
                    [word for word in words if word.startswith(("-l", "-pthread", "-rdynamic"))])
