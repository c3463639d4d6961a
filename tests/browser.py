"""A real server and a real browser, driven as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from dash.testing.browser import Browser
from selenium import webdriver
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService, Keys

PATIENCE = 120
BUSY = ".status.running, .status.refining, [data-dash-is-loading=true], .drop-zone.sending"


def lacking(what):
    """A test that needs a browser or a tool is skipped without it, except in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require(program):
    return shutil.which(program) or lacking(f"{program} on the PATH")


def is_whole(download):
    return (
        not download.name.startswith(".")
        and download.suffix not in (".crdownload", ".part")
        and download.stat().st_size
    )


class Server:
    def __init__(self, *options, port=0):
        command = [
            sys.executable,
            "-m",
            "renalmap.dashboard.cli",
            "serve",
            "--no-browser",
            "--port",
            str(port),
            *options,
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.link = next(
            match[0] for line in self.process.stdout if (match := re.search(r"http://\S+", line))
        )
        self.port = urlsplit(self.link).port
        self.url = f"http://127.0.0.1:{self.port}"

    def stop(self):
        self.process.kill()
        self.process.communicate()


class Chromium(Browser):
    """Dash's test browser, on the Chromium and driver that are installed, so that nothing is downloaded."""

    def __init__(self, downloads):
        self.downloads = downloads
        super().__init__(
            "chrome", headless=True, percy_run=False, percy_finalize=False, wait_timeout=PATIENCE
        )

    def get_webdriver(self):
        driver = require("chromedriver")
        options = ChromeOptions()
        flags = "headless=new disable-gpu disable-dev-shm-usage disable-background-networking disable-component-update"
        for flag in [*flags.split(), "window-size=1280,860"]:
            options.add_argument(f"--{flag}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE", "performance": "INFO"})
        preferences = {"download.default_directory": str(self.downloads)}
        options.add_experimental_option(
            "prefs", preferences | {"profile.default_content_setting_values.automatic_downloads": 1}
        )
        return Chrome(options, ChromeService(driver))


class Firefox(Chromium):
    def get_webdriver(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox") or require("firefox-esr")
        for flag in ("--headless", "--width=1280", "--height=860"):
            options.add_argument(flag)
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(self.downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        return webdriver.Firefox(options, webdriver.FirefoxService(require("geckodriver")))


class Dashboard:
    def __init__(self, duo, server):
        self.duo, self.server, self.driver = duo, server, duo.driver
        self.driver.implicitly_wait(0)

    def open(self, address):
        self.driver.get(self.server.url + address)
        self.settle()

    def go(self, path):
        """By the sidebar's link, which keeps the settings and is quicker than a reload."""
        link = f"#sidebar a[href='{path}']"
        self.click(link)
        self.until(lambda: self.text("#page h1") == self.text(link))
        self.settle()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, f"gave up waiting; the page reads:\n{self.text('body')}"
            time.sleep(0.05)
        return found

    def has(self, selector):
        return self.driver.execute_script("return !!document.querySelector(arguments[0])", selector)

    def settle(self):
        """Wait until the page has been idle for a moment."""
        self.until(lambda: self.has("#page h1"))
        self.until(lambda: all(time.sleep(0.1) or not self.has(BUSY) for _ in range(4)))

    def text(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText ?? e.textContent)"
        return "\n".join(self.driver.execute_script(script, selector))

    def find(self, selector):
        self.until(lambda: self.has(selector))
        element = self.duo.find_element(selector)
        self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", element
        )
        return element

    def click(self, selector):
        self.until(lambda: self.find(selector).is_displayed())
        self.find(selector).click()

    def press(self, *keys, holding=None):
        """Real keys, sent to whatever has the focus."""
        actions = ActionChains(self.driver)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(150):
            if self.has(f":is({selector}):focus"):
                return
            self.press(Keys.TAB)
        pytest.fail(f"Tab does not reach {selector}")

    def choose(self, setting, label):
        self.click(f"[data-setting={setting}] .dash-dropdown")
        script = """return [...document.querySelectorAll(".dash-dropdown-content .dash-options-list-option")]
            .find(option => option.textContent === arguments[0])"""
        self.until(lambda: self.driver.execute_script(script, label)).click()

    def drag(self, setting, fraction, *, jump=False):
        """Drag a slider's handle to this fraction of its track, or click there."""
        track = self.find(f"[data-setting={setting}] .dash-slider-track")
        mouse = ActionChains(self.driver)
        if not jump:
            mouse.click_and_hold(self.find(f"[data-setting={setting}] [role=slider]"))
        mouse.move_to_element_with_offset(track, round((fraction - 0.5) * track.size["width"]), 0)
        (mouse.click() if jump else mouse.release()).perform()

    def upload(self, zone, paths):
        self.find(f"#{zone}-zone input[type=file]").send_keys("\n".join(map(str, paths)))

    def download(self, selector):
        """Click, and return the file that the browser saves."""
        before = set(self.duo.downloads.iterdir())
        self.click(selector)
        return self.until(lambda: next(filter(is_whole, set(self.duo.downloads.iterdir()) - before), None))

    def traces(self, figure):
        """The name and points of each trace that a figure shows, less its legend's keys."""
        script = """return (document.querySelector(`#${arguments[0]} .js-plotly-plot`)?._fullData ?? [])
            .filter(t => t.x?.[0] !== null)
            .map(t => ({name: t.name, x: [...t.x ?? []], y: [...t.y ?? []]}))"""
        return self.driver.execute_script(script, figure)

    @property
    def query(self):
        pairs = parse_qs(urlsplit(self.driver.current_url).query).items()
        return {name: values[0] if len(values) == 1 else values for name, values in pairs}

    def console_errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def outside_requests(self):
        events = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        urls = (
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        )
        return [
            url for url in urls if url.startswith(("http", "ws")) and urlsplit(url).hostname != "127.0.0.1"
        ]
