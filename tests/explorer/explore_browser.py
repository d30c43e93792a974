"""Drives the explorer's page in headless Chromium or Firefox, for the tests and the benchmark."""

import json
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {
    "chromium": ("chromium", "chromedriver"),
    "firefox": ("firefox firefox-esr", "geckodriver"),
}
MISSING = {
    "chromium": "Chromium is not installed (Debian: chromium and chromium-driver)",
    "firefox": "Firefox is not installed (Debian: firefox-esr; conda-forge: geckodriver)",
}
_LOCAL = ("data:", "blob:")
_WHEN_DRAWN = """
const done = arguments[0];
const look = () =>
  document.querySelector("main").ariaBusy === "false" ? done() : setTimeout(look, 2);
look();
"""
_SET = """
for (const [name, text] of Object.entries(arguments[0])) {
  const control = [...document.querySelectorAll(".control")].find((c) => c.dataset.name === name);
  const field = control.querySelector("input, select");
  field.value = text;
  field.dispatchEvent(new Event("input"));
}
"""
_SHOWN = """
const all = (selector, inside = document) => [...inside.querySelectorAll(selector)];
const text = (selector) => document.querySelector(selector).textContent;
const table = (selector, entry) => Object.fromEntries(all(selector).map(entry));
return {
  orders: all("#orders tr:has([data-latex])").map((row) =>
    all("[data-latex]", row).map((cell) => cell.dataset.latex)),
  numbers: table("#numbers dd", (value) => [value.dataset.key, value.textContent]),
  fields: table(".control", (c) => [c.dataset.name, c.querySelector("input, select").value]),
  captions: table("figure", (f) => [f.dataset.chart, f.querySelector("figcaption").textContent]),
  regimes: all(".regime").map((regime) => regime.ariaCurrent === "true"),
  command: text("#command"),
  notice: text("#notice"),
  problems: table(".control:has(.problem:not(:empty))", (c) =>
    [c.dataset.name, c.querySelector(".problem").textContent]),
};
"""


def is_installed(name):
    return all(map(_found, PROGRAMS[name]))


def _found(names):
    return next(filter(None, map(shutil.which, names.split())), None)


class Browser:
    """What the two have in common. No name resolves in either, so nothing can be fetched."""

    def __init__(self, driver, downloads):
        self.driver, self.run, self.downloads = driver, driver.execute_script, Path(downloads)

    def open(self, path, fragment="", width=1400, height=1200):
        self.driver.get("about:blank")
        self.resize(width, height)
        self.driver.get(path.as_uri() + fragment)
        return self.shown()

    @property
    def page(self):
        return self.driver.current_url.partition("#")[0]

    def visit(self, path):
        """As `open`, but a page that is already there is only reset, which is quicker."""
        if self.page != path.as_uri():
            return self.open(path)
        self.find("#reset").click()
        return self.shown()

    def shown(self):
        """What the page says, once it has been drawn."""
        self.driver.execute_async_script(_WHEN_DRAWN)
        return self.run(_SHOWN)

    def set(self, values):
        self.run(_SET, {name: str(value) for name, value in values.items()})
        return self.shown()

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def slider(self, name):
        return self.find(f'[data-name="{name}"] [type="range"]')

    def field(self, name):
        return self.find(f'[data-name="{name}"] [type="text"]')

    def saved(self, chart, suffix):
        """The file that a chart's button saves."""
        path = self.downloads / f"{chart}.{suffix}"
        path.unlink(missing_ok=True)
        self.find(f"[data-chart={chart}] [data-save={suffix}]").click()
        WebDriverWait(self.driver, 30, 0.02).until(lambda _: path.exists() and path.stat().st_size)
        return path

    def copied(self, what):
        """What a button copies, read once the page says so: Firefox refuses a read mid-write."""
        self.find(f"#copy-{what.lower()}").send_keys(Keys.ENTER)
        line = self.find("#copied")
        WebDriverWait(self.driver, 30, 0.02).until(lambda _: line.text == f"Copied the {what}.")
        return self.clipboard()

    def clipboard(self):
        return self.run("return navigator.clipboard.readText()")

    def address(self):
        """The page's address, once it has caught up with the controls."""
        self.driver.execute_async_script("setTimeout(arguments[0], 200)")
        return self.driver.current_url


class Chromium(Browser):
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location, driver = map(_found, PROGRAMS["chromium"])
        for flag in ("headless=new", "host-resolver-rules=MAP * ~NOTFOUND"):
            options.add_argument(f"--{flag}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # The sandbox can't start as root.
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(webdriver.Chrome(options, webdriver.ChromeService(driver)), downloads)
        saving = {"behavior": "allow", "downloadPath": str(downloads)}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def clipboard(self):
        self.driver.set_permissions("clipboard-read", "granted")
        return super().clipboard()

    def messages(self):
        """The console's messages since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """What has been asked for since the last call, apart from data in the page itself."""
        log = self.driver.get_log("performance")
        events = [json.loads(entry["message"])["message"] for entry in log]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        addresses = [event["params"]["request"]["url"] for event in sent]
        return [address for address in addresses if not address.startswith(_LOCAL)]


class Firefox(Browser):
    def __init__(self, downloads):
        options = webdriver.FirefoxOptions()
        options.binary_location, driver = map(_found, PROGRAMS["firefox"])
        options.add_argument("-headless")
        options.enable_bidi = True
        for name, value in {
            "network.dns.disabled": True,
            "fission.autostart": False,  # or most pages would start a process of their own
            "dom.ipc.processPrelaunch.enabled": False,
            "dom.events.testing.asyncClipboard": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
        }.items():
            options.set_preference(name, value)
        super().__init__(webdriver.Firefox(options, webdriver.FirefoxService(driver)), downloads)
        self._logged = []
        self.driver.script.add_console_message_handler(self._logged.append)
        self.driver.script.add_javascript_error_handler(self._logged.append)

    def resize(self, width, height):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def messages(self):
        return [self._logged.pop(0).text for _ in range(len(self._logged))]

    def requests(self):
        """What the present page has asked for, apart from data in the page itself."""
        addresses = self.run("return performance.getEntriesByType('resource').map((e) => e.name)")
        return [self.page, *(address for address in addresses if not address.startswith(_LOCAL))]
