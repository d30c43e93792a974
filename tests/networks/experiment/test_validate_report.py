"""Stored sweeps and their reports, which need no torch."""

import json
import math
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ratecalc import InputError
from ratecalc.networks.experiment.folders import RunFolder
from ratecalc.networks.experiment.records import CalibrationTrial
from ratecalc.networks.experiment.schedule import SizeSchedule

ROOT = Path(__file__).parents[3]
STORED = ROOT / "tests" / "fixtures" / "run-v1"
SIZES = (1000, 8000, 64000)


def sweep_with_slopes(*slopes, oracle=-4 / 7, ratio=2):
    stored = RunFolder(STORED).read()
    runs = tuple(
        replace(
            stored.runs[0],
            n=n,
            seed=seed,
            excess_risk=ratio * (n / 1000) ** slope,
            oracle_risk=(n / 1000) ** oracle,
        )
        for n in SIZES
        for seed, slope in enumerate(slopes)
    )
    settings = replace(stored.settings, sizes=SIZES, seeds=len(slopes))
    return replace(stored, settings=settings, runs=runs)


def test_format_1_still_gives_the_report_that_was_stored_with_it():
    now, then = RunFolder(STORED).read().to_json(), json.loads((STORED / "result.json").read_text())
    for key in ("schema", "verdict", "calibration", "target"):
        assert now[key] == then[key]
    for new, old in zip(*([r["settings"], *r["runs"]] for r in (now, then)), strict=True):
        assert new.items() >= old.items()
    for key in ("predicted", "slope", "interval", "oracle_slope", "bound_slope", "size_constant"):
        assert now[key] == pytest.approx(then[key])
    assert now["runs"][0].keys() >= {"n", "seed", "excess_risk", "parameters", "depth"}
    assert (
        CalibrationTrial(**json.loads((STORED / "trials" / "W32-seed0.json").read_text())).W == 32
    )


@pytest.mark.slow
def test_a_stored_sweep_is_reported_again_without_torch(tmp_path):
    script = (
        "import sys; sys.modules.update(torch=None, joblib=None, rich=None, filelock=None);"
        "from ratecalc.commands import main; main(sys.argv[1:])"
    )
    arguments = ["validate", "--report", STORED, "--format=latex", "--figure", tmp_path / "a.pdf"]
    text = subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=ROOT, text=True)
    assert r"\begin{tabular}" in text and "subfamily" in text
    assert f"{json.loads((STORED / 'result.json').read_text())['slope']:.3f}" in text
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "mark"), [("a.svg", b"<svg"), ("a.PNG", b"\x89PNG")])
def test_the_figure_takes_its_format_from_its_name_and_is_not_replaced(run, tmp_path, name, mark):
    line = f"validate --report '{STORED}' --figure '{tmp_path / name}'"
    run(line)
    assert mark in (tmp_path / name).read_bytes()[:400]
    assert "add --force" in run(line, status=2)


@pytest.mark.parametrize("name", ["sweep.json", "calibration.json", "runs/n128-seed0.json"])
@pytest.mark.parametrize("content", ["", "[]", "{}", '{"settings": 3, "n": 1}'])
def test_a_damaged_file_is_named(run, tmp_path, name, content):
    folder = shutil.copytree(STORED, tmp_path / "run")
    (folder / name).write_text(content)
    assert f"can't read {name}" in run(f"validate --report '{folder}'", status=2)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("sweep.json", "architecture", '"DIFFERENCE"'),
        ("sweep.json", "B", "null"),
        ("sweep.json", "deviation", '"n/a"'),
        ("calibration.json", "margin", "null"),
        ("runs/n128-seed0.json", "parameters", '"many"'),
    ],
)
def test_a_field_of_the_wrong_kind_is_damage(run, tmp_path, name, key, value):
    path = shutil.copytree(STORED, tmp_path / "run") / name
    path.write_text(re.sub(f'"{key}": [^,\n]+', f'"{key}": {value}', path.read_text()))
    assert f"can't read {name}" in run(f"validate --report '{tmp_path / 'run'}'", status=2)


