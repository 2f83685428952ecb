"""The release pairs. The list was fixed before the matcher was tuned, and the held-out third is never tuned on."""
from collections.abc import Sequence
from pathlib import Path

from . import packages, workloads
from .lab import Lab
from .program import Pair, Program

DRIVERS = Path(__file__).parent / "drivers"
TRAINING_SEED = 1
TRIAL_SEED = 2
LONG_TRAINING_FACTOR = 300


def _program(lab: Lab, driver: str, flags: Sequence[str], workload: workloads.Workload, lines: int, rounds: int,
             modules: Sequence[Path | tuple[str, str]] = (), link_flags: Sequence[str] = ()) -> Program:
    """A driver with main.c and any modules of the library, all copied to one folder whatever the release."""
    root = packages.source_tree(lab, [DRIVERS / "driver.h", DRIVERS / "main.c", DRIVERS / driver, *modules])
    training, trial = (workloads.input_file(lab, workload, seed, lines) for seed in (TRAINING_SEED, TRIAL_SEED))
    return Program(root, tuple(sorted(path.name for path in root.glob("*.c*"))), tuple(flags),
                   (training, str(rounds)), (trial, str(rounds)), (training, str(rounds * LONG_TRAINING_FACTOR)),
                   tuple(link_flags))


def _headers(lab: Lab, package: str, version: str) -> str:
    return f"-I{packages.conda(lab, package, version) / 'include'}"


def _boost(lab: Lab, version: str) -> str:
    if version == "1.81":
        return f"-I{packages.debian(lab, 'libboost1.81-dev') / 'include'}"
    return _headers(lab, "libboost-headers", f"{version}.0")


def _gnu_library(lab: Lab, release: str, library: str, modules: str) -> tuple[list[str], list[Path]]:
    """Include flags and source files of a C library that the GNU toolchain's source trees carry."""
    tree = packages.debian_sources(lab, f"{release}-source", ("libiberty", "zlib", "include"))
    return [f"-I{tree / library}", f"-I{tree / 'include'}"], [tree / library / f"{name}.c" for name in modules.split()]


def nlohmann_json(lab: Lab, version: str) -> Program:
    return _program(lab, "nlohmann_json.cc", [_headers(lab, "nlohmann_json", version)], workloads.documents, 500, 2)


def fmt(lab: Lab, version: str) -> Program:
    return _program(lab, "fmt.cc", [_headers(lab, "fmt", version), "-DFMT_HEADER_ONLY"], workloads.log_lines, 2000, 5)


def boost_json(lab: Lab, version: str) -> Program:
    return _program(lab, "boost_json.cc", [_boost(lab, version)], workloads.documents, 500, 5,
                    [("library.cc", "#include <boost/json/src.hpp>\n")])


def boost_regex(lab: Lab, version: str) -> Program:
    return _program(lab, "regex.cc", [_boost(lab, version), "-DBOOST_REGEX_STANDALONE"], workloads.log_lines, 2000, 2)


def libstdcxx(lab: Lab, version: str) -> Program:
    include = packages.debian(lab, f"libstdc++-{version}-dev") / "include"
    folders = [include / "c++" / version, *include.glob(f"*-linux-gnu/c++/{version}")]
    return _program(lab, "regex.cc", ["-nostdinc++", *(f"-I{folder}" for folder in folders)], workloads.log_lines,
                    1000, 1)


def libcxx(lab: Lab, version: str) -> Program:
    llvm = packages.debian(lab, f"libc++-{version}-dev", f"libc++abi-{version}-dev") / "lib" / f"llvm-{version}"
    return _program(lab, "containers.cc", ["-stdlib++-isystem", str(llvm / "include/c++/v1")], workloads.log_lines,
                    2000, 4, link_flags=["-nostdlib++", str(llvm / "lib/libc++.a"), str(llvm / "lib/libc++abi.a")])


def fast_float(lab: Lab, version: str) -> Program:
    return _program(lab, "fast_float.cc", [_headers(lab, "fast_float", version)], workloads.numbers, 1000, 10)


def llvm_demangle(lab: Lab, version: str) -> Program:
    include = packages.debian(lab, f"llvm-{version}-dev") / "include" / f"llvm-{version}"
    return _program(lab, "llvm_demangle.cc", [f"-I{include}", "-DNDEBUG"], workloads.symbols, 5000, 8)


def xxhash(lab: Lab, version: str) -> Program:
    return _program(lab, "xxhash.c", [_headers(lab, "xxhash", version)], workloads.documents, 500, 30)


def libiberty(lab: Lab, release: str) -> Program:
    flags, modules = _gnu_library(lab, release, "libiberty", "cplus-dem cp-demangle d-demangle rust-demangle "
                                  "safe-ctype xexit xmalloc xstrdup")
    configuration = ["-DHAVE_STDLIB_H", "-DHAVE_STRING_H", "-DHAVE_LIMITS_H", "-DHAVE_ALLOCA_H"]
    return _program(lab, "libiberty.c", [*flags, *configuration], workloads.symbols, 5000, 3, modules)


def zlib(lab: Lab, release: str) -> Program:
    flags, modules = _gnu_library(lab, release, "zlib", "adler32 crc32 deflate inffast inflate inftrees trees zutil")
    return _program(lab, "zlib.c", flags, workloads.documents, 500, 2, modules)


PAIRS = [
    Pair("nlohmann-3.10", "3.9.1", "3.10.5", nlohmann_json),
    Pair("nlohmann-3.12", "3.11.3", "3.12.0", nlohmann_json),
    Pair("fmt-8.1", "8.0.1", "8.1.1", fmt),
    Pair("fmt-10", "9.1.0", "10.2.1", fmt),
    Pair("boost-json", "1.81", "1.86", boost_json),
    Pair("libstdc++", "11", "12", libstdcxx),
    Pair("fast-float", "6.1.6", "8.1.0", fast_float),
    Pair("xxhash", "0.8.0", "0.8.3", xxhash),
    Pair("libiberty", "gcc-11", "binutils", libiberty),
    Pair("boost-regex", "1.81", "1.91", boost_regex, held_out=True),
    Pair("libc++", "16", "19", libcxx, held_out=True),
    Pair("llvm-demangle", "14", "19", llvm_demangle, held_out=True),
    Pair("zlib", "gcc-11", "binutils", zlib, held_out=True),
]
