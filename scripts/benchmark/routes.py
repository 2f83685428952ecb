"""The two ways into a link, each beside the stock link that it replaces. Paths are relative to the link's folder."""
import enum
from collections.abc import Sequence
from pathlib import Path

from . import build
from .build import Objects
from .lab import Lab
from .process import Word

OUTPUT = "program"


class Route(enum.Enum):
    WRAPPER = "wrapper, lld"
    PLUGIN = "plugin, gold"

    def _flags(self, thinlto_cache: Path | None) -> list[str]:
        linker, cache = ("lld", "--thinlto-cache-dir") if self is Route.WRAPPER else ("gold", "-plugin-opt=cache-dir")
        return [f"-fuse-ld={linker}", *([f"-Wl,{cache}={thinlto_cache}"] if thinlto_cache else [])]

    def stock_link(self, objects: Objects, profile: Path | None, thinlto_cache: Path | None = None) -> list[Word]:
        options = [f"-Wl,-plugin-opt={option}" for option in build.loader_options(salvage=True)]
        use = [f"-fprofile-sample-use={profile}", *options] if profile else []
        return build.link_command(objects, OUTPUT, [*self._flags(thinlto_cache), *use])

    def mended_link(self, lab: Lab, objects: Objects, options: Sequence[str],
                    thinlto_cache: Path | None = None) -> list[Word]:
        wrapper, *own = build.profmend_flags(lab, *options)
        # Without -flto, clang does not load its own plugin.
        plugin = ["-fno-lto", f"-Wl,-plugin,{lab.prefix / 'lib' / 'profmend-LLVMgold.so'}"]
        return build.link_command(objects, OUTPUT, [*([wrapper] if self is Route.WRAPPER else plugin), *own,
                                                    *self._flags(thinlto_cache)])
