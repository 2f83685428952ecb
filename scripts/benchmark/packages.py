"""Fetches library releases into the cache. Nothing is installed on the machine."""
import shutil
from collections.abc import Sequence
from pathlib import Path

from .lab import Lab
from .process import BenchError, run


def conda(lab: Lab, name: str, version: str) -> Path:
    """The prefix of one conda-forge package."""
    def fetch(prefix: Path) -> None:
        if not shutil.which("micromamba"):
            raise BenchError(f"{name} {version} comes from conda-forge: put micromamba on PATH")
        run("micromamba", "create", "--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge",
            "--prefix", prefix, f"{name}=={version}")

    return lab.store.file("package", "prefix", [name, version], fetch)


def debian(lab: Lab, *names: str) -> Path:
    """The /usr of some Debian packages."""
    def fetch(folder: Path) -> None:
        run("apt-get", "download", *names, folder=folder)
        for archive in folder.glob("*.deb"):
            run("dpkg-deb", "--extract", archive, folder)
            archive.unlink()

    return lab.store.folder("package", names, fetch) / "usr"


def debian_sources(lab: Lab, name: str, folders: Sequence[str]) -> Path:
    """Some top-level folders, or all, of the tarball that a Debian package ships under /usr/src."""
    def unpack(folder: Path) -> None:
        tarball = max(debian(lab, name).glob("src/*/*.tar.xz"), key=lambda path: path.stat().st_size)
        run("tar", "--extract", "--file", tarball, "--directory", folder, "--strip-components=1", "--wildcards",
            "--no-wildcards-match-slash", *(f"*/{top}" for top in folders))

    return lab.store.folder("package", [name, folders], unpack)


def source_tree(lab: Lab, files: Sequence[Path | tuple[str, str]]) -> Path:
    """A folder with copies of files, and with files given as a name and a text."""
    def fill(folder: Path) -> None:
        for file in files:
            if isinstance(file, Path):
                shutil.copy(file, folder)
            else:
                (folder / file[0]).write_text(file[1])

    return lab.store.folder("sources", [files, [file.name for file in files if isinstance(file, Path)]], fill)
