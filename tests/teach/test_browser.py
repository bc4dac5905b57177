"""The lessons in headless Chromium, used as a learner would use them."""

import re

import numpy as np
import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)


class Learner:
    def __init__(self, page, address):
        self.page, self.dialogs = page, []
        page.on("dialog", lambda dialog: (self.dialogs.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        self.wait()

    def wait(self):
        self.page.wait_for_selector('#answer[aria-busy="false"]', state="attached")

    @property
    def step(self):
        return self.page.get_attribute("#sheet", "data-step")

    @property
    def said(self):
        return self.page.locator("#log .attempt").last

    def write(self, line):
        """Whether the line moved the lesson on."""
        step = self.step
        self.page.fill("#line", line)
        self.page.press("#line", "Enter")
        self.wait()
        return self.step != step

    def hint(self):
        self.page.click("#hint")
        self.wait()
        return self.said.inner_text()

    def finish_with_hints(self):
        while step := self.step:
            while self.page.get_attribute("#hint", "aria-disabled") != "true":
                self.hint()
            self.page.click("#log >> text=Use this line")
            self.page.keyboard.press("Enter")
            self.wait()
            assert self.step != step, self.said.inner_text()


#: For each lesson: a wrong first line, and right lines that are not the book's.
LESSONS = {
    "simple-intercept": (
        r"= 2 \sum_i (w x_i + b + y_i)",
        [
            r"= -2 \sum_{k=1}^m (y_k - b - x_k w)",
            r"m b = \sum_i y_i - w \sum_i x_i",
            r"b = \frac{\sum_i y_i - w \sum_i x_i}{m}",
        ],
    ),
    "ridge-solution": (
        r"= 2 X^T (y - X w) + 2 \lambda w",
        [
            r"\nabla J(w) = 2 X^T X w - 2 X^T y + 2 \lambda w",
            r"X^T X w + \lambda w = X^T y",
            r"w = X^T (X X^T + \lambda I)^{-1} y",
        ],
    ),
    "lasso-coordinate-update": (
        r"= \frac{u^2}{2} \sum_i X_{ij}^2 + \rho_j u + \lambda |u|",
        [
            r"= \lambda |u| + \frac{1}{2} \|X_{:,j}\|^2 u^2 - u \rho_j",
            r"u = \frac{\mathrm{sign}(\rho_j) \max(|\rho_j| - \lambda, 0)}{\sum_i X_{ij}^2}",
        ],
    ),
}


@pytest.mark.parametrize("id", LESSONS)
def test_a_learner_finishes_a_lesson(page, site, id):
    wrong, own = LESSONS[id]
    learner = Learner(page, f"{site}/lesson/{id}/do")

    assert not learner.write(wrong)
    expect(learner.said).to_have_text(re.compile("does not hold.*wrong sign.*Counterexample", re.S))
    assert not learner.write("<script>alert(1)</script>")
    expect(learner.said).to_have_text(
        re.compile(r"<script>alert\(1\)</script>.*could not read", re.S)
    )
    assert not learner.write("0 = 0")
    expect(learner.said).to_contain_text("nothing new")
    assert learner.hint().startswith("The idea")
    assert learner.hint().startswith("The rule")
    for line in own:
        assert learner.write(line), learner.said.inner_text()
    learner.finish_with_hints()

    expect(page.get_by_text("Lesson finished")).to_be_visible()
    assert not learner.dialogs and page.locator("main script").count() == 0
    page.goto(site)
    expect(page.locator(f'[data-lesson="{id}"]')).to_contain_text("finished")


def test_a_reload_loses_no_work(page, site):
    learner = Learner(page, f"{site}/lesson/ridge-solution/do")
    assert learner.write(r"= 2 X^T (X w - y) + 2 \lambda w")
    learner.write(r"\lambda w = X^T (y - X w)")
    learner.hint()
    page.fill("#line", r"\frac{X^T}{")
    before = page.inner_text("#sheet"), page.inner_text("#log"), page.inner_text("#hint")
    page.reload()
    learner.wait()
    assert (page.inner_text("#sheet"), page.inner_text("#log"), page.inner_text("#hint")) == before
    assert page.input_value("#line") == r"\frac{X^T}{"


def test_the_preview_and_the_outline_help_to_type(page, site):
    Learner(page, f"{site}/lesson/ridge-positive-definite/do")
    page.get_by_role("button", name=r"Insert \frac").press("Enter")
    for key in ("a", "Tab", "b"):
        page.keyboard.press(key)
    assert page.input_value("#line") == r"\frac{a}{b}"
    expect(page.locator("#preview mfrac")).to_have_text("ab")
    page.get_by_role("button", name="Outline").press("Enter")
    page.keyboard.type("0")
    assert page.input_value("#line") == r"\mu + \lambda > 0"
    page.keyboard.press("Enter")
    expect(page.locator(".yours .goal")).to_be_visible()


def test_watching_reveals_a_step_at_a_time(page, site):
    page.goto(f"{site}/lesson/ridge-gradient")
    shown = page.locator(".step:visible")
    expect(shown).to_have_count(1)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(shown).to_have_count(4)
    assert page.locator('.step.current math [style*="color"]').count() > 0
    page.reload()
    expect(shown).to_have_count(4)
    while page.get_attribute("#next", "aria-disabled") == "false":
        page.press("#next", "Enter")
    expect(page.locator("#ending")).to_contain_text("Proved")
    folded = shown.count()
    page.press("summary", "Enter")
    assert shown.count() > folded


def test_finding_the_slip(page, site, course):
    wrong = course.slip("ridge-gradient", 0).wrong
    page.goto(f"{site}/lesson/ridge-gradient/slip")
    page.locator(f'.suspect:not([data-number="{wrong}"]) button').first.press("Enter")
    expect(page.get_by_text("That one holds")).to_be_visible()
    page.get_by_role("button", name=f"Line {wrong} is wrong").press("Enter")
    expect(page.locator(".goal")).to_have_text(re.compile("Found it.*Counterexample", re.S))
    page.reload()
    expect(page.locator(".goal")).to_be_visible()


SHOWS_FIT = """(wanted) => {
  const text = document.querySelector("#figure-line .readout").textContent.replaceAll("−", "-");
  return text.match(/-?\\d+\\.\\d+/g).every((shown, k) => Math.abs(shown - wanted[k]) < 0.0051);
}"""


def test_figures_can_be_handled(page, site):
    page.goto(f"{site}/figures")
    page.wait_for_selector(".figure[data-ready]", timeout=120_000)
    line = page.locator("#figure-line")

    def expect_the_fit_of_the_points():
        labels = [handle.get_attribute("aria-label") for handle in line.locator(".handle").all()]
        x, y = np.array([re.findall(r"\d+(?:\.\d)?", label) for label in labels], float).T
        wanted = np.polyfit(x, y, 1)
        page.wait_for_function(SHOWS_FIT, arg=list(wanted))
        return round(wanted[0], 2), len(x)

    fits = [expect_the_fit_of_the_points()]
    ground = line.locator(".ground")
    line.locator(".handle").first.drag_to(ground, target_position={"x": 20, "y": 20})
    fits.append(expect_the_fit_of_the_points())
    ground.click(position={"x": 150, "y": 25})
    page.keyboard.press("ArrowRight")
    fits.append(expect_the_fit_of_the_points())
    assert len({w for w, _ in fits}) == 3 and fits[2][1] == fits[0][1] + 1

    for id in ("contours", "spectrum", "growing"):
        figure = page.locator(f"#figure-{id}")
        before = (
            figure.locator(".marks").first.inner_html(),
            figure.locator(".readout").inner_text(),
        )
        figure.locator("input[name=lam]").press("Home")
        assert figure.locator(".marks").first.inner_html() != before[0]
        assert figure.locator(".readout").inner_text() != before[1]

    residuals = []
    for _ in range(8):
        page.get_by_role("button", name="Next update").press("Enter")
        residuals.append(float(page.inner_text("#figure-descent .readout").split()[-1].rstrip(".")))
    assert residuals[-1] < residuals[0] / 2


@pytest.mark.parametrize(
    "path", ["", "lesson/simple-slope", "lesson/lasso-kkt/do", "lesson/lasso-kkt/slip"]
)
def test_a_page_fits_a_phone(page, site, path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{site}/{path}", wait_until="networkidle")
    if page.locator("#all").count():
        page.click("#all")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
