"""The trace as one HTML page. The script builds it from JSON, and puts text only in text nodes."""

import html
import json
from importlib.resources import files
from typing import Any


def render(trace: dict[str, Any], symbols: list[str]) -> str:
    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text("utf-8")

    # With no "<" in it, the data can neither end its element nor start a comment.
    data = json.dumps(trace | {"symbols": symbols}).replace("<", "\\u003c")
    page = asset("page.html").replace("/* page.css */", asset("page.css"))
    return page.replace("/* page.js */", asset("page.js")).replace("/* trace */", data)


def framed(page: str) -> str:
    """For a notebook, whose own styles and keys must not mix with the page's."""
    return (
        '<iframe title="Byte pair encoding, step by step" sandbox="allow-scripts" '
        f'style="width:100%;height:46rem;border:0" srcdoc="{html.escape(page)}"></iframe>'
    )
