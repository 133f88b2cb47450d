"""The pages of `--compare` and `--decode`, in a real browser."""

from pathlib import Path

import pytest

from bpecompress import explain
from tests.processes import run

WOODCHUCK = "how much wood would a woodchuck chuck if a woodchuck could chuck wood"
MIXED = "السلام你好नमस्तेน้ำ👍🏽</script><img/src=x>"
PROJECTOR, PHONE = {"width": 1920, "height": 1080}, {"width": 390, "height": 720}
READING_ORDER = """(nodes) => nodes
  .map((node) => [node.getBoundingClientRect(), node.textContent])
  .sort(([a], [b]) => (a.bottom <= b.top ? -1 : b.bottom <= a.top ? 1 : a.left - b.left))
  .map(([, text]) => text).join("").replaceAll("◌", "")"""

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def show(browser):
    """Opens the command's page, and fails the test on any error or request."""
    tab, trouble = browser.new_page(viewport=PROJECTOR), []
    for event in "pageerror", "request", "console":
        tab.on(event, lambda what: trouble.append(what))

    def show(*arguments):
        tab.set_content(run("bpe-explain", *arguments, "--html", "-").stdout.decode())
        return tab

    yield show
    tab.close()
    assert not trouble


def assert_in_order_on_each_screen(page, selector, text):
    for size in PROJECTOR, PHONE:
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        assert page.locator(selector).evaluate_all(READING_ORDER) == text


def test_a_comparison_fits_a_projector_with_every_token_and_bars_to_scale(show):
    page, results = show("--compare", WOODCHUCK), explain.compare(WOODCHUCK)
    assert page.evaluate("document.documentElement.scrollHeight") <= PROJECTOR["height"]
    scale = page.locator(".bar").first.bounding_box()["width"] / (8 * len(WOODCHUCK))
    for row, (name, result) in enumerate(results.items(), 1):
        labels = page.locator(f".character .start:nth-of-type({row})").all_text_contents()
        assert labels == [token.label for token in result.tokens]
        bars = page.locator("tr", has_text=name).locator(".bar").all()
        bits = [bar.bounding_box()["width"] / scale for bar in bars]
        assert bits == pytest.approx([result.data_bits, result.table_bits], abs=1)


def test_a_comparison_in_any_script(show):
    assert_in_order_on_each_screen(show("--compare", MIXED), ".character b", MIXED)


def test_the_keys_uncover_a_decoding(show):
    page = show("--decode", "XdXac", "--rules", "Z=aa,Y=ab,X=ZY")
    for key in "ArrowRight", "PageDown", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
    assert page.locator(".row:visible").all_text_contents() == ["XdXac", "ZYdZYac", "ZabdZabac"]
    assert page.locator("mark:visible").all_text_contents() == ["ZY", "ZY", "ab", "ab"]


def test_a_decoding_in_any_script(show):
    page = show("--decode", f"Z{MIXED}", "--rules", "Z=ال", "--characters")
    page.click("text=Undo")
    assert_in_order_on_each_screen(page, "details .row span", f"ال{MIXED}")
    assert page.text_content(".restored") == f"ال{MIXED}"


def test_what_is_left_out_is_marked(show):
    assert "and 44 more bytes" in show("--compare", "a" * 300).text_content("body")
    page = show("--decode", "Z" * 310, "--rules", r"Z=a\xff")
    assert "and 20 more symbols" in page.text_content("details")
    assert page.text_content(".restored") == r"a\xff" * 310


@pytest.mark.parametrize("arguments", [("--compare", ""), ("--decode", "Z", "--rules", "Z=ab")])
def test_an_output_is_replaced_only_by_force(arguments):
    Path("out").write_text("kept")
    assert "use -f" in run("bpe-explain", *arguments, "--html", "out", status=1).stderr
    assert not run("bpe-explain", *arguments, "--html", "out", "-f").stdout
    assert Path("out").read_text("utf-8").startswith("<!doctype html>")
