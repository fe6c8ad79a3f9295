"""What a submission is given: the files that it may read, and the objects that it is sent."""

import ast
import importlib
import os
import pickle
import sys
import sysconfig
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cloudpickle

import gbteach
from gbteach.checks.running import Question
from gbteach.course import Assignment, current_course
from gbteach.grading.cells import blank_homework
from gbteach.grading.statements import parse
from gbteach.sandbox.confinement import Access

SYSTEM_PATHS = [
    *["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/System/Library"],
    *["/dev/urandom", "/etc/localtime", "/usr/share/zoneinfo", "/usr/share/fonts"],
    *["/etc/mime.types", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"],
    *["/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu"],
]


def python_environment(private: list[Path]) -> Access:
    """Python and its libraries, less anything `private`. Of the course, only what it lists."""
    course = current_course()
    roots = [*SYSTEM_PATHS, sysconfig.get_path("stdlib"), os.path.dirname(gbteach.__file__)]
    roots += [os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    # Not all of `sys.path`: that can hold a checkout of the course, or the instructor's home.
    roots += [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    found = {Path(root).resolve() for root in roots if os.path.exists(root)}

    hidden = [*private, Path.home(), Path(tempfile.gettempdir()), course.package, course.notebooks]
    hidden += [assignment.folder for assignment in course.added]
    if not course.notebooks.is_relative_to(course.package):  # a checkout, with its history
        hidden.append(course.notebooks.parent)
    for root in found:  # the course may be installed more than once
        name = course.package.name
        hidden += [*root.glob(name), *root.glob(f"python*/*-packages/{name}")]
    found |= {path.resolve() for path in course.readable if path.exists()}
    resolved = {path.resolve() for path in hidden}
    readable = {path for root in found for path in _without(root, resolved - {root})}
    listable = [root for root in found if root.is_dir()] + [course.package]
    return Access(sorted(map(str, readable)), sorted(map(str, listable)))


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """Permission for a folder covers all that is in it, so list its children if one is hidden."""
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield path
    elif path not in hidden:
        for child in path.iterdir():
            if not child.is_symlink():  # allowing a link would allow its target
                yield from _without(child, hidden)


@cache
def supplied_helpers(assignment: Assignment) -> bytes:
    """What the homework's set-up cell imports from the checks, by module and name."""
    course = current_course()
    supplied: dict[str, dict[str, Any]] = defaultdict(dict)
    for node in parse(course.always_supplied + blank_homework(assignment.name).setup).body:
        if isinstance(node, ast.ImportFrom) and _is_in_checks(str(node.module)):
            module = importlib.import_module(name := str(node.module))
            supplied[name] |= {alias.name: getattr(module, alias.name) for alias in node.names}
    return _pickled(dict(supplied))


@lru_cache(maxsize=256)
def pickled_question(question: Question) -> bytes:
    return _pickled(("ask", question))


def _is_in_checks(module: str) -> bool:
    return module.startswith(current_course().checks_package + ".")


def _pickled(content: Any) -> bytes:
    """Pickle probes and helpers by value: their code, with only the names that it uses.

    So they can share a file with the reference answers, which a submission cannot read.
    """
    for name, module in sys.modules.copy().items():
        if _is_in_checks(name):
            cloudpickle.register_pickle_by_value(module)
    return cloudpickle.dumps(content, pickle.HIGHEST_PROTOCOL)
