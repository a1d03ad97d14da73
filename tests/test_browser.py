"""The report, as a reader meets it in Chromium."""

import base64
import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import gbs_dist
from gbs_dist.jobs.records import CellRecords

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<img src=x onerror=alert(1)></script>"


def tagged(size, tag):
    if size == 5:
        raise ValueError(f"no luck with {tag}")
    return np.eye(size)[:, 1:]


JOB = {
    "measures": "gbs,beta,beta_star,optimal",
    "grid": [
        {"family": "disjunction", "d": [4, 5, 6], "m": [1, 2]},
        {"family": "box", "d": 2, "radius": ["1x2", "2"]},
        {"family": "thresholds", "n": 10, "noise": {"p": 0.1, "delta": 0.01}},
        {"family": tagged, "size": [3, 4, 5], "tag": MARKUP},
        {"family": "random", "n": 6, "tests": 4, "seed": range(250), "measures": "first"},
    ],
}


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        assert not os.environ.get("CI"), "this needs chromium"
        pytest.skip("needs chromium")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # as whom its sandbox does not start
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=OFFLINE, chromium_sandbox=not is_root
        )


@pytest.fixture
def visit(browser):
    """Open a folder's report. It must not fail, raise a dialog or fetch anything."""
    pages, faults = [], []

    def opened(folder, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: faults.append(error))  # noqa: PLW0108
        page.on("dialog", lambda dialog: faults.append(dialog.dismiss()))
        page.on("request", lambda one: one.url[:5] in ("file:", "data:") or faults.append(one.url))
        page.goto((folder / "report.html").as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    folder = gbs_dist.run(JOB, tmp_path_factory.mktemp("grid"), workers=0).folder
    gbs_dist.report(folder)
    return folder


@pytest.fixture(scope="module")
def hunt(tmp_path_factory):
    keys = {"kind": "hunt", "n": 6, "tests": 4, "objective": "ml-lemma-3.1", "evaluations": 16}
    return gbs_dist.run(keys | {"seed": 77}, tmp_path_factory.mktemp("hunt"), workers=0).folder


@pytest.fixture(scope="module")
def census(tmp_path_factory):
    keys = {"kind": "census", "hypotheses": 3}
    return gbs_dist.run(keys, tmp_path_factory.mktemp("census"), workers=0).folder


def rows(page):
    """Those of the table of results, by the headings that are in view."""
    heads = page.locator("#cells th:visible").all_text_contents()
    cells = page.locator("#cells tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return [dict(zip(heads, row, strict=True)) for row in cells]


def sources(page):
    return [row["source"] for row in rows(page)]


def follow(page, claim, verdict):
    page.click(f"a[data-claim='{claim}'][data-verdict={verdict}]")
    expect(page.locator("#chosen")).to_contain_text(f"{claim} is “{verdict}”")


def plots(page):
    """Those in view, each of which the browser must be able to draw."""
    found = {}
    for image in page.locator("#plots img").all():
        if not image.evaluate("image => image.checkVisibility()"):
            continue
        image.scroll_into_view_if_needed()
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
        svg = base64.b64decode(image.get_attribute("src").split(",")[1]).decode()
        found[image.get_attribute("data-name")] = svg
    return found


def test_every_count_leads_to_its_problems(visit, grid):
    page, job = visit(grid), gbs_dist.load(grid)
    results = list(job.results())
    for claim in ("ml-lemma-3.1", "ml-theorem-3.2", "ml-box-k"):
        for verdict in job.summary["claims"][claim]:
            follow(page, claim, verdict)
            named = [one.source for one in results if one.verdicts.get(claim) == verdict]
            assert sources(page) == named
    follow(page, "ml-box-k", "violated")
    expect(page.locator("#results")).to_be_in_viewport()
    first = rows(page)[0]
    assert [first[key] for key in ("source", "computed", "stated")] == [
        *("box:d=2,radius=1x2", "k is 3", "k = 5")
    ]
    expect(page.locator("#violations")).to_contain_text("box:d=2,radius=1x2")
    page.click("#all")
    assert len(rows(page)) == 200 and "stated" not in rows(page)[0]


def test_the_table_has_the_gap_the_ratio_the_bounds_and_the_noise(visit, grid):
    table = {row["source"]: row for row in rows(visit(grid))}
    row = table["thresholds:n=10"]
    wanted = ("worst_max", "tie_gap", "worst_ratio", "ml-theorem-3.2", "noise_p", "noise_delta")
    assert [row[name] for name in wanted] == ["4", "0", "1", "5", "1/10", "1/100"]
    assert table[f"tagged:size=3,tag={MARKUP}"]["ml-theorem-3.2"] == "vacuous"


def test_sorting_takes_in_the_rows_that_are_not_shown(visit, grid):
    page = visit(grid)
    page.click("th[data-column=worst_max]")
    assert rows(page)[0]["worst_max"] == "2" and rows(page)[-1]["worst_max"] == ""
    page.click("th[data-column=source]")
    page.click("th[data-column=source]")
    assert sources(page)[0] == "thresholds:n=10" and sources(page)[3].endswith("seed=249")
    page.click("#more")
    assert len(rows(page)) == 261


def test_the_filter_agrees_with_its_box_after_back(visit, grid, census):
    page, wanted = visit(grid), [f"disjunction:d={d},m=2" for d in (4, 5, 6)]
    page.fill("#filter", " M=2  DISJ")
    assert sources(page) == wanted
    for leave in (
        lambda: page.goto((census / "report.html").as_uri()),
        lambda: follow(page, "ml-box-k", "violated"),
    ):
        leave()
        expect(page.locator("#filter")).to_have_value("")
        page.go_back()
        expect(page.locator("#filter")).to_have_value(" M=2  DISJ")
        assert sources(page) == wanted


def test_the_header_and_first_column_stay_in_view(visit, grid):
    page = visit(grid, viewport={"width": 390, "height": 700})
    box = page.locator(".scroll:has(#cells)")
    box.evaluate("box => { box.scrollIntoView(); box.scrollTo(1e6, 1e6); }")
    assert box.evaluate("box => box.scrollLeft > 500 && box.scrollTop > 500")
    expect(page.locator("#cells th").last).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#cells tbody tr").last.locator("td").first).to_be_in_viewport(ratio=0.9)


def test_the_reader_chooses_the_family_and_the_x_axis(visit, grid):
    page = visit(grid)
    page.select_option("[name=family]", "disjunction")
    shown = plots(page)
    assert list(shown) == ["depth-disjunction", "slack-disjunction", "heat-disjunction", "lemma"]
    assert "m=2" in shown["depth-disjunction"] and "log scale" in shown["depth-disjunction"]
    page.select_option("[name=x]:visible", "m")
    assert "d=6" in plots(page)["slack-disjunction-by-m"]
    assert "depth-disjunction" not in plots(page)


def test_failed_cells_are_named_and_their_text_stays_text(visit, grid):
    page = visit(grid)
    expect(page.locator("#failed li")).to_have_text(
        f"tagged:size=5,tag={MARKUP}: tagged raised ValueError: no luck with {MARKUP}"
    )
    assert "only 261 of the job's 262 cells" in plots(page)["lemma"]


def test_a_running_job(visit, tmp_path, monkeypatch):
    def deliver(records, *cell, usual=CellRecords.deliver):
        usual(records, *cell)
        if records.ended == 3:
            (tmp_path / "seen").mkdir()
            shutil.copy(gbs_dist.report(tmp_path / "out")[0], tmp_path / "seen")

    def same_tables(size, copy):
        return np.eye(size)

    job = {
        "measures": "gbs",
        "grid": [{"family": same_tables, "copy": [1, 2], "size": [3, 4, 5, 6]}],
    }
    monkeypatch.setattr(CellRecords, "deliver", deliver)
    gbs_dist.run(job, tmp_path / "out", workers=0)
    page = visit(tmp_path / "seen")
    expect(page.locator("body")).to_contain_text("6 exact, 2 not reached")
    expect(page.locator("body")).to_contain_text("The job has not ended")
    follow(page, "nowak-linear-search", "holds")
    page.fill("#filter", "COPY=2")
    assert [row["computed"] for row in rows(page)] == [f"worst_max is {at}" for at in (2, 3, 4)]
    depth = plots(page)["depth-same_tables"]
    assert "copy=1" in depth and "copy=2" in depth and "only 6 of the job's 8 cells" in depth


def test_a_hunt_and_a_census_explain_themselves(visit, hunt, census):
    page = visit(hunt)
    expect(page.locator("body")).to_contain_text("the stated bound over beta_star")
    expect(page.locator("tr", has_text="seed")).to_contain_text("77")
    page.click("td summary")
    expect(page.locator("td.yes").first).to_be_visible()
    page = visit(census)
    expect(page.locator("body")).to_contain_text("16 classes are skipped, for having rows that")
    follow(page, "nowak-linear-search", "holds")
    expect(page.locator("#chosen")).to_contain_text("This page holds 7 of those 64")


def test_at_phone_width_and_in_dark_mode(visit, grid, hunt, census):
    for folder in (grid, hunt, census):
        page = visit(folder, viewport={"width": 360, "height": 700}, color_scheme="dark")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for selector in ("body", "#cells th", "#cells td"):
            expect(page.locator(selector).first).to_have_css("background-color", "rgb(17, 17, 17)")
            expect(page.locator(selector).first).to_have_css("color", "rgb(226, 232, 240)")
