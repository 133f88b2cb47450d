"""Gets the running text out of manuals, message catalogues and collections of sayings."""

import gettext
import html
import io
import re

PARAGRAPH = re.compile(r'<p\b[^>]*>(.*?)</p>|<div class="para">(.*?)</div>', re.DOTALL)
TAG = re.compile(r"<[^>]*>")
# Keyboard accelerators and placeholders, which are common in catalogues and rare in prose.
CATALOGUE_MARKS = re.compile(r"\([_~]\w\)|[_~]|%(?:\(\w+\)|\d\$)?[\w.]+|\$\(\w+\)|\{\w*\}")
COLOUR = re.compile(r"\x1b\[[\d;]*m")
ATTRIBUTION = re.compile(r"^\s*(?:--|—).*(?:\n[ \t]+.*)*", re.MULTILINE)
ENGLISH = re.compile(r"\b(?:the|and|of|is|to|you|with|this|that)\b", re.IGNORECASE)
# Anything shorter is a label or a heading.
SHORTEST_PARAGRAPH = 40


def paragraphs(name: str, content: bytes) -> list[str]:
    if name.endswith(".mo"):
        # gettext has no public way to list a catalogue. The empty key holds its header.
        catalogue = gettext.GNUTranslations(io.BytesIO(content))._catalog
        return [CATALOGUE_MARKS.sub("", TAG.sub("", text)) for k, text in catalogue.items() if k]
    text = content.decode(errors="replace")
    if name.endswith((".html", ".page")):
        return [html.unescape(TAG.sub("", "".join(found))) for found in PARAGRAPH.findall(text)]
    return ATTRIBUTION.sub("", COLOUR.sub("", text)).split("\n%\n")


def prose(name: str, content: bytes, language: str) -> str:
    """A paragraph to a line, without those that a translation left in English."""
    lines = (" ".join(paragraph.split()) for paragraph in paragraphs(name, content))
    return "".join(
        line + "\n"
        for line in lines
        if len(line.encode()) >= SHORTEST_PARAGRAPH
        and "\ufffd" not in line
        and (language == "en" or not ENGLISH.search(line))
    )
