"""The command line of scripts/bench."""
import argparse
import importlib
import os
import pkgutil
import runpy
import sys
from pathlib import Path
from types import ModuleType

from . import chart, pairs, sections
from .build import Kind
from .case import Origin
from .cc1 import CC1
from .lab import Lab
from .process import BenchError
from .selection import Selection, choose
from .tables import update_document

BUILD_FOLDER = Path(os.environ.get("PROFMEND_BUILD", "build"))
LLVM_CONFIG = f"llvm-config-{os.environ.get('PROFMEND_LLVM', 22)}"
DEFAULT_SECTIONS = ["quality"]


def _sections() -> dict[str, ModuleType]:
    return {module.name.replace("_", "-"): importlib.import_module(f"{sections.__name__}.{module.name}")
            for module in pkgutil.iter_modules(sections.__path__)}


def _names(text: str) -> list[str]:
    return text.split(",")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")
    return int(text)


def _add_lab_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", type=Path, default=BUILD_FOLDER, metavar="DIR",
                        help="profmend's build folder or installed prefix (default: build)")
    parser.add_argument("--work", type=Path, default=os.environ.get("PROFMEND_BENCH_WORK") or BUILD_FOLDER / "bench",
                        metavar="DIR", help="the cache (default: $PROFMEND_BENCH_WORK, or build/bench)")
    parser.add_argument("--jobs", type=_positive, default=len(os.sched_getaffinity(0)), metavar="N",
                        help="commands to run at once")
    parser.add_argument("--llvm-config", default=LLVM_CONFIG, metavar="PROGRAM", help="selects the LLVM")
    parser.add_argument("--timing-round", default="", metavar="NAME",
                        help="under a new name, every link and timed run is repeated, stock LLVM's too")


def _parser(known: dict[str, ModuleType]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description="Measures profmend beside stock LLVM. Every step is cached by content.",
        epilog="sections:\n" + "".join(f"  {name:16}{str(module.__doc__).splitlines()[0]}\n"
                                       for name, module in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help=f"some of those below, or all (default: {' '.join(DEFAULT_SECTIONS)})")
    parser.add_argument("--pairs", type=_names, default=[], metavar="A,B", help="only these release pairs")
    parser.add_argument("--held-out", action="store_true", help="include the held-out pairs in the quick section")
    parser.add_argument("--pairs-file", type=Path, metavar="FILE",
                        help="a Python file whose list PAIRS stands in for the built-in one")
    parser.add_argument("--applications-file", type=Path, metavar="FILE",
                        help="a Python file whose list APPLICATIONS is measured in place of cc1")
    parser.add_argument("--kinds", type=_names, default=[], metavar="A,B", help="probes, lines or both (the default)")
    parser.add_argument("--origin", choices=[origin.value for origin in Origin], default=Origin.EXACT.value,
                        help="how the stale profiles are taken")
    parser.add_argument("--builds", type=_names, default=[], metavar="A,B", help="only these builds (columns)")
    parser.add_argument("--measures", type=_names, default=[], metavar="A,B", help="only these measures")
    parser.add_argument("--worst", type=_positive, default=0, metavar="N",
                        help="in the quick section, list the N functions that add most flow error")
    parser.add_argument("--update", type=Path, metavar="FILE", help="also refresh the tables in this Markdown file")
    _add_lab_options(parser)
    return parser


def main() -> int:
    known = _sections()
    options = _parser(known).parse_args()
    try:
        names = choose("section", options.sections, [*known, "all"], DEFAULT_SECTIONS)
        selection = Selection(
            runpy.run_path(options.pairs_file)["PAIRS"] if options.pairs_file else pairs.PAIRS,
            options.pairs, options.held_out,
            [Kind(name) for name in choose("kind", options.kinds, [kind.value for kind in Kind])],
            Origin(options.origin), options.builds, options.measures, options.worst,
            runpy.run_path(options.applications_file)["APPLICATIONS"] if options.applications_file else [CC1])
        lab = Lab(options.work, options.prefix, options.jobs, options.llvm_config, options.timing_round)
        for name in known if "all" in names else names:
            for table in known[name].run(lab, selection):
                print(table.markdown(), flush=True)
                if options.update:
                    update_document(options.update, [table])
                if options.update and table.name == CC1.name and len(table.rows) > 1:
                    options.update.with_name("cc1.svg").write_text(chart.draw(table))
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0
