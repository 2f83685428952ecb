"""GCC's C compiler, cc1, from Debian's sources of GCC 11 and 12."""
from pathlib import Path

from . import capture, packages
from .application import Application, Edit, Workload
from .lab import Lab

_CONFIGURE = [*(f"--disable-{name}" for name in ("bootstrap", "multilib", "plugin", "lto", "nls", "analyzer")),
              "--without-isl", "--without-zstd", "--with-system-zlib", "--enable-languages=c",
              "--enable-checking=release", "MAKEINFO=true", "CC=clang -std=gnu11 -Wno-incompatible-pointer-types",
              "CXX=clang++ -std=gnu++14", "CFLAGS=-w", "CXXFLAGS=-w"]
_LIBRARIES = ["libiberty", "libcpp", "libdecnumber", "libbacktrace"]

# The sources that cc1 compiles, all from GCC 12's own libraries.
_TRAINING = ["regex", "cp-demangle", "d-demangle", "rust-demangle", "simple-object-elf", "sha1", "md5", "decNumber",
             "decimal128"]
_TRIAL = ["dwarf", "hashtab", "floatformat", "simple-object-coff"]


def _commands(lab: Lab, version: str) -> capture.Commands:
    def configure(folder: Path) -> None:
        (folder / "source").symlink_to(packages.debian_sources(lab, f"gcc-{version}-source", []))
        top = folder / "build"
        top.mkdir()
        make = ["make", f"--jobs={lab.jobs}", "MAKEINFO=true"]
        lab.run("../source/configure", *_CONFIGURE, folder=top)
        lab.run(*make, "configure-gcc", *(f"configure-{name}" for name in _LIBRARIES), "all-build-libiberty",
                "all-build-libcpp", folder=top)
        compilers = [f"CC={capture.compiler(lab)} -std=gnu11", f"CXX={capture.compiler(lab)} -std=gnu++14"]
        for name in _LIBRARIES:
            lab.run(*make, "mostlyclean", folder=top / name)
            lab.run(*make, *compilers, folder=top / name)
        # The generators of sources really run, so they and their libraries need the real compiler.
        real = next(top.glob("build-*"))
        generators = ["COMPILER_FOR_BUILD=clang++ -std=gnu++14 -O1 -w", "LINKER_FOR_BUILD=clang++",
                      f"BUILD_CPPLIB={real}/libcpp/libcpp.a {real}/libiberty/libiberty.a"]
        first = ["build/genversion.o"] if version == "12" else []
        for target in [*first, "cc1"]:
            lab.run(*make, *compilers, *generators, target, folder=top / "gcc")

    return capture.read(lab.store.folder("configured", ["cc1", version], configure) / "build/gcc/cc1",
                        compiled_as_cxx=["gcc", "libcpp"])


def _workload(names: list[str], flags: str) -> Workload:
    def preprocess(lab: Lab, folder: Path) -> None:
        for unit in _commands(lab, "12").members:
            name = Path(unit.source).stem
            if name in names:
                lab.run("gcc", "-E", *unit.flags, unit.source, "-o", folder / f"{name}.i", folder=unit.folder)

    return Workload(f'for name in {" ".join(names)}; do "$@" -quiet -w {flags} -fpreprocessed $name.i -o -; done',
                    preprocess)


CC1 = Application(
    "cc1", "11", "12", _commands,
    training=_workload(_TRAINING, "-O2"),
    trial=_workload(_TRIAL, "-O2"),
    unseen=_workload(_TRIAL, "-Og -g3 -fsanitize=address,undefined -march=haswell -frandom-seed=1"),
    edits=[Edit("cold", "opts.cc", "print_filtered_help"), Edit("hot", "bitmap.cc", "bitmap_set_bit")],
    has_fresh_build=True)
