"""Help text and shell completion, across all commands."""

import re
import shlex
from collections import defaultdict

import pytest
from click.shell_completion import ShellComplete

from ratecalc.commands import main

COMMANDS = {name: main.get_command(None, name) for name in main.list_commands(None)}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_examples_that_the_command_accepts(run, name):
    examples = re.findall(r"(?m)^ *(?:Examples?:)? *ratecalc (.*)$", run(f"{name} --help"))
    assert examples
    for example in examples:
        command, *arguments = shlex.split(example)
        assert command == name
        assert COMMANDS[name].make_context(name, arguments).params


def test_an_option_is_of_one_kind_in_every_command():
    kinds = defaultdict(set)
    for command in COMMANDS.values():
        for option in command.params:
            if option.param_type_name == "option":
                kinds[option.opts[0]].add((option.is_flag, option.multiple))
    assert [name for name, found in kinds.items() if len(found) > 1] == []


def completions(line):
    *words, incomplete = line.split(" ")
    return ShellComplete(main, {}, "ratecalc", "_").get_completions(words, incomplete)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ex", ["explore", "export"]),
        ("validate --fr", ["--freeze-size"]),
        ("validate --loss ", ["squared", "hinge"]),
        ("slope a.csv --floor ", ["fit"]),
        ("optimal --r ", []),
        ("optimal --format l", ["latex"]),
        ("show lemma-1", ["lemma-1", "lemma-10"]),
        ("catalogue kernel-reg", ["kernel-regression"]),
        ("complexity h", ["hoeffding"]),
        ("explore --chart s", ["samples", "sweep"]),
        ("show theorem-1 --loss r", ["ranking-hinge", "ranking-margin"]),
    ],
)
def test_words_are_completed(line, expected):
    assert [item.value for item in completions(line)] == expected


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("slope ", "file"),
        ("fit ", "file"),
        ("predict ", "dir"),
        ("predict model ", "file"),
        ("export --output ", "file"),
        ("validate --report ", "dir"),
    ],
)
def test_paths_are_left_to_the_shell(line, kind):
    assert [item.type for item in completions(line)] == [kind]


def test_help_lists_each_command_once_under_its_job(run):
    sections = dict(re.findall(r"(?m)^(\w[\w ]+):\n((?:  .*\n)+)", run("--help")))
    del sections["Options"]
    listed = {job: re.findall(r"(?m)^  (\w+)", rows) for job, rows in sections.items()}
    assert sorted(name for names in listed.values() for name in names) == sorted(COMMANDS)
    assert listed["Test a rate"] == ["validate", "sweep", "slope"]
