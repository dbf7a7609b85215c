"""The HTML page, in Chromium."""

from pathlib import Path

import pytest
from support.browser import Browser
from support.graphs import layers, network
from support.program import PROJECT, run

RESNET = PROJECT / "samples/resnet.py"
SCENE = "document.getElementById('scene')"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def page(browser, write):
    """Opens a model's page, which must then ask for nothing and log nothing."""

    def open_page(*arguments):
        assert run("graph", *arguments, "-o", "net.html").status == 0
        browser.open(Path("net.html").resolve())
        return browser

    yield open_page
    requests = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
    assert requests == [Path("net.html").resolve().as_uri()]
    assert not browser.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")


def box(heading, part="rect"):
    headings = "[...document.querySelectorAll('.box > text')]"
    found = f"{headings}.find((text) => text.textContent.startsWith({heading!r}))"
    return f"{found}.parentNode.querySelector({part!r})"


def panel(browser):
    return browser.value("document.getElementById('panel').innerText")


def test_unfold_click_and_fold(page):
    browser = page(RESNET)
    assert "conv2" not in browser.value(f"{SCENE}.textContent")
    browser.click(box("0–2 Block", ".toggle"))
    browser.click(box("1 Block", ".toggle"))
    browser.click("document.getElementById('fit')")
    browser.click(box("conv2"))
    assert "layers.1.conv2" in panel(browser)
    assert "padding=1" in panel(browser)
    line = browser.value("document.querySelector('.here').textContent")
    assert line.split() == ["18", "out", "=", "self.conv2(out)"]
    browser.click(box("1 Block", ".toggle"))
    assert "conv2" not in browser.value(f"{SCENE}.textContent")


def test_search_unfolds_to_a_layer(page):
    browser = page(RESNET, "--depth", "1")
    browser.click("document.getElementById('search')")
    browser.type("layers.2.BN1")
    assert browser.value("document.querySelector('.selected').textContent").startswith("bn1")
    assert "resnet.py:17" in panel(browser)


def test_an_arrow_leads_to_its_ends(page):
    browser = page(RESNET, "--depth", "1")
    browser.click(f"{SCENE}.querySelector('.arrow .line')")
    assert browser.value("document.querySelectorAll('.followed').length") == 1
    browser.click("[...document.querySelectorAll('#panel button')].at(-1)")
    assert panel(browser).startswith("stem.0 Conv2d")


def test_pan_and_zoom(page):
    browser = page(RESNET)

    def matrix():
        return browser.value(f"[{SCENE}.getCTM().a, {SCENE}.getCTM().e]")

    scale, left = matrix()
    browser.mouse("mouseMoved", 20, 300)
    browser.mouse("mousePressed", 20, 300, button="left")
    browser.mouse("mouseMoved", 70, 300, button="left", buttons=1)
    browser.mouse("mouseReleased", 70, 300, button="left")
    assert matrix() == pytest.approx([scale, left + 50], abs=0.01)
    browser.value(f"{SCENE}.dispatchEvent(new WheelEvent('wheel', {{deltaY: 200, bubbles: true}}))")
    assert matrix()[0] < scale


def test_markup_stays_text(page, write):
    text = "</script><img src=a><!--卷积"
    browser = page(write(network(layers("a"), f"return self.a(x).f('{text}')")))
    browser.click(box("f("))
    assert f"'{text}'" in panel(browser)
    assert browser.value("document.images.length") == 0
