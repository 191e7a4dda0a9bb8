"""The page, in Chromium, with the shipped model behind it."""

import pytest
from playwright.sync_api import expect

from keras_qa.storage import Path
from serving.server import Server
from tests.browser import browser_page
from tests.helpers import succeeds

pytestmark = pytest.mark.full

TEXT = "🐝🐝 <script>document.title = 'ran'</script> <b>Notes.</b> Mira keeps bees in Tartu."


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    export = tmp_path_factory.mktemp("shipped")
    succeeds("export", "--out", export)
    with Server(Path(export)).in_background() as url, browser_page(url) as page:
        yield page


def ask(page, question, text=None):
    if text is not None:
        page.get_by_label("Text").fill(text)
    page.get_by_label("Question").fill(question)
    page.get_by_role("button", name="Ask").click()


def test_the_answer_is_highlighted_after_emoji_and_markup_stays_text(page):
    ask(page, "Where does Mira keep bees?", TEXT)
    expect(page.locator("mark")).to_have_text("Tartu")
    assert page.locator("#passage").text_content() == TEXT
    assert page.locator("#passage *").count() == 1 and page.title() == "keras-qa"

    runner_up = page.locator("#candidates button").nth(1)
    runner_up.click()
    assert runner_up.text_content().startswith(page.locator("mark").text_content() + " ")


def test_no_answer_and_a_refusal_are_said_plainly(page):
    ask(page, "Who painted the ceiling?", "The ferry leaves the north pier twice a day.")
    expect(page.locator("#answer")).to_have_text("The text does not say.")
    expect(page.locator("mark")).to_have_count(0)
    ask(page, "Who?", " ")
    expect(page.get_by_role("alert")).to_have_text("The context is empty.")


def test_a_dropped_file_is_read(page):
    script = (
        "() => { const d = new DataTransfer(); d.items.add(new File(['Zoë lives in Malmö.'], 'a.txt')); return d; }"
    )
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(script)})
    expect(page.get_by_label("Text")).to_have_value("Zoë lives in Malmö.")
    ask(page, "Where does Zoë live?")
    expect(page.locator("mark")).to_have_text("Malmö")
