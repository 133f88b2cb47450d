"""The page, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from bpecompress import explain
from tests import samples

HOSTILE = "</script><img src=x onerror=alert(1)><!-- /* page.js */ \x1b[2J é " * 2
WOODCHUCK = "how much wood would a woodchuck chuck if a woodchuck could chuck wood"
CHINESE = "学而时习之不亦说乎有朋自远方来不亦乐乎人不知而不愠乎" * 2
SCRIPTS = {
    "arabic": "السلام عليكم السلام عليكم",
    "chinese": CHINESE,
    "devanagari": "नमस्ते दुनिया नमस्ते दुनिया",
    "emoji": "😀🎉🍕🚀" * 4,
    "latin": WOODCHUCK,
    "thai": "สวัสดีน้ำใจ สวัสดีน้ำใจ",
}
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 720}
PROJECTOR = {"width": 1920, "height": 1080}
# The elements that scroll or clip what they hold, or that reach past the side of the window.
CUT_OFF = """() => [...document.querySelectorAll("main :not(svg, svg *)")].filter((node) =>
  getComputedStyle(node).overflow !== "visible" || node.getBoundingClientRect().right > innerWidth
).map((node) => node.outerHTML)"""
# The runs of text in which a browser could join two characters, or has put one before its elder.
OUT_OF_ORDER = """() => [...document.querySelectorAll(
  "#rule, #reason, th, #rules button, .glyph > *, .node > small"
)].filter((box) => {
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  let last = null;
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (/[^ -~␣]/.test(node.data) && !/^◌?.$/u.test(node.data)) return true;
    range.selectNode(node);
    for (const place of range.getClientRects()) {
      if (last && place.top < last.bottom - last.height / 2 && place.left < last.left) return true;
      last = place;
    }
  }
}).map((box) => box.textContent)"""
CONTRAST = """([text, ground]) => {
  const style = (selector) => getComputedStyle(document.querySelector(selector));
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).reduce(
    (sum, part, i) => sum + [0.2126, 0.7152, 0.0722][i] * (part / 255) ** 2.2, 0.05);
  const ink = style(text)[text.includes("curve") ? "fill" : "color"];
  const ratio = light(ink) / light(style(ground).backgroundColor);
  return Math.max(ratio, 1 / ratio);
}"""


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a trace's page at a slide, and fails the test on any error, dialog or other request."""
    path, trouble = tmp_path / "page.html", []

    def notice(what):
        if getattr(what, "url", None) != path.as_uri():
            trouble.append(what)

    def show(traced, slide=0, size=LAPTOP):
        path.write_text(traced if isinstance(traced, str) else traced.to_html(), "utf-8")
        tab.set_viewport_size(size)
        tab.emulate_media(color_scheme="light", forced_colors="none")
        tab.goto(f"{path.as_uri()}#{slide}")
        return tab

    events = "pageerror", "dialog", "request"
    for event in events:
        tab.on(event, notice)
    yield show
    for event in events:
        tab.remove_listener(event, notice)
    assert not trouble


def in_view(page, selector):
    expect(page.locator(selector).first).to_be_in_viewport(ratio=0.95)


def symbols(page, pane):
    return "".join(page.locator(f"#{pane} .glyph > span").all_text_contents())


def test_buttons_and_keys(show):
    page = show(explain.trace("aaabdaaabac"))
    page.click("#forward")
    assert page.locator("#before mark").all_text_contents() == ["aa", "aa"]
    assert page.text_content("#after") == "ZabdZabac"
    assert page.locator("[role=status], [aria-live]").all_text_contents() == [
        "Step 1 of 3: Z replaces aa in 2 places."
    ]
    for key in "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
    assert (page.text_content("#after"), page.text_content("#tree")) == ("XdXac", "XZaaYab")
    page.click("#rules button >> nth=1")
    assert page.text_content("#tree") == "Yab"
    page.keyboard.press("End")
    assert page.text_content("#after") == "aaabdaaabac"
    page.click("#back")
    assert "undo step 2" in page.text_content("#title")


