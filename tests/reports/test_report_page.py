"""The HTML report, in headless Chromium."""

import re
import shutil

import pytest
from made_results import ODD, finding, result, save, without_flow
from playwright.sync_api import sync_playwright

from traces import healthy

MOST_BYTES = 5_000_000


@pytest.fixture(scope="module")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("there is no Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)


@pytest.fixture
def show(tab, tracevet, tmp_path):
    """Opens a command's page. It must raise no error, and ask for nothing but itself."""
    file = tmp_path / "page.html"
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.url == file.as_uri() or trouble.append(request.url),
    }

    def show(*arguments, fragment=""):
        done = tracevet(*arguments, f"--format=html={file}")
        assert done.status in (0, 1), done.err
        assert file.stat().st_size < MOST_BYTES
        tab.goto(file.as_uri() + fragment)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


@pytest.fixture
def matrix(tmp_path):
    known = {"reason": "a bug upstream"}
    failed = {"findings": [finding()], "log": "the last words", "detail": "Traceback"}
    results = [
        *[result("gemm", backend) for backend in ("cuda", "rocm")],
        result("graphs", "cuda", findings=[finding(severity="note")]),
        result("graphs", "rocm", "known-fail", known=known),
        result("streams", "cuda", findings=[finding(severity="warning")]),
        result("streams", "rocm", "fail", **failed),
        result("fork", "cuda", "crash"),
        result("fork", "rocm", "crash"),
        result("copies", "cuda", "unsupported"),
    ]
    return save(tmp_path / "r.json", results, planned=[{"backend": "rocm", "scenario": "copies"}])


def rows(page):
    return page.locator("tbody tr:visible th").all_inner_texts()


def opened(page):
    """The title of the one panel that is shown."""
    return page.locator("section:visible h2").inner_text().splitlines()[0].strip()


def test_the_matrix_filters_to_what_fails_or_differs(show, matrix):
    page = show("report", matrix)
    assert page.locator("thead th").all_inner_texts() == ["scenario", "cuda", "rocm"]
    assert rows(page) == ["gemm", "graphs", "streams", "fork", "copies"]
    page.locator("label", has_text="Fails").click()
    assert rows(page) == ["streams", "fork", "copies"]
    page.locator("label", has_text="Differs").click()
    assert rows(page) == ["graphs", "streams", "copies"]
    page.fill("#search", "GRA")
    assert rows(page) == ["graphs"]
    assert opened(page) == "graphs on cuda"
    assert page.get_by_role("status").inner_text() == "1 of 5 rows"


def test_a_cell_opens_to_its_findings_log_and_command(show, matrix):
    page = show("report", matrix)
    page.get_by_role("link", name="fail", exact=True).click()
    assert opened(page) == "streams on rocm"
    panel = page.locator("section:visible")
    panel.get_by_text("Log").click()
    for words in ("error[flow-paired]", "the last words", "tracevet run --backend rocm streams"):
        assert words in panel.inner_text()
    panel.get_by_role("button", name="Copy").click()
    assert page.evaluate("getSelection().toString()") == "tracevet run --backend rocm streams"

    page.get_by_role("link", name="known-fail").click()
    assert "a bug upstream" in panel.inner_text()
    assert page.url.endswith("#rocm/graphs")
    page.get_by_role("link", name="missing").click()
    assert "No result" in panel.inner_text()


def test_the_page_opens_on_the_causes_and_choosing_one_filters_the_matrix(show, tmp_path):
    no_flow = {"findings": [finding(code="no-start")]}
    early = {"findings": [finding("launch-before-work", code="early")]}
    results = [
        result("healthy"),
        result("clock", status="fail", **early),
        *[result(name, status="fail", **no_flow) for name in ("gemm", "graphs")],
    ]
    page = show("report", save(tmp_path / "r.json", results))

    causes = page.locator("#causes label")
    assert causes.first.bounding_box()["y"] < page.locator("#matrix").bounding_box()["y"]
    assert opened(page) == "gemm on cpu"
    causes.filter(has_text="launch-before-work").click()
    assert (rows(page), opened(page)) == (["clock"], "clock on cpu")
    causes.filter(has_text="flow-paired").click()
    assert (rows(page), opened(page)) == (["gemm", "graphs"], "gemm on cpu")
    page.locator("label", has_text="All").click()
    assert len(rows(page)) == len(results)


