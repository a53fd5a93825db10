"""Web pages: one file each, which loads nothing else."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cctree.views.wording import counted, printable, visible

_TEMPLATES = Environment(
    loader=PackageLoader(__package__, "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(counted=counted, printable=printable, visible=visible)
_TEMPLATES.filters["length_of"] = "{:.2%}".format  # a share as a length in SVG
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render_page(
    template: str, *, style: str | None = None, script: str | None = None, **values: Any
) -> str:
    """Fill a template of `assets/` that extends `page.html`. Every value is escaped.

    `style` and `script` name further files there, which go into the page. Its security policy
    lets nothing else run or load, whatever a category is called.
    """
    css, code = _asset("page.css") + _asset(style), _asset(script)
    policy = f"default-src 'none'; style-src {_digest(css)}; script-src {_digest(code)}"
    return _TEMPLATES.get_template(template).render(
        policy=policy, style=Markup(css), script=Markup(code), **values
    )


def _asset(name: str | None) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8") if name else ""


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
