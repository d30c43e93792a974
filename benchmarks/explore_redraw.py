"""The explorer's time to redraw after a slider moves, in headless Chromium."""

import statistics
import sys
import tempfile
from pathlib import Path

import ratecalc

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests/explorer"))
import explore_browser  # noqa: E402

TARGET_MS = 50
TARGET_BYTES = 2_000_000
MOVES = 6
HEIGHT = 2400
PAGES = {
    "the paper's bound": {},
    "with a sweep, at n = 1e100": {"run": ROOT / "tests/fixtures/run-v1", "n": "1e100"},
    "three regimes": {"formula": "h^(4r) + 1/(n^2 h^d) + 1/n", "over": "h"},
    "eight regimes": {"formula": "h^a + 1/(n h^b) + 1/(n^2 h^c) + n^(-q)", "over": "h"},
    "two variables and a constraint": {
        "formula": "A/N^alpha + B/D^beta",
        "over": "N,D",
        "large": "C",
        "subject_to": "6 N D = C",
    },
    "a bound for all values": {
        "formula": "r/(eta T) + b eta + c eta^2",
        "over": "eta",
        "subject_to": "eta <= 1/L",
    },
    "an exponential rate": {"formula": "exp(-2 pi d/h) + exp(-alpha n h)", "over": "h"},
    "a finite end": {"formula": "B/(1-gamma) + T sqrt(1-gamma)", "over": "gamma", "large": "T"},
    "a chain": {"chain": "federated-averaging"},
}
# From the input event until the frame with the new charts has been painted.
MOVE_EACH_SLIDER = """
const [moves, done] = arguments;
const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
const times = [];
for (const slider of document.querySelectorAll("[type=range]")) {
  const way = slider.value > slider.max / 2 ? -1 : 1;
  for (const step of [...Array(moves / 2).fill(way), ...Array(moves / 2).fill(-way)]) {
    await painted();
    const start = performance.now();
    slider.value = Number(slider.value) + step;
    slider.dispatchEvent(new Event("input"));
    do await painted();
    while (document.querySelector("main").ariaBusy === "true");
    times.push(performance.now() - start);
  }
}
done(times);
"""


def processor_ms(browser):
    """The processor time that the page's thread has used."""
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "ThreadTime")


def measure(browser, name, path):
    browser.open(path, height=HEIGHT)  # every chart is in view, so none waits
    browser.driver.execute_cdp_cmd("Performance.enable", {})
    before = processor_ms(browser)
    times = browser.driver.execute_async_script(MOVE_EACH_SLIDER, MOVES)
    processor = (processor_ms(browser) - before) / len(times)
    size = path.stat().st_size
    median, slow = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    print(
        f"{name}: {size / 1000:.0f} kB; median {median:.0f} ms, 90th percentile {slow:.0f} ms, "
        f"processor {processor:.0f} ms a move, over {len(times)} moves; "
        f"{slow / TARGET_MS:.2f}x the target, "
        + ("met" if slow <= TARGET_MS and size <= TARGET_BYTES else "MISSED")
    )


def main():
    if not explore_browser.is_installed("chromium"):
        sys.exit(explore_browser.MISSING["chromium"])
    with (
        tempfile.TemporaryDirectory() as folder,
        (browser := explore_browser.Chromium(folder)).driver,
    ):
        browser.driver.set_script_timeout(120)
        for name, options in PAGES.items():
            path = Path(folder, "page.html")
            path.write_text(ratecalc.explore(**options).render("html"), encoding="utf-8")
            measure(browser, name, path)


if __name__ == "__main__":
    main()
