"""The modes of the page in which a student answers and chooses, in a real browser."""

import json
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from bpecompress import explain
from bpecompress.explain import notation
from bpecompress.explain.page import render
from tests.explain import test_page
from tests.explain.test_page import CUT_OFF, HOSTILE, PHONE, WOODCHUCK, symbols

tab, show = test_page.tab, test_page.show


def pick(page, index):
    page.click(f"[data-index='{index}']")
    return page.text_content("#verdict")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_question_hides_its_answer_and_explains_each_choice(show):
    page = show(explain.trace("aaabdaaabac"))
    page.click("#ask")
    assert page.locator("mark, #pairs tr, #rules button:visible").count() == 0
    assert pick(page, 10) == "✗ Not quite. ac has a count of 1. Another pair has 2."
    assert pick(page, 2) == (
        "✓ Right. ab has a count of 2. It is one of 2 pairs that tie for the most."
        " This step takes aa instead."
    )
    assert page.text_content("#after") == "ZabdZabac"
    page.click("#forward")
    assert "Za has a count of 2" in pick(page, 0)


def test_overlaps_are_explained(show):
    page = show(explain.trace("aaabcbc"))
    page.click("#ask")
    assert "aa has a count of 1. It stands in 2 places, but they overlap" in pick(page, 1)


def test_every_count_agrees_with_a_trace_of_that_choice(show):
    text = "aaaabaaab aab"
    traced = explain.trace(text)
    page = show(traced)
    before, earlier = traced.symbols, []
    for step in traced.steps:
        for index in range(len(before) - 1):
            tried = explain.trace(text, pairs=[*earlier, before[index] + before[index + 1]])
            is_right, why = page.evaluate(f"judgePair(steps[{len(earlier)}], {index})")
            assert is_right == tried.steps[-1].is_most_frequent
            assert f"has a count of {tried.steps[-1].count}." in why
        before, earlier = notation.split(step.encoded), [*earlier, step.pair]


def test_questions_by_keyboard_and_the_way_out(show):
    page = show(explain.trace("xyabab"))
    page.focus("#ask")
    press(page, "Enter", "Enter")
    assert page.text_content("#spoken").startswith("✗ Not quite. xy")
    press(page, "ArrowRight", "ArrowRight", "Space")
    assert page.text_content("#verdict").startswith("✓ Right. ab")
    press(page, "Enter", "Enter")
    assert page.text_content("#question") == "What text does Z stand for?"
    press(page, "Escape")
    assert (page.text_content("#question"), page.text_content("#after")) == ("", "xyabab")
    expect(page.locator("#ask")).to_be_focused()


def test_a_byte_within_a_character_can_be_tapped(tab):
    phone = tab.context.browser.new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    phone.set_content(explain.trace("你好你").to_html())
    phone.tap("#ask")
    assert phone.evaluate(CUT_OFF) == []
    phone.tap("[data-index='1']")
    assert phone.text_content("#verdict").startswith(r"✓ Right. \xbd\xa0 has a count of 2.")
    phone.close()


def test_going_back_asks_what_a_code_stands_for(show):
    page = show(explain.trace("aaabdaaabac"), 2)
    page.click("#ask")
    press(page, "PageDown", "PageDown", "PageUp")
    assert page.text_content("#question") == "What text does X stand for?"
    assert page.locator("#tree .node").count() == 0
    for answer, why in [
        ("abaa", "✗ Not quite. X = ZY, and the left symbol comes first."),
        ("ZY", "still holds a code"),
        ("aaab", "✓ Right. X = ZY, and Z stands for aa, and Y stands for ab."),
    ]:
        page.get_by_role("button", name=answer, exact=True).click()
        assert why in page.text_content("#verdict")


def answer_to(form):
    """What the server sends for a form's fields."""
    text, characters = form.get("text", "banana bandana"), "characters" in form
    pairs = json.loads(form.get("pairs", "null"))
    greedy = traced = explain.trace(text, characters=characters)
    if pairs is not None:
        chosen = []
        traced = explain.trace(text, pairs=chosen, characters=characters)
        for (position,) in pairs:
            chosen.append("".join(notation.split(traced.encoded)[position : position + 2]))
            traced = explain.trace(text, pairs=chosen, characters=characters)
    served = {"text": text, "characters": characters, "pairs": pairs, "most_text": 1024}
    served |= {"greedy_size": greedy.total_size, "error": text if text == HOSTILE else ""}
    return render(traced.to_dict(), traced.symbols, served)


@pytest.fixture
def served(tab):
    """A page whose requests all go to a stand-in for the server, and the forms that it sent."""
    page, forms, errors = tab.context.browser.new_page(), [], []

    def respond(route):
        fields = parse_qs(route.request.post_data or "", keep_blank_values=True)
        forms.append({name: value for name, (value,) in fields.items()})
        route.fulfill(body=answer_to(forms[-1]), content_type="text/html")

    page.route("**/*", respond)
    page.on("pageerror", lambda error: errors.append(error))
    page.goto("http://localhost/")
    yield page, forms
    page.close()
    assert not errors


def test_a_student_chooses_any_pair_and_undoes_it(served):
    page, forms = served
    press(page, "ArrowRight")
    page.click("#choose")
    page.fill("textarea", "typed, but not sent")
    with page.expect_navigation(url="http://localhost/"):
        page.click("[data-index='0']")
    assert forms[-1] == {"text": "banana bandana", "pairs": "[[1],[0]]"}
    assert (page.text_content("#title"), symbols(page, "before")) == ("Step 2 of 2", "YZa␣YdZa")
    assert page.text_content("#score") == (
        "Your total: 14 bytes. The best greedy total: 15. You beat it by 1!"
    )
    with page.expect_navigation(url="http://localhost/"):
        press(page, "ArrowRight", "Enter")
    assert forms[-1]["pairs"] == "[[1],[0],[1]]"
    for pairs in "[[1],[0]]", "[[1]]", "[]":
        with page.expect_navigation(url="http://localhost/"):
            page.click("#undo")
        assert forms[-1]["pairs"] == pairs
    expect(page.locator("#undo")).to_be_disabled()


def test_a_student_types_a_text(served):
    page, forms = served
    page.fill("textarea", "")
    page.keyboard.type("é é")
    press(page, "Home")
    page.check("#own-text input")
    with page.expect_navigation(url="http://localhost/"):
        page.click("#own-text button")
    assert forms[-1] == {"text": "é é", "characters": "1"}
    page.click("#choose")
    with page.expect_navigation(url="http://localhost/"):
        page.click("[data-index='2']")
    assert forms[-1] == {"text": "é é", "characters": "1", "pairs": "[[1]]"}


def test_a_served_text_and_its_error_stay_text(show):
    page = show(answer_to({"text": HOSTILE}), size=PHONE)
    assert page.input_value("textarea") == page.text_content("#error") == HOSTILE
    assert page.locator("img").count() == 0


def test_only_a_served_page_has_forms_to_send(show):
    plain = explain.trace(WOODCHUCK).to_html()
    assert "form-action 'none'" in plain
    assert "form-action 'self'" in answer_to({})
    assert show(plain).locator("form:visible, #choose:visible").count() == 0
