"""What the pages of a comparison and of a decoding share. All text enters through `tag`."""

from collections.abc import Iterable
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


def tag(name: str, content: str | Iterable[Element] = "", kind: str = "", **more: str) -> Element:
    """An element of class `kind`. Its text is escaped when the page is written."""
    element = Element(name, more | ({"class": kind} if kind else {}))
    if isinstance(content, str):
        element.text = content
    else:
        element.extend(content)
    return element


def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def render(title: str, content: Iterable[Element]) -> str:
    """One page that needs no network."""
    head = [
        tag("meta", charset="utf-8"),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        Element("meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        tag("title", title),
        tag("style", asset("document.css")),
    ]
    body = tag("body", [tag("h1", title), *content])
    root = tag("html", [tag("head", head), body], lang="en")
    return f"<!doctype html>\n{tostring(root, 'unicode', method='html')}\n"
