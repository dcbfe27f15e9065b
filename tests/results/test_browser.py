import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import zsda_tune
from tests.helpers import DIGITS, Project, mlflow_runs, program
from zsda_tune.tracking.ui import serve

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("browser") / "project")
    search = {"cotraining.lambda_diff": [0.1, 1], "classifier.lr": [0.001, 0.01]}
    path = project.write(method="shift_transfer", preset="smoke", task=DIGITS, search=search, sampler="grid")
    project.search(path)
    zsda_tune.sweep(path, home=project.home.folder)  # nothing is left to run, so this only fills MLflow
    return project


@pytest.fixture
def page():
    """Whatever the page asks of another host is refused, and noted in `page.failed`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program(os.environ.get("CHROMIUM", "chromium")))
        opened = browser.new_page(viewport={"width": 1500, "height": 900})
        opened.failed = []
        opened.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), lambda route: route.abort())
        opened.on("requestfailed", lambda request: opened.failed.append(request.url))
        yield opened
        browser.close()


def test_the_report_opens_offline_with_the_answer(study, page):
    page.goto(zsda_tune.report("study", home=study.home.folder).as_uri())
    expect(page.locator("h2").first).to_contain_text(f"Best: trial {study.record().ranked()[0].number}")
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) > 10 and all(widths) and not page.failed


def test_trials_can_be_compared_in_mlflow(study, page):
    with serve(study.home, None, 0) as (link, _):
        page.goto(link)
        expect(page.get_by_role("columnheader").filter(has_text="score").first).to_be_visible()
        for number in (0, 1):
            page.get_by_role("row").filter(has_text=f"trial {number}").locator("input[type=checkbox]").first.check()
        page.get_by_role("button", name="Compare", exact=True).click()
        expect(page.get_by_text("Comparing 2 Runs")).to_be_visible()
        expect(page.locator(".parcoords .y-axis").first).to_be_visible()

        run = mlflow_runs(study.home)[2][0].info
        page.goto(f"{link.partition('#')[0]}#/experiments/{run.experiment_id}/runs/{run.run_id}/artifacts")
        page.get_by_text("cogan_real_then_synthesised.png").first.click()
        expect(page.locator("img[src^='data:image'], img[src^='blob:']").last).to_be_visible()
