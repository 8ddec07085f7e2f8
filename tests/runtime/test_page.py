import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import edgeqa_index
from making import json_lines, pdf, write_files

MARKUP = "<img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser, serve, folder, index):
    files = {
        "home/kettle.txt": "Rain fell on the fields 🍲.\n\n" * 300 + "🍲🍲 The kettle is descaled with citric acid.",
        "work/mill.pdf": pdf(["Contents."], ["The mill opened in 1871."]),
        "work/evil.jsonl": json_lines({"id": MARKUP, "title": MARKUP, "text": f"The vault code is 4711. {MARKUP}"}),
    }
    edgeqa_index.build([write_files(folder, files)], index)
    address, _ = serve(index)
    page, faults = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(address)
    yield page
    page.close()
    assert faults == []


def test_typing_answers_and_the_keyboard_opens_the_source_at_that_place(page):
    page.keyboard.type("What is the kettle descaled with?")
    expect(page.locator(".result mark")).to_have_text("citric acid")
    expect(page.locator(".result")).to_contain_text("notes/home/kettle.txt")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#text mark")).to_have_text("citric acid")
    expect(page.locator("#text mark")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator(".result")).to_be_focused()


def test_an_answer_that_arrives_late_leaves_the_keyboard_in_the_results(page):
    page.keyboard.type("What is the kettle descaled with?")
    expect(page.locator(".result mark")).to_have_text("citric acid")
    held = []
    page.route("**/api/ask*", lambda route: held.append(route))
    with page.expect_request("**/api/ask*"):
        page.fill("#question", "When did the mill open?")
    while not held:  # the request is announced before it is routed
        page.wait_for_timeout(10)
    page.keyboard.press("ArrowDown")
    held[0].continue_()
    expect(page.locator(".result mark")).to_have_text("1871")
    expect(page.locator(".result")).to_be_focused()


def test_a_pdf_is_offered_at_its_page(page):
    page.fill("#question", "When did the mill open?")
    page.click(".result")
    expect(page.get_by_role("link", name="Open the PDF at page 2")).to_have_attribute(
        "href", "/api/original?id=notes%2Fwork%2Fmill.pdf#page=2"
    )


def test_without_an_answer_it_says_so_and_shows_the_closest_passages(page):
    page.fill("#question", "Who painted the mill?")
    expect(page.locator("#status")).to_contain_text("No confident answer")
    expect(page.locator("#results")).to_contain_text("The mill opened in 1871.")
    page.select_option("#scope", "notes/home")
    expect(page.locator("#status")).to_contain_text("no passage has these words")


def test_html_and_script_in_a_document_stay_text(page):
    page.fill("#question", "What is the vault code?")
    page.locator(".result").first.click()
    expect(page.locator("#text")).to_contain_text(MARKUP)
    expect(page.locator("#viewer-title")).to_have_text(MARKUP)
    assert (page.title(), page.locator("img, body script").count()) == ("edgeqa", 0)


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 320, "height": 600})
    page.fill("#question", "What is the vault code?")
    expect(page.locator(".result").first).to_be_visible()
    assert page.locator("html").evaluate("root => root.scrollWidth") <= 320
