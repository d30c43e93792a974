"""What all plots share: the palette, the figure and the look of its axes."""

from __future__ import annotations

import threading
from typing import Any

import matplotlib
from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

PALETTE = {
    "BLUE": "#0072B2",
    "VERMILION": "#D55E00",
    "GREEN": "#009E73",
    "PURPLE": "#CC79A7",
    "ORANGE": "#E69F00",
    "SKY": "#56B4E9",
    "BLACK": "#000000",
    "YELLOW": "#F0E442",
    "GREY": "#666666",
}
"""Okabe and Ito's colours, which stay distinct under colour blindness, and a grey for guides."""
MEASURED, PREDICTED, GUIDE = PALETTE["BLUE"], PALETTE["VERMILION"], PALETTE["GREY"]
CURVE_COLOURS = [colour for name, colour in PALETTE.items() if name not in ("YELLOW", "GREY")]

_SETTINGS_LOCK = threading.Lock()
"""matplotlib has one set of settings for the whole process."""


class PaperFigure(Figure):
    """Made without pyplot, so it needs no display and leaves the user's own figures alone.

    Its PDF embeds TrueType fonts, since many venues reject matplotlib's default Type 3.
    """

    def __init__(self, figsize: tuple[float, float], dpi: int = 150) -> None:
        super().__init__(figsize=figsize, dpi=dpi, layout="constrained")

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _SETTINGS_LOCK, matplotlib.rc_context({"pdf.fonttype": 42}):
            super().savefig(*arguments, **options)


def tidy(axes: Axes) -> None:
    """A faint grid, and no frame above or on the right."""
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def shortened(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= 40 else f"{name[:18]}...{name[-19:]}"


def write_text(text: Text, label: str) -> None:
    """A user's text, never read as mathematics. A letter that no font has is spelt as in LaTeX."""
    families, missing = list(rcParams["font.family"]), set(label) - {"\n"}
    missing -= _letters(font_manager.findfont(text.get_fontproperties()))
    for font in font_manager.fontManager.ttflist if missing else ():
        is_regular = font.style == "normal" and font.weight == 400
        if is_regular and "Last Resort" not in font.name and missing & _letters(font.fname):
            missing -= _letters(font.fname)
            families.append(font.name)
    spelt = "".join(f"(U+{ord(each):04X})" if each in missing else each for each in label)
    text.set(text=spelt, parse_math=False, usetex=False, fontfamily=families)


def _letters(font: str) -> set[str]:
    return set(map(chr, font_manager.get_font(font).get_charmap()))