def test_an_unfinished_or_newer_folder_is_refused(tmp_path):
    folder = RunFolder(shutil.copytree(STORED, tmp_path / "run"))
    (folder.path / "runs" / "n512-seed1.json").unlink()
    with pytest.raises(InputError, match="can't read runs/n512-seed1"):
        folder.read()
    (folder.path / "sweep.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="has format 2"):
        folder.read()


def test_a_write_that_fails_midway_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def fill_the_disk(path, text, encoding):
        path.write_bytes(text[:10].encode())
        raise OSError(28, "No space left on device")

    folder = RunFolder(shutil.copytree(STORED, tmp_path / "run"))
    before = folder.read()
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        folder.store_fit(before.runs[0], {}, before.settings)
    assert folder.read() == before


@pytest.mark.parametrize(
    ("slopes", "verdict", "words"),
    [
        ((-0.56, -0.57, -0.58), "confirmed", "within 0.1"),
        ((-0.30, -0.31, -0.32), "slower", "does not refute"),
        ((-0.80, -0.81, -0.82), "faster", "does not contradict an upper bound"),
        ((-0.47, -0.57, -0.67), "inconclusive", "--seeds 7 or a wider range"),
        ((-0.372, -0.472, -0.572), "inconclusive", "would not settle it"),
    ],
)
def test_each_verdict_is_explained(slopes, verdict, words):
    result = sweep_with_slopes(*slopes)
    assert result.slope == pytest.approx(slopes[1])
    assert result.to_json()["verdict"] == verdict
    text = " ".join(result.render().split())
    assert f"Verdict: {verdict}." in text
    assert words in text
    assert result.consistent_with_bound == {"slower": False, "inconclusive": None}.get(
        verdict, True
    )


def test_a_right_slope_for_a_wrong_reason_is_flagged():
    slopes = -0.56, -0.57, -0.58
    assert sweep_with_slopes(*slopes).warnings == ()
    (far,) = sweep_with_slopes(*slopes, ratio=30).warnings
    assert "30 times the oracle's" in far
    (steep,) = sweep_with_slopes(*slopes, oracle=-0.7).warnings
    assert "oracle has slope -0.700" in steep
    result = sweep_with_slopes(*slopes)
    (small,) = replace(result, calibration=replace(result.calibration, W=256)).warnings
    assert "largest candidate" in small


def test_the_bounds_slope_includes_its_log_factor():
    first, last = (n ** (-4 / 7) * math.log(n) ** 3 for n in (1000, 64000))
    assert sweep_with_slopes(-1, -1).bound_slope == pytest.approx(math.log(last / first, 64))


def test_a_targets_name_stays_text_in_latex():
    stored = RunFolder(STORED).read()
    result = replace(stored, settings=replace(stored.settings, target="100%_of_$x"))
    assert r"100\%\_of\_\$x" in result.render("latex", explain=True)


def test_the_figure_shows_the_measurements_and_the_predicted_slope():
    pytest.importorskip("matplotlib")
    result = sweep_with_slopes(-0.3, -0.4)
    risks, ratios = result.figure().axes
    means, fits, predicted, _ = (line.get_ydata() for line in risks.lines)
    assert (risks.get_xscale(), risks.get_yscale()) == ("log", "log")
    assert means[-1] == pytest.approx(2 * 64**-0.35)
    assert len(fits) == 6
    assert predicted[-1] / predicted[0] == pytest.approx(64 ** (-4 / 7))
    assert ratios.lines[0].get_ydata()[0] == pytest.approx(2)


def test_larger_sizes_keep_the_calibration_and_a_frozen_size_fits_the_smallest():
    settings = replace(RunFolder(STORED).read().settings, sizes=(16384, 65536))
    growing, frozen = (SizeSchedule(replace(settings, freeze_size=f), 0.5) for f in (False, True))
    assert growing.calibration_n == 4096
    assert [growing.budget(100, n) for n in settings.sizes] == [200, 400]
    assert [frozen.budget(100, n) for n in settings.sizes] == [200, 200]


@pytest.mark.slow
def test_a_table_and_figure_for_a_paper_hold_no_path_and_no_bitmap_style_font(run, tmp_path):
    assert "run-v1" in run(f"validate --report {STORED}")
    table = run(f"validate --report {STORED} --format latex --figure {tmp_path}/curve.pdf")
    figure = (tmp_path / "curve.pdf").read_bytes()
    assert "tabular" in table and "run-v1" not in table
    assert b"/CIDFontType2" in figure and b"/Type3" not in figure


def test_format_1_of_a_grid_still_gives_the_report_that_was_stored_with_it(run_json):
    folder = STORED.with_name("study-v1")
    now = run_json(f"validate --report {folder}")["sweeps"]
    then = json.loads((folder / "result.json").read_text())["sweeps"]
    assert now.keys() == then.keys() == {"r1-d1", "r2-d1"}
    for name, sweep in then.items():
        assert now[name]["interval"] == pytest.approx(sweep["interval"])
        for new, old in zip(now[name]["runs"], sweep["runs"], strict=True):
            assert new.items() >= old.items()
