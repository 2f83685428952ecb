"""Results as Markdown tables, for the terminal and for the documentation."""
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

WIDEST_PADDING = 60


@dataclass(frozen=True)
class Table:
    name: str  # A document shows the table between <!-- table NAME --> and <!-- end -->.
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        widths = [min(WIDEST_PADDING, max(3, *map(len, column)))
                  for column in zip(self.header, *self.rows, strict=True)]
        lines = [self.header, ["-" * width for width in widths], *self.rows]
        return f"{self.title}\n\n" + "".join(
            "| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |\n" for line in lines)


def number(value: float | None, style: str = ".3f") -> str:
    return "" if value is None else format(value, style)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def against(value: float | None, limit: float, style: str = ".2f") -> str:
    """A figure, and whether it stays within a limit."""
    return "" if value is None else f"{value:{style}} {verdict(value <= limit)}"


def update_document(path: Path, tables: Iterable[Table]) -> None:
    """Replaces those tables that the document has a place for."""
    fresh = {table.name: table.markdown() for table in tables}
    place = re.compile(r"(<!-- table (\S+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)
    path.write_text(place.sub(lambda old: old[1] + fresh.get(old[2], old[3]) + old[4], path.read_text()))
