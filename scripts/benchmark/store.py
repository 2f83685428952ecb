"""A cache of finished steps, keyed by content, which any number of threads and processes may share.

Each step owns a folder, named by a digest of its ingredients. It is made under a lock and counts only once
a marker is in it, so a step that was interrupted is simply made again.
"""
import fcntl
import functools
import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, cast

T = TypeVar("T")


@functools.cache
def _digest_file(path: Path, _version: tuple[int, int]) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def digest(ingredient: object) -> str:
    """A Path stands for its file's content, a list or tuple for its items, anything else for its repr."""
    if isinstance(ingredient, Path):
        status = ingredient.stat()
        return _digest_file(ingredient, (status.st_mtime_ns, status.st_size))
    text = " ".join(map(digest, ingredient)) if isinstance(ingredient, (list, tuple)) else repr(ingredient)
    return hashlib.sha256(text.encode()).hexdigest()


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def folder(self, step: str, ingredients: Sequence[object], make: Callable[[Path], object]) -> Path:
        """The folder that `make` filled from these ingredients, now or earlier. Callers only read it."""
        folder = self.root / step / digest(list(ingredients))[:20]
        marker = folder / ".done"
        if marker.exists():
            return folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not marker.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                marker.touch()
        return folder

    def file(self, step: str, name: str, ingredients: Sequence[object], make: Callable[[Path], object]) -> Path:
        """Like `folder`, for a step that writes one file."""
        return self.folder(step, [name, *ingredients], lambda folder: make(folder / name)) / name

    def value(self, step: str, ingredients: Sequence[object], compute: Callable[[], T]) -> T:
        """Like `folder`, for a result that JSON can hold."""
        path = self.file(step, "value.json", ingredients, lambda path: path.write_text(json.dumps(compute())))
        return cast(T, json.loads(path.read_text()))
