"""The look that all figures share. They are made without pyplot, so they need no display and leave no global state."""

import io
import warnings
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.text import Text

from ascendsim.reports.slices import LOOKS, TURNS

INK, MUTED, RULE, BAND = "#1e293b", "#64748b", "#d8dee8", "#f6f8fb"
TURN_COLOURS = tuple(look.colour for look in LOOKS[:TURNS])
DPI = 150
# For the user's own words. matplotlib's font has no Chinese, and it warns of each named font that is not installed.
_CHINESE_FONTS = {"Microsoft YaHei", "Noto Sans CJK JP", "Noto Sans CJK SC", "PingFang SC", "WenQuanYi Micro Hei"}
_FONTS = ["sans-serif", *sorted(_CHINESE_FONTS.intersection(get_font_names()))]


class Picture(Figure):
    """A figure that Jupyter can show even if pyplot was never imported."""

    def draw(self, renderer: RendererBase) -> None:
        for text in self.findobj(Text):
            if not text.get_text().isascii():
                text.set_fontfamily(_FONTS)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the box in its place says as much
            super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue(), {"width": round(self.get_figwidth() * 90)}


def new_figure(width: float = 11, height: float = 5, layout: Any = "constrained") -> Picture:
    """Sizes are in inches."""
    return Picture(figsize=(width, height), dpi=DPI, facecolor="white", layout=layout)


def tidy(axes: Axes, spines: tuple[str, ...] = ("left", "bottom")) -> Axes:
    for name, spine in axes.spines.items():
        spine.set(visible=name in spines, color=RULE)
    axes.tick_params(labelsize=9, labelcolor=MUTED, color=RULE, length=3)
    for label in (axes.xaxis.label, axes.yaxis.label):
        label.set(color=MUTED, fontsize=9)
    axes.set_axisbelow(True)
    return axes
