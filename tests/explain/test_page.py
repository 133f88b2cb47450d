"""The page, in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from bpecompress import explain
from tests import samples

HOSTILE = "</script><img src=x onerror=alert(1)><!-- /* page.js */ \x1b[2J é " * 2


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, chromium_sandbox=os.getuid() != 0)


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(), []
    for event in "pageerror", "dialog", "request":
        page.on(event, lambda what: trouble.append(what))
    yield page
    page.close()
    assert not trouble


def test_buttons_and_keys(page):
    page.set_content(explain.trace("aaabdaaabac").to_html())
    page.click("#forward")
    assert page.locator("#before mark").all_text_contents() == ["aa", "aa"]
    assert page.text_content("#after") == "ZabdZabac"
    for key in "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
    assert (page.text_content("#after"), page.text_content("#tree")) == ("XdXac", "XZaaYab")
    page.click("#rules button >> nth=1")
    assert page.text_content("#tree") == "Yab"
    page.keyboard.press("End")
    assert page.text_content("#after") == "aaabdaaabac"
    page.click("#back")
    assert "undo step 2" in page.text_content("#title")


def test_play(page):
    page.set_content(explain.trace("abab").to_html())
    page.keyboard.press("Space")
    expect(page.locator("#title")).to_have_text("Step 1 of 1")
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Play")


@pytest.mark.parametrize(
    "text", ["", HOSTILE, samples.prose(900)], ids=["empty", "hostile", "long"]
)
def test_every_slide_is_text_and_fits_a_phone(page, text):
    traced = explain.trace(text)
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_content(traced.to_html())
    assert page.text_content("#before") == traced.to_dict()["text"].replace(" ", "␣")
    for _ in range(len(traced.steps) + 1):
        page.keyboard.press("ArrowRight")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.text_content("#after") == traced.encoded.replace(" ", "␣")
    assert page.locator("img").count() == 0


def test_the_notebook_view(page):
    page.set_content(explain.trace(HOSTILE)._repr_html_())
    expect(page.frame_locator("iframe").locator("#before")).to_contain_text("</script>")
