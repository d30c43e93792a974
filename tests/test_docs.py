"""The examples in the README and the docs run, and print what they show."""

import doctest
import html
import re
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]
LOOSE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
QUICK = {"index.md", "architecture.md", "json.md"}
CODE = r"(?s:```.*?```)|`[^`]*`"
FORMULA = r"(?s:\$\$.*?\$\$)|\$[^$\n]*\$"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def with_examples(language):
    pages = [
        pytest.param(page, marks=() if page.name in QUICK else pytest.mark.slow)
        for page in PAGES
        if blocks(page, language)
    ]
    return pytest.mark.parametrize("page", pages, ids=name_of)


@pytest.fixture(autouse=True)
def in_a_copy_of_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@with_examples("console")
def test_commands(run, page):
    for block in blocks(page, "console"):
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            line, _, shown = example.partition("\n")
            program, _, arguments = line.partition(" ")
            assert program == "ratecalc"
            status = 3 if shown.startswith("Error: can't decide") else 2 * shown.startswith("Error")
            printed = run(arguments, status)
            assert doctest.OutputChecker().check_output(shown, printed, LOOSE), f"{line}\n{printed}"


@with_examples("pycon")
def test_python(page):
    text = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=LOOSE).run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(f"{CODE}|{FORMULA}", "", page.read_text("utf-8"))
    broken = []
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]*)', prose):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        if not target or not path.exists() or (anchor and anchor not in anchors(path)):
            broken.append(target)
    assert broken == []
    assert page == README or f"({name_of(page)})" in README.read_text("utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_formulas_survive_markdown(page):
    """GitHub reads a page as Markdown before it typesets it, which eats `\\,` and paired stars."""
    prose = re.sub(CODE, "code", page.read_text("utf-8"))
    rendered = html.unescape(MarkdownIt().render(prose))
    assert [formula for formula in re.findall(FORMULA, prose) if formula not in rendered] == []


def test_the_architecture_names_only_what_exists():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    named = re.findall(r"`([\w./]*[./][\w./]*)(?::(\w+))?`", page)
    assert len(named) > 40
    for path, name in named:
        found = [base / path for base in (ROOT / "ratecalc", ROOT) if (base / path).exists()]
        assert found, path
        definition = rf"^ *(def|class) {name}\b|^{name} ="
        assert not name or re.search(definition, found[0].read_text("utf-8"), re.M), (path, name)
    folders = {f"{init.parent.name}/" for init in ROOT.glob("ratecalc/*/__init__.py")}
    assert folders <= {path for path, _ in named}


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = [block.strip() for block in blocks(README, "sh") if "pytest" in block]
    assert command in (ROOT / ".ci/run").read_text("utf-8")