def test_space_plays_after_a_click(show):
    page = show(explain.trace(WOODCHUCK))
    page.click("#forward")
    page.keyboard.press("Space")
    assert page.text_content("#play") == "Pause"
    expect(page.locator("#title")).not_to_have_text("Step 1 of 14")
    page.click("#play")
    assert page.text_content("#play") == "Play"


def test_the_slide_and_the_focus_are_kept(show):
    page = show(explain.trace(WOODCHUCK), 2)
    rules = page.locator("#rules button")
    rules.nth(1).focus()
    page.keyboard.press("ArrowRight")
    expect(rules.nth(1)).to_be_focused()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    expect(rules.nth(0)).to_be_focused()
    page.wait_for_url("**/*#1")
    page.reload()
    assert page.text_content("#title") == "Step 1 of 14"


def test_a_wrong_choice_is_marked(show):
    page = show(explain.trace("aaabdaaabac", pairs="ab,ac,aa"), 2)
    assert page.text_content("#pairs .chosen") == "ac1 ✗ wrong choice"
    assert "not a most frequent pair" in page.text_content("#spoken")
    page.keyboard.press("ArrowRight")
    assert page.text_content("#pairs .chosen") == "aa2 ✓"


def test_a_choice_past_the_stop_has_no_tick(show):
    page = show(explain.trace("banana", pairs="an,ZZ"), 2)
    assert page.text_content("#pairs .chosen") == "ZZ1 (past the stop)"


def test_a_choice_outside_the_top_pairs_has_a_row(show):
    page = show(explain.trace("abcdefgabcdefgyz", pairs="yz"), 1)
    assert page.locator("#pairs tr").all_text_contents()[5:] == ["yz1 ✗ wrong choice"]


@pytest.mark.parametrize("size", [PROJECTOR, PHONE], ids=["projector", "phone"])
@pytest.mark.parametrize("characters", [False, True], ids=["bytes", "characters"])
@pytest.mark.parametrize("script", SCRIPTS)
def test_a_short_text_is_whole_and_in_order(show, script, characters, size):
    traced = explain.trace(SCRIPTS[script], characters=characters)
    page = show(traced, size=size)
    for step in traced.steps[1], traced.steps[-1]:
        page.evaluate(f"go({step.number})")
        assert page.locator("#before mark").count() == step.count
        assert page.locator("#rules button:visible").count() == step.number
        assert page.locator(".gap").count() == 0
        assert page.evaluate(CUT_OFF) == page.evaluate(OUT_OF_ORDER) == []
    page.keyboard.press("End")
    assert symbols(page, "after").replace("◌", "") == SCRIPTS[script].replace(" ", "␣")
    if script != "latin":
        assert page.text_content(".as-read") == SCRIPTS[script]


def test_a_short_text_fills_a_projector_and_leaves_the_figures_in_view(show):
    page = show(explain.trace("aaabdaaabac"), 1, PROJECTOR)
    assert page.locator("#before mark").first.bounding_box()["height"] > 100
    in_view(page, "#curve")
    in_view(show(explain.trace(CHINESE, characters=True), 1, PROJECTOR), "#after .line:last-child")


def test_a_long_text_counts_what_it_leaves_out(show):
    traced = explain.trace(samples.prose(3000))
    page = show(traced, 10)
    for selector in "#before mark", "#after mark", "#reason":
        in_view(page, selector)
    best = f"after step {traced.best_step}: {min(traced.sizes)} bytes"
    assert best in page.text_content("#curve")
    last = page.text_content("#before > :last-child")
    left_out = int(re.fullmatch(r"\d+ lines left out, with (\d+) matches", last)[1])
    assert page.locator("#before mark").count() + left_out == traced.steps[9].count
    page.check("#all-lines")
    assert symbols(page, "after") == traced.steps[9].encoded.replace(" ", "␣")
    assert page.locator(".gap").count() == 0


