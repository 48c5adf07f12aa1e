"""The HTML report, in headless Chromium."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

import ascendsim
from ascendsim.targets import Target

PLOT = "document.getElementById('timeline')"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with api.sync_playwright() as playwright:
        # Chromium's sandbox cannot start as root.
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=os.geteuid() != 0)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's report. The test fails if the page logs an error or asks for anything but itself."""
    page, problems = browser.new_page(viewport={"width": 1280, "height": 1000}, offline=True), []
    address = (tmp_path / "out" / "report.html").as_uri()
    page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url == address or problems.append(request.url))

    def visit(result):
        result.save(tmp_path / "out")
        page.goto(address, timeout=120_000)
        page.wait_for_selector("body[data-ready]", timeout=120_000)
        return page

    yield visit
    page.close()
    assert not problems


def window(page):
    return page.evaluate(f"{PLOT}.layout.xaxis.range")


def bars(page):
    return page.evaluate(f"{PLOT}.data.filter(one => one.type == 'bar').flatMap(one => one.x).length")


def point(page, time_us, lane):
    """Where on the screen a time lies, in a lane of the first core."""
    box, (start, end) = page.locator("#timeline .nsewdrag").first.bounding_box(), window(page)
    bottom, top = page.evaluate(f"{PLOT}.layout.yaxis.range")
    return box["x"] + box["width"] * (time_us - start) / (end - start), box["y"] + box["height"] * (lane - top) / (
        bottom - top
    )


def test_hover_arrows_zoom_and_source(visit, by_hand):
    by_hand.explain()
    page = visit(by_hand)
    page.mouse.move(*point(page, 0.07, lane=1))
    hover = page.wait_for_selector(".hovertext").text_content()
    assert "DataCopy110 cycles from 0.011 µs" in hover and "core.data_copy(a, x[at:], TILE)" in hover
    arrows = page.evaluate(f"{PLOT}.data.find(one => one.name == 'arrows').x")
    assert any(arrows[at : at + 2] == pytest.approx([0.121, 0.123], abs=1e-4) for at in range(0, len(arrows), 3))

    page.mouse.move(*point(page, 0.1, lane=0))
    page.mouse.down()
    page.mouse.move(*point(page, 0.2, lane=0), steps=4)
    page.mouse.up()
    page.wait_for_function(f"() => {PLOT}.layout.xaxis.range[0] > 0")
    assert window(page) == pytest.approx([0.1, 0.2], abs=0.002)

    assert "Use double buffering" in page.inner_text("#advice") and "2.5 KiB of 192 KiB" in page.inner_text("#ub-map")
    assert page.locator("#roofline .point").count() == 1
    page.mouse.move(*point(page, 0.13, lane=2))
    page.wait_for_selector(".hovertext:has-text('Muls')")
    page.wait_for_timeout(400)  # or the drag and this would be a double click
    page.mouse.click(*point(page, 0.13, lane=2))
    assert "core.muls(b, a, 2.0, TILE)" in page.wait_for_selector("tr:target").inner_text()


def test_a_long_run_draws_only_what_can_be_seen(visit, run_add):
    page = visit(run_add(cores=48, tiles=150, tile=128, timing_only=True))
    assert 50 < bars(page) < 600
    page.click("#whole")
    assert window(page)[0] == 0 and bars(page) < 1000
    assert page.evaluate(f"{PLOT}.data.some(one => one.fill == 'toself')")
    for words in ("3-5", "48"):  # there is no core 48
        page.fill("#cores", words)
        page.press("#cores", "Enter")
        assert page.locator(".ytick:has-text('Core')").all_text_contents() == ["Core 3", "Core 4", "Core 5"]
    box = page.locator("#overview").bounding_box()
    page.click("#overview", position={"x": 300, "y": box["height"] * 20.5 / 48})
    assert page.input_value("#cores") == "3, 4, 20"


def test_names_and_source_stay_text_in_the_report_of_a_hang(visit, tmp_path):
    markup = "</script><b id=leak>粗体</b> &amp; {{ 7 * 7 }}"
    path = tmp_path / "a <b>核 & 100%d.py"
    path.write_text(
        "import numpy as np, ascendsim\n"
        "def stuck(core, x):\n"
        "    a = core.buffer(np.float32, 64)\n"
        "    core.data_copy(a, x, 64)  # <b>&amp;\n"
        f"    yield core.wait_flag(ascendsim.MTE2, ascendsim.V, 0)  # {markup}\n"
        "def launch():\n"
        "    return ascendsim.Launch(stuck, np.ones(64, np.float32))\n",
        encoding="utf-8",
    )
    chip = ascendsim.load_chip()
    with Target(path).launched({}, chip) as launch:
        result = ascendsim.run(launch, strict=False)
    page = visit(ascendsim.Result(replace(result.run, name="</title><b id=leak>$x^$")))
    assert page.locator("#leak").count() == 0 and page.inner_text("h1") == "</title><b id=leak>$x^$"
    assert markup in page.inner_text("#findings") and markup in page.inner_text(".listing tr.error")
    load = result.trace.query("op == 'DataCopy'")
    page.mouse.move(*point(page, np.mean([load.start, load.end]) / chip.clock_mhz, lane=1))
    hover = page.wait_for_selector(".hovertext").text_content()
    assert f"{path.name}:4" in hover and "# <b>&amp;" in hover
