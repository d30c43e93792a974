"""What a trial's results depend on, so that a folder never mixes those of two versions of it."""

from __future__ import annotations

import hashlib
import os
import pickle
import re
import stat
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

_NOT_USERS = tuple(
    os.path.join(folder, "")
    for folder in (
        *(sysconfig.get_path(name) for name in ("stdlib", "scripts")),
        str(Path(__file__).parent.parent),
        *("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share"),
    )
)
_INSTALLED = re.compile(r"[/\\](site-packages|dist-packages|__pycache__|\.cache)[/\\]|^<")
_MOST_DATA_FILES, _MOST_BYTES_HASHED = 1000, 2**26
_CLASS_CACHES = ("_abc_impl", "__slotnames__", "__firstlineno__", "__dict__", "__weakref__")
GLOBAL_GENERATORS = {
    id(resolve_name(name)): name for name in ("numpy.random.mtrand:_rand", "random:_inst")
}
"""Each trial seeds them afresh. An object that holds one, as scipy's distributions do, must be
described and sent by this name, and not with a copy of its state."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def file_digest(path: Path) -> str | None:
    """None if it is no readable file. A large one is known by its size and time alone."""
    with suppress(OSError):
        facts = path.stat()
        if stat.S_ISREG(facts.st_mode):
            if facts.st_size > _MOST_BYTES_HASHED:
                return f"{facts.st_size}-{facts.st_mtime_ns}"
            return digest(path.read_bytes())
    return None


@lru_cache(maxsize=2**14)
def is_users(path: str) -> bool:
    """Whether a file is the user's own, and not the system's or an installed package's."""
    return not (path.startswith(_NOT_USERS) or _INSTALLED.search(path))


class FilesRead:
    """The user's modules that this process has imported, and the data files that it has opened."""

    def __init__(self, home: Path, began: float, own_module: str | None) -> None:
        self._home, self._began = home, began
        # A function's own module is left to `fingerprint`, since it also holds the sweep's call.
        self._modules = {"__main__", "__mp_main__", own_module}
        self._opened: set[str] = set()
        self._times: dict[str, float] = {}
        self._news: dict[str, str | None] = {}

    def watch_data(self) -> None:
        """For a process of the sweep's own, since an audit hook can't be removed."""

        def on_event(event: str, arguments: tuple[Any, ...]) -> None:
            if event != "open":
                return
            file, _, flags = arguments
            if isinstance(file, str | os.PathLike) and not flags & (os.O_WRONLY | os.O_CREAT):
                path = os.path.abspath(os.fsdecode(file))
                has_room = len(self._times) + len(self._opened) < _MOST_DATA_FILES
                if (has_room or path in self._times) and not path.endswith(".py"):
                    self._opened.update(filter(is_users, [path]))

        sys.addaudithook(on_event)

    def note(self, path: Path, content: str | None) -> None:
        name = path.relative_to(self._home) if path.is_relative_to(self._home) else path
        self._news.setdefault(name.as_posix(), content)

    def news(self) -> dict[str, str | None]:
        """The digests of files not yet reported, by their paths from the trial's folder.

        A file that was written since the sweep began has None. It is an output, such as a log.
        """
        paths = self._opened.copy()
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            # vars, since a lazy module would be loaded by the question.
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if isinstance(file, str) and os.path.isabs(file) and is_users(file):
                paths.add(file)
        for path in paths:
            with suppress(OSError):
                if self._times.get(path) != (changed := os.stat(path).st_mtime):
                    is_output = path in self._times or self._began <= changed <= time.time()
                    self._times[path] = changed
                    self.note(Path(path), None if is_output else file_digest(Path(path)))
        self._opened.clear()
        news, self._news = self._news, {}
        return news


def fingerprint(function: object) -> str:
    """A digest of a function's code, and of the values and other functions that it refers to.

    It leaves out file names and line numbers, which change when a notebook is run again.
    """
    hashed = hashlib.sha256()
    _Describer(SimpleNamespace(write=hashed.update), protocol=5).dump(function)
    return hashed.hexdigest()[:16]


class _Describer(pickle._Pickler):
    """Writes what is only ever hashed. An object's second mention is its number."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._seen: dict[int, tuple[int, object]] = {}

    def save(self, value: Any, save_persistent_id: bool = True) -> None:
        save = super().save  # type: ignore[misc]
        if type(value) is str:  # Whether equal strings are one object is an accident.
            self.write(ascii(value).encode())  # type: ignore[attr-defined]
        elif isinstance(value, FunctionType | type) and _is_users_module(value.__module__):
            is_new = id(value) not in self._seen
            number, _ = self._seen.setdefault(id(value), (len(self._seen), value))
            save([*_parts(value)] if is_new else number)
        elif isinstance(value, CodeType):
            save([value.co_code, value.co_names, value.co_varnames, [*value.co_consts]])
        elif isinstance(value, set | frozenset):
            save(sorted(map(fingerprint, value)))
        elif id(value) in GLOBAL_GENERATORS:
            save(GLOBAL_GENERATORS[id(value)])
        elif isinstance(value, ModuleType):
            save(value.__name__)
        elif isinstance(value, staticmethod | classmethod | property):
            self.save(value.fget if isinstance(value, property) else value.__func__)
        elif _is_librarys_wrapper(value):  # Its caches and compiled code vary from run to run.
            save([type(value).__name__, value.__wrapped__])
        elif isinstance(value, FunctionType) and value.__closure__:  # It has no name to go by.
            save([*_parts(value, with_globals=False)])
        else:
            try:
                save(value)
            except (pickle.PicklingError, TypeError, AttributeError, ValueError, RuntimeError):
                save(type(value).__name__)  # Such as a lock or an open file.


def _is_librarys_wrapper(value: object) -> bool:
    is_wrapper = callable(value) and hasattr(value, "__wrapped__") and not isinstance(value, type)
    return is_wrapper and not _is_users_module(type(value).__module__)


def _is_users_module(name: str) -> bool:
    module = sys.modules.get(name)
    if file := getattr(module, "__file__", None):
        return is_users(file) or name == "__main__"
    return name not in sys.stdlib_module_names


def _parts(value: FunctionType | type, with_globals: bool = True) -> Iterator[object]:
    if isinstance(value, type):
        yield [*value.__bases__]
        yield sorted(item for item in vars(value).items() if item[0] not in _CLASS_CACHES)
        return
    yield from (value.__code__, value.__defaults__, value.__kwdefaults__, vars(value))
    names = sorted(set(_names(value.__code__))) if with_globals else []
    used = [value.__globals__[name] for name in names if name in value.__globals__]
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # It is not yet assigned.
            used.append(cell.cell_contents)
    for each in used:
        yield each
        if isinstance(each, ModuleType) and _is_users_module(each.__name__):
            yield [vars(each)[name] for name in names if name in vars(each)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
