"""The explorer in a real headless Chromium."""

import os
import re
import shutil
from urllib.parse import urlencode

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
PATIENCE_MS = 60_000
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[*FLAGS.split(), "--disable-sync"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """It must end with no error on its console, having asked only loopback."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def settled(page):
    expect(page.locator("[data-job], [aria-busy], [data-embed]:empty")).to_have_count(0)


def test_from_upload_through_explanation_and_correction_to_download(serve, page, examples):
    page.goto(serve(examples / "lake", patience=0.8).address)
    page.get_by_role("link", name="Search with your own table").click()
    page.get_by_label("Drop a file here").set_input_files(examples / "university_report.csv")
    rankings = page.get_by_role("row").filter(has=page.get_by_role("link", name="university_rankings.csv"))
    rankings.get_by_role("link", name="equivalent Name").click()

    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile("University.*equivalent.*Name"))
    expect(page.locator(".steps")).to_contain_text("values shared")
    page.get_by_role("radio", name="broader").check()
    page.get_by_role("button", name="Save the correction").click()
    expect(page.get_by_role("status")).to_contain_text("recorded in your corrections")

    page.get_by_role("link", name="Tables that fill university_report.csv").click()
    page.get_by_role("navigation", name="Filter by relation").get_by_role("link", name="broader").click()
    expect(page.locator(".tk-grid")).not_to_contain_text("equivalent")
    expect(rankings.get_by_role("link", name="broader Name")).to_be_visible()

    page.get_by_role("link", name="Assemble the table").click()
    expect(page.locator("#preview")).to_be_visible()
    page.get_by_role("button", name="Untick all").click()
    page.locator("[type=checkbox][value='university_rankings.csv']").check()
    page.get_by_label(re.compile("^Rows")).and_(page.locator("select")).select_option("add")
    page.get_by_role("button", name="Assemble again").click()
    expect(page.get_by_text("You chose 1")).to_be_visible()
    assert page.url.endswith("&source=university_rankings.csv&rows=add")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == "university_report-assembled.csv"
    own, names = pl.read_csv(examples / "university_report.csv"), pl.read_csv(examples / "lake/university_rankings.csv")
    table = pl.read_csv(download.value.path())
    assert table.columns == own.columns and set(table["University"]) == {*own["University"], *names["Name"]}
    with page.expect_download() as download:
        page.get_by_role("link", name="SQL").click()
    assert "university_rankings.csv" in download.value.path().read_text("utf-8")


def test_by_keyboard_from_a_name_to_a_scatter_plot(client, page):
    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return page.keyboard.press("Enter")
        pytest.fail(f"{selector} cannot be reached")

    page.goto(f"{client.address}/domains")
    page.keyboard.press("/")
    page.keyboard.type("city_crime\n")
    page.wait_for_url("**/find?q=city_crime")
    tab_to("main a[href*=city_crime]")
    page.wait_for_url("**/table?*")
    settled(page)
    tab_to("svg a[href^='/pair']")
    page.wait_for_url("**/pair?*")
    expect(page.locator("main figure")).to_be_visible()


def test_users_text_stays_text_even_on_a_phone_in_the_dark(serve, page, hostile_lake):
    client, table = serve(hostile_lake), {"table": "first & 'one'.csv"}
    label, size, script = "<b>label</b>", 'size "<10"', '<script>document.title="changed"</script>'
    pages = [
        ("/", {}, "{{ 6+1 }} 100%.csv"),
        ("/table", table, script),
        ("/pair", table | {"left": label, "right": "=1+1"}, "<i>sale</i>"),
        ("/pair", table | {"left": size, "right": label}, "<i>sale</i>"),
        ("/find", {"q": "<i>sale</i>"}, label),
        ("/domains", {}, "Domains"),
        ("/search", {"columns": f"{label},{size}"}, label),
        ("/why", table | {"column": label, "other_table": "{{ 6+1 }} 100%.csv"}, label),
        ("/assemble", table, script),
    ]
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for path, query, shown in pages:
        page.goto(f"{client.address}{path}?{urlencode(query)}")
        settled(page)
        assert shown in page.locator("main").text_content(), path
        assert not page.locator("main script, main i, main b:text-is('label')").count(), path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    assert max(map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor")))) < 60


def test_a_dropped_file_shows_progress_and_can_be_stopped(serve, page, examples, held_up):
    client = serve(examples / "lake", patience=0.3)
    release, ended = held_up("search")
    page.goto(f"{client.address}/search")
    expect(page.locator(".drop")).to_be_visible()
    page.wait_for_load_state()
    page.evaluate(DROP, ["towns.csv", "City,Safety Index\nOslo,3\n"])
    expect(page.get_by_text("Counting sheep: 3 of 10")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    assert ended.wait(30)
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    release.set()
    expect(page.locator(".tk-grid")).to_contain_text("city_safety.csv")


def test_the_token_is_in_no_address_or_referrer(serve, page, examples):
    client, sent = serve(examples / "lake", token="a-token-made-for-this-test"), []
    page.on("request", lambda request: sent.append(f"{request.url.partition('#')[0]} {request.headers}"))
    page.goto(client.explorer.settings.entrance(client.port), wait_until="commit")
    expect(page.get_by_role("link", name="city_safety.csv").first).to_be_visible()
    settled(page)
    assert page.url == f"{client.address}/" and not any("a-token" in line for line in sent)
