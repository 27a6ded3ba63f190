"""Self-contained HTML pages: the model card and the evaluation report."""

import base64
import io
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from gradepanel.extent.wording import describe_gaps
from gradepanel_training.pages.agreement_plot import agreement_plot, measurement_name


def write_page(template: str, path: Path, **values: object) -> None:
    """Fill a file of `templates/`. Every value is escaped, so users' names stay text."""
    environment = Environment(
        loader=PackageLoader("gradepanel_training.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"picture": _picture, "number": _number}
    environment.filters |= {each.__name__: each for each in (agreement_plot, describe_gaps, measurement_name)}
    path.write_text(environment.get_template(template).render(values), encoding="utf-8")


def _picture(figure: Figure) -> str:
    """Return a figure as the text of an image's `src`."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=130)
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"


def _number(value: float | None, style: str = ".3f") -> str:
    return "–" if value is None else format(value, style)
