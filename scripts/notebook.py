"""Makes docs/lessons.ipynb from the lessons' pages. Run it after editing one of them.

Prose becomes Markdown cells, and examples become code cells without their output, so that a class
can guess each result before running it.
"""

import doctest
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

DOCS = Path(__file__).resolve().parent.parent / "docs"
PAGES = [DOCS / "lesson.md", DOCS / "lesson-2.md"]
NOTEBOOK = DOCS / "lessons.ipynb"
EXAMPLE = re.compile(r"```(python|pycon|console)\n(.*?)```", re.DOTALL)
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def cells_of(page: str) -> Iterator[nbformat.NotebookNode]:
    position = 0
    for example in EXAMPLE.finditer(page):
        yield new_markdown_cell(page[position : example.start()].strip())
        yield from (new_code_cell(source.strip()) for source in sources_of(*example.groups()))
        position = example.end()
    yield new_markdown_cell(page[position:].strip())


def sources_of(kind: str, code: str) -> Iterator[str]:
    if kind == "python":
        yield code
    elif kind == "console":
        yield from (f"%%bash\n{command}" for command in re.findall(r"(?m)^\$ (.*)", code))
    else:
        # A cell shows only its last value, so it ends with each statement that shows one.
        source = ""
        for statement in doctest.DocTestParser().get_examples(code):
            source += statement.source
            if statement.want:
                yield source
                source = ""
        yield source


def build() -> nbformat.NotebookNode:
    cells = [cell for page in PAGES for cell in cells_of(page.read_text("utf-8")) if cell.source]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # The default is random, and would change the file every time.
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


if __name__ == "__main__":
    nbformat.write(build(), NOTEBOOK)
