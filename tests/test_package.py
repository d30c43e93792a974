"""The layout, and the package as a user installs it."""

import ast
import doctest
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import ratecalc

ROOT = Path(__file__).parent.parent
CORE = ["formulas", "orders", "theory", "tables", "curves", "rademacher", "sweeps", "networks"]
MAY_IMPORT = {
    "formulas": [],
    "orders": ["formulas"],
    "orders/algebra": ["formulas"],
    "orders/proof": ["formulas", "orders.algebra"],
    "theory": ["formulas", "orders"],
    "tables": [],
    "curves": ["formulas", "orders", "tables"],
    "rademacher": ["formulas", "orders", "theory", "tables", "curves"],
    "sweeps": ["formulas", "orders", "tables", "curves"],
    "networks": CORE,
    "render": CORE,
    "explorer": [*CORE, "render"],
}
ANYWHERE = ["errors", "result", "threads", "__version__"]


def python(*arguments, cwd=ROOT, **options):
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, **options
    )


def texts(tree):
    """Every string in a module, but for docstrings."""
    bare = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [node.value for node in nodes if isinstance(node.value, str) and id(node) not in bare]


def imported(path):
    """The full name of all that a module imports: on load, in a function, or by a string."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    package = ".".join(path.relative_to(ROOT).parent.parts)
    names = [text for text in texts(tree) if re.match(r"ratecalc\.[a-z]", text)]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return names


def sources(folder=""):
    paths = sorted((ROOT / "ratecalc" / folder).rglob("*.py"))
    assert paths
    return paths


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    allowed = [*MAY_IMPORT[folder], *ANYWHERE, folder.replace("/", ".")]
    for path in sources(folder):
        for name in imported(path):
            if name.startswith("ratecalc."):
                assert any(f"{name}.".startswith(f"ratecalc.{a}.") for a in allowed), (path, name)
            assert folder == "networks" or name.split(".")[0] != "torch", path


@pytest.mark.parametrize("folder", CORE)
def test_the_core_spells_no_flag(folder):
    for path in sources(folder):
        found = texts(ast.parse(path.read_text(encoding="utf-8")))
        assert [text for text in found if re.search(r"(?<![\w-])--(?:[A-Za-z]|$)", text)] == [], (
            path
        )


def test_no_two_classes_share_a_name():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in sources()]
    names = Counter(n.name for t in trees for n in ast.walk(t) if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("name", sorted({*ratecalc.__all__} - {"InputError", "Undecided"}))
def test_the_example_in_each_public_docstring(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = getattr(ratecalc, name).__doc__
    examples = doctest.DocTestParser().get_doctest(text, {"ratecalc": ratecalc}, name, None, 0)
    options = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.DocTestRunner(optionflags=options).run(examples)
    assert attempted and not failed


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"sympy", "numpy", "torch"}),
        ("optimal --r 2 --d 3", {"z3", "lark", "numpy", "torch"}),
        ("balance 1/W+W/n --over W", {"z3", "numpy", "torch"}),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted):
    done = python("-X", "importtime", "cli.py", *arguments.split(), check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded and not loaded & unwanted


def test_each_command_is_one_public_function():
    from ratecalc.commands import main

    commands = main.list_commands(None)
    assert set(commands) <= set(ratecalc.__all__)
    assert all(getattr(ratecalc, name).__doc__ for name in ratecalc.__all__)


def test_the_wheel_runs_beside_a_users_own_networks_and_cli(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "ratecalc-runs"),
    )
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(tmp_path / "home")
    assert names == {p.relative_to(source).as_posix() for p in source.glob("ratecalc/**/*.*")}

    home = tmp_path / "home"
    for name in ("networks.py", "cli.py"):
        (home / name).write_text("raise SystemExit('the user\\'s own module was imported')")
    (home / "pyproject.toml").touch()
    script = (
        "import ratecalc.networks; print(ratecalc.networks.__file__, ratecalc.catalogue('sgd'))"
    )
    done = python("-c", script, cwd=home)
    assert done.stdout.startswith(str(home / "ratecalc/networks")), done.stderr
    assert "R/(G sqrt(T))" in done.stdout


def test_the_citation_names_this_release():
    assert f"\nversion: {ratecalc.__version__}\n" in (ROOT / "CITATION.cff").read_text()
