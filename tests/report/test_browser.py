import io
import shutil
import unicodedata

import pytest
from pypdf import PdfReader

from foldwise.report.figures.canvas import SMALLEST, TILE
from foldwise.store.tables import load_table

playwright = pytest.importorskip("playwright.sync_api", reason="needs the playwright package")

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
BEYOND_THE_SCREEN = """() => [...document.querySelectorAll("body *")]
    .filter((one) => !one.parentElement.closest(".scroll, svg"))
    .filter((one) => one.getBoundingClientRect().right > innerWidth + 0.5
        || one.getBoundingClientRect().left < -0.5)
    .map((one) => one.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs a browser: there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser, study):
    """The report on a phone with no network. Any request, error or dialog fails the test."""
    context = browser.new_context(viewport={"width": 390, "height": 800}, offline=True)
    page, address = context.new_page(), (study / "report.html").as_uri()
    requests, faults = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.goto(address)
    yield page
    context.close()
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert not faults


def test_every_image_loads(page):
    widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
    assert len(widths) > 10
    assert min(widths) > 600


def test_nothing_overflows_on_a_phone(page):
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(BEYOND_THE_SCREEN) == []


def test_names_show_as_typed(page, typed):
    text = page.inner_text("body")
    assert all(name in text for name in typed)
    assert page.locator("script").count() == 1
    assert page.title().endswith(typed[-1])


def test_the_leaderboard_sorts_both_ways_with_failures_last(page, study):
    board = load_table(study, "leaderboard")
    ascending = board.dropna(subset="train_score").sort_values("train_score")["model"].tolist()
    names = page.locator("#leaderboard .model")
    assert names.all_inner_texts() == board["model"].tolist()
    page.get_by_role("button", name="Train RMSE").click()
    assert names.all_inner_texts() == [*ascending, "broken"]
    page.get_by_role("button", name="Train RMSE").click()
    assert names.all_inner_texts() == [*ascending[::-1], "broken"]
    page.get_by_role("button", name="Gap to best").click()
    assert names.all_inner_texts() == board["model"].tolist()
    page.get_by_role("button", name="Model").click()
    assert names.all_inner_texts() == sorted(board["model"])


def test_the_slider_changes_the_curve_and_its_scores(page):
    curve, output = page.locator("#explorer polyline:visible"), page.locator("#explorer output")
    assert output.inner_text().startswith("Degree 3 (chosen)")
    assert page.get_attribute("#degree", "aria-valuetext").startswith("Degree 3")
    lines = {curve.get_attribute("points")}
    for key, degree in (("End", 9), ("Home", 1), ("ArrowRight", 2)):
        page.locator("#degree").press(key)
        assert output.inner_text().startswith(f"Degree {degree}:")
        assert page.get_attribute("#degree", "aria-valuetext").startswith(f"Degree {degree}:")
        lines.add(curve.get_attribute("points"))
    assert len(lines) == 4


def test_no_text_is_under_11_pixels_on_a_phone(page):
    widths = page.evaluate("[...document.images].map((image) => image.clientWidth)")
    assert min(widths) / TILE * SMALLEST / 72 >= 11
    sizes = "[...document.querySelectorAll('body *')].map((one) => getComputedStyle(one).fontSize)"
    assert min(float(size.removesuffix("px")) for size in page.evaluate(sizes)) >= 11


def test_the_models_names_stay_as_the_leaderboard_scrolls(page):
    name = page.locator("#leaderboard .model").first
    before = name.bounding_box()
    page.evaluate("leaderboard.parentElement.scrollLeft = 999")
    assert page.evaluate("leaderboard.parentElement.scrollLeft") > 100
    assert name.bounding_box() == before


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_pdf_holds_the_pages_text(page, paper):
    def letters(text):
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).lower()

    margins = dict.fromkeys(("left", "right"), "2cm")
    pages = PdfReader(io.BytesIO(page.pdf(format=paper, margin=margins))).pages
    printed = letters("".join(one.extract_text() for one in pages))
    parts = page.locator("p, dd, li, figcaption, pre, summary, tr").all_text_contents()
    assert len(parts) > 80
    assert [part for part in parts if letters(part) not in printed] == []
