"""The README's chart of an application's table."""
from collections.abc import Sequence
from html import escape

from .tables import Table

PANEL, LABELS, LONGEST_BAR, ROW = 400, 110, 210, 26


def _panel(left: int, title: str, bars: Sequence[tuple[str, float]], unit: str) -> str:
    parts = [f'<text x="{left}" y="24" font-weight="600">{escape(title)}</text>']
    for index, (label, value) in enumerate(bars):
        top, width = 38 + index * ROW, LONGEST_BAR * value / max(value for _, value in bars)
        colour = "#2467c4" if label.startswith("profmend") else "#9aa4af"
        parts += [f'<text x="{left}" y="{top + 14}">{escape(label)}</text>',
                  f'<rect x="{left + LABELS}" y="{top}" width="{width:.0f}" height="18" fill="{colour}"/>',
                  f'<text x="{left + LABELS + width + 6:.0f}" y="{top + 14}">{unit.format(value)}</text>']
    return "\n".join(parts)


def draw(table: Table) -> str:
    """The first row is the build without a profile, which the others are relative to."""
    rows = [dict(zip(table.header, row)) for row in table.rows[1:]]
    saved = [(row["Build"], 1 - float(row["Instructions"])) for row in rows]
    cost = [(row["Build"], (float(row["Compile, CPU s"]) + float(row["Link, CPU s"])) / 60) for row in rows]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * PANEL}" height="{48 + ROW * len(rows)}" '
            'font-family="sans-serif" font-size="13" fill="#1c2128">\n<rect width="100%" height="100%" fill="#fff"/>\n'
            f'{_panel(12, "Instructions saved (more is better)", saved, "{:.1%}")}\n'
            f'{_panel(PANEL + 12, "CPU time to build with a new profile (less is better)", cost, "{:.0f} min")}\n'
            "</svg>\n")
