"""The templates of every file that is written as HTML or SVG. They escape whatever they are given."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

ASSETS = Path(__file__).parents[1] / "assets"
# Plotly's own build for flat charts. It is a third of the one in its Python package, and starts in a third of the time.
PLOTLY_JS = ASSETS / "vendor" / "plotly-cartesian-4.1.1.min.js"

TEMPLATES = Environment(
    loader=PackageLoader("renalmap.components"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