def test_a_link_names_a_cell(show, matrix):
    assert opened(show("report", matrix, fragment="#cuda/fork")) == "fork on cuda"


def test_all_of_it_works_by_keyboard(show, matrix):
    page = show("report", matrix)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.locator(":focus")

    press("Tab", "ArrowRight")
    assert rows(page) == ["streams", "fork", "copies"]
    assert press("/", "ArrowDown").get_attribute("href") == "#rocm/streams"
    press("ArrowDown", "ArrowLeft")
    assert opened(page) == "fork on cuda"
    press("Home", "ArrowUp", "ArrowRight")
    assert press("Enter").get_attribute("id") == "rocm/streams"
    assert press("Tab").inner_text() == "Copy"
    press("Tab", "Tab", "Enter")
    assert page.get_by_text("the last words").is_visible()
    cell = press("Escape")
    assert cell.get_attribute("href") == "#rocm/streams"
    assert cell.evaluate("link => getComputedStyle(link).outlineStyle") == "solid"
    assert press("Tab").get_attribute("id") == "rocm/streams"


def test_without_its_script_the_page_shows_everything(browser, tracevet, matrix, tmp_path):
    tracevet("report", matrix, "--format=html=page.html")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((tmp_path / "page.html").as_uri())
        assert page.locator("section:visible").count() == 10


