"""A figure for a web page, with every position of its sliders computed in advance."""

from __future__ import annotations

import json
from html import escape
from itertools import product

from derivations.render.figures.plot import Figure, Plot, Slider
from derivations.render.figures.svg import key_svg, layers, panel_svg


def plot_html(plot: Plot) -> str:
    """The panels, the legend and the readout."""
    keys = "".join(
        f'<span><svg width="24" height="12" aria-hidden="true">{key_svg(mark)}</svg> '
        f"{escape(mark.label)}</span>"
        for mark in plot.legend
    )
    return (
        f'<div class="panels of-{len(plot.panels)}">{"".join(map(panel_svg, plot.panels))}</div>\n'
        f'<div class="legend">{keys}</div>\n'
        f'<p class="readout" aria-live="polite">{escape(plot.readout)}</p>'
    )


def _slider_html(slider: Slider) -> str:
    position, last = list(slider.values).index(slider.start), len(slider.values) - 1
    return (
        f"<label><i>{escape(slider.label)}</i> "
        f'<input type="range" name="{slider.name}" min="0" max="{last}" value="{position}"> '
        f"<output>{slider.start:g}</output></label>"
    )


def _frames_json(figure: Figure) -> str:
    """The frames in the order of `itertools.product`. Each distinct mark is stored once."""
    marks: dict[str, int] = {}
    frames = []
    for values in product(*(slider.values for slider in figure.sliders)):
        plot = figure.plot(**dict(zip(figure.start, values, strict=True)))
        panels = [
            {
                "title": panel.title,
                "marks": [marks.setdefault(svg, len(marks)) for svg in layers(panel)],
            }
            for panel in plot.panels
        ]
        frames.append({"panels": panels, "readout": plot.readout})
    labels = [[f"{value:g}" for value in slider.values] for slider in figure.sliders]
    text = json.dumps(
        {"values": labels, "marks": list(marks), "frames": frames}, separators=(",", ":")
    )
    return text.replace("<", r"\u003c")


def figure_html(figure: Figure, caption: str) -> str:
    """`caption` is HTML. `figures.js` makes the sliders work."""
    parts = [plot_html(figure.plot(**figure.start))]
    if figure.sliders:
        parts += [
            f'<div class="sliders">{"".join(map(_slider_html, figure.sliders))}</div>',
            f'<script type="application/json" class="frames">{_frames_json(figure)}</script>',
        ]
    return "\n".join(
        [
            f'<figure id="figure-{figure.id}">',
            *parts,
            f"<figcaption>{caption}</figcaption>",
            "</figure>",
        ]
    )