def test_all_of_a_wide_tree_can_be_reached(show):
    traced = explain.trace("abcdefghijklmnopqrstuvwxyz0123456789" * 2)
    page = show(traced, len(traced.steps), PHONE)
    assert page.evaluate(CUT_OFF) == []
    more = page.locator("#tree .more").first
    code = more.get_attribute("title").split()[-1]
    more.click()
    assert page.text_content("#tree .code") == code
    assert page.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("forced", ["none", "active"])
def test_every_theme_is_readable(show, scheme, forced):
    page = show(explain.trace(WOODCHUCK), 3)
    page.emulate_media(color_scheme=scheme, forced_colors=forced)
    for pair in ["mark span", "mark"], ["mark .code", "mark"], ["#curve text", "html"]:
        assert page.evaluate(CONTRAST, pair) > 4.5


def test_characters_are_whole_with_their_bytes_at_hand(show):
    page = show(explain.trace("你好 café 你"))
    assert symbols(page, "before") == "你好␣café␣你"
    assert page.locator("#before small").all_text_contents()[:3] == [
        "e4 bd a0",
        "e5 a5 bd",
        "c3 a9",
    ]
    expect(page.locator("#legend")).to_be_visible()
    page.keyboard.press("ArrowRight")
    assert symbols(page, "after") == r"\xe4Z好␣café␣\xe4Z"
    page.keyboard.press("ArrowRight")
    assert page.text_content("#after mark") == "Y你"
    assert "stands for 你" in page.text_content("#rule")


def test_a_trace_of_characters_counts_symbols(show):
    page = show(explain.trace("你好你好e\u0301", characters=True), 1)
    assert (symbols(page, "before"), symbols(page, "after")) == ("你好你好e◌\u0301", "ZZe◌\u0301")
    assert page.text_content("#size") == "4 of data + 3 of table = 7 symbols"


def test_one_byte(show):
    assert show(explain.trace("a")).text_content("#size") == "1 of data + 0 of table = 1 byte"


@pytest.mark.parametrize(
    ("characters", "spelled"), [(False, r"\xe2\x80\xae"), (True, r"\u202e")], ids=["bytes", "text"]
)
def test_invisible_characters_are_spelled_out(show, characters, spelled):
    unseen = "\u202e\u200b\u2066\ufeff\u00ad\u3164"
    traced = explain.trace(f"é{unseen}" * 2, characters=characters)
    page = show(traced)
    assert symbols(page, "before").startswith(f"é{spelled}")
    for _ in range(len(traced.steps) + 1):
        page.keyboard.press("ArrowRight")
        assert not set(unseen) & set(page.inner_html("main") + page.inner_html("#spoken"))


@pytest.mark.parametrize(
    "text", ["", HOSTILE, samples.prose(400)], ids=["empty", "hostile", "long"]
)
def test_every_slide_is_text_and_fits_a_phone(show, text):
    traced = explain.trace(text)
    page = show(traced, size=PHONE)
    start = traced.to_dict()["text"].replace(" ", "␣").replace(r"\xc3\xa9", "é")
    assert symbols(page, "before")[:70] == start[:70]
    for _ in range(len(traced.steps) + 1):
        page.keyboard.press("ArrowRight")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert symbols(page, "after")[:40] == traced.encoded.replace(" ", "␣")[:40]
    assert page.locator("img").count() == 0


def test_the_notebook_view(show):
    page = show(explain.trace(HOSTILE)._repr_html_())
    frame = page.frame_locator("iframe")
    expect(frame.locator("#before")).to_contain_text("</script>")
    frame.locator("#ask").click()
    frame.locator("[data-index='0']").click()
    expect(frame.locator("#verdict")).to_contain_text("</ has a count of 2")


def test_lines_follow_the_width_of_their_pane_with_no_resize_event(show):
    """A notebook's frame may get its first size after the page's script has run."""
    page = show(explain.trace(WOODCHUCK))
    first_line = page.locator("#before .line").first
    page.evaluate("document.getElementById('before').style.width = '0'")
    expect(first_line).to_have_text("h")
    page.evaluate("document.getElementById('before').style.width = ''")
    expect(first_line).to_contain_text("how␣much␣wood")