COLOURS = """() => [...document.querySelectorAll("body *")]
  .filter((each) => each.checkVisibility() && each.firstChild?.data?.trim())
  .map((each) => {
    let under = each;
    while (getComputedStyle(under).backgroundColor === "rgba(0, 0, 0, 0)") under = under.parentNode;
    const ink = getComputedStyle(each)[each instanceof SVGElement ? "fill" : "color"];
    return [ink, getComputedStyle(under).backgroundColor];
  })"""


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_of_wcag_aa(show, tracevet, matrix, tmp_path, scheme):
    (tmp_path / "t.json").write_text(without_flow().text())
    tracevet("check", "t.json", "--format=json=checked.json")
    page = show("report", matrix, "checked.json", fragment="#cuda/t-json")
    page.emulate_media(color_scheme=scheme)
    pairs = {tuple(pair) for pair in page.evaluate(COLOURS)}
    assert len(pairs) > 8
    for ink, paper in pairs:
        darker, lighter = sorted([luminance(ink), luminance(paper)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (ink, paper)
        assert (luminance(ink) == lighter) == (scheme == "dark")


def picture_of(show, tmp_path, trace, rule):
    (tmp_path / "t.json").write_text(trace.text())
    picture = show("check", "t.json").locator("article", has_text=f"[{rule}]").get_by_role("img")
    bars = {
        lane.locator("title").text_content(): lane.locator("rect").bounding_box()
        for lane in picture.locator(".slice").all()
    }
    return picture, bars


def test_a_missing_arrow_is_drawn_between_launch_and_kernel(show, tmp_path):
    picture, bars = picture_of(show, tmp_path, without_flow(), "flow-paired")
    assert list(bars) == ["aten::mm", "cudaLaunchKernel", "sgemm"]
    op, call, kernel = bars.values()
    assert op["x"] < call["x"] < kernel["x"]
    assert kernel["width"] / call["width"] == pytest.approx(8 / 10, abs=0.01)
    arrow = picture.locator(".arrow.missing path").bounding_box()
    assert arrow["x"] == pytest.approx(call["x"], abs=6)
    assert arrow["x"] + arrow["width"] == pytest.approx(kernel["x"], abs=6)
    assert "an arrow is missing" in picture.get_attribute("aria-label")


def test_an_early_kernel_is_drawn_before_its_launch_however_long_the_operator(show, tmp_path):
    trace = healthy(1)
    trace.all[0].op["dur"] = 50_000
    trace.move(trace.all[0], -25)
    picture, bars = picture_of(show, tmp_path, trace, "launch-before-work")
    assert bars["sgemm"]["x"] + 50 < bars["cudaLaunchKernel"]["x"]
    assert picture.locator(".at-fault title").text_content() == "sgemm"
    assert picture.locator(".arrow:not(.missing)").count() == 1


def test_what_the_trace_lacks_has_a_stand_in(show, tmp_path):
    trace = healthy(5)
    trace.lose(trace.all[1])
    trace.remove(trace.all[3].call, trace.all[3].start)
    assert list(picture_of(show, tmp_path, trace, "launch-has-work")[1])[-1] == "no kernel"
    assert list(picture_of(show, tmp_path, trace, "work-has-launch")[1]) == ["no launch", "sgemm"]


def test_a_lone_event_is_drawn_beside_the_recording(show, tmp_path):
    trace = healthy()
    trace.op("late", ts=9_000_000)
    _, bars = picture_of(show, tmp_path, trace, "ts-in-window")
    assert list(bars) == ["late", "PyTorch Profiler (0)"]


def test_names_are_shown_and_not_run(show, tmp_path):
    trace = without_flow()
    trace.all[1].kernel["name"] = ODD
    picture, bars = picture_of(show, tmp_path, trace, "flow-paired")
    assert list(bars)[-1].startswith("<script>document.title='ran'</script><img src=x>&amp;")
    assert picture.page.title() == "tracevet: 1 fail"
    assert picture.page.locator("img").count() == 0


def test_traces_are_a_list_under_their_common_folder(show, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a.json").write_text(healthy(api="hip").text())
    (tmp_path / "logs/ab.json").write_text(without_flow().text())
    page = show("check", "logs", "--expect=kernel count=3")
    lines = [line.split() for line in page.locator("tr").all_inner_texts()]
    assert lines[0][:2] == ["trace", "logs/"]
    assert lines[1:] == [["a.json", "rocm", "pass"], ["ab.json", "cuda", "fail"]]
    assert opened(page) == "logs/ab.json on cuda"


def test_a_diff_is_a_table_that_filters(show, tmp_path):
    (tmp_path / "a.json").write_text(healthy(2).text())
    (tmp_path / "b.json").write_text(healthy(5).text())
    page = show("diff", "a.json", "b.json")
    page.keyboard.press("/")
    page.keyboard.type("gemm kernels")
    assert page.locator("tbody tr:visible td").all_inner_texts() == ["2", "5"]


def test_a_narrow_screen_does_not_scroll_sideways(show, matrix, tab):
    tab.set_viewport_size({"width": 380, "height": 700})
    try:
        assert show("report", matrix).evaluate("document.documentElement.scrollWidth") == 380
    finally:
        tab.set_viewport_size({"width": 1280, "height": 800})


def test_the_page_does_not_grow_with_the_trace(tracevet):
    def size(launches):
        trace = healthy(launches)
        trace.remove(*[launch.start for launch in trace.all])
        done = tracevet("check", "-", "--format=html", stdin=trace.text().encode())
        assert f"{launches} of {launches} kernel launches" in done.out
        return len(done.out)

    assert size(900) - size(9) < 200


def test_where_room_is_short_every_cell_opens_and_failures_are_whole(show, tmp_path):
    log = "a line of the log\n" * 800
    results = [result(f"test-{n}", log=log) for n in range(400)]
    results += [result(f"test-{n}", "rocm", "crash") for n in range(400)]
    results.append(result("last", status="fail", findings=[finding()], log=log))
    page = show("report", save(tmp_path / "r.json", results), fragment="#cpu/last")
    assert "leaves out" in page.locator(".notices").inner_text()
    assert page.locator("section:visible article").count() == 1
    assert page.locator("td a").count() == page.locator(".repeat").count() == 801


def test_however_much_fails_the_page_stays_small(tracevet, tmp_path):
    results = [result(f"{n}" + "<" * 200, status="fail", reason='"' * 300) for n in range(1500)]
    notices = [{"severity": "error", "message": f"{n}" + '"' * 900} for n in range(200)]
    done = tracevet("report", save(tmp_path / "r.json", results, notices=notices), "--format=html")
    assert len(done.out.encode()) < MOST_BYTES
    assert re.search(r"leaves out [\d,]+ rows", done.out)
