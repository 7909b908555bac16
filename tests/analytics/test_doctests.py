"""The examples in the docstrings of every module under `groundswell.analytics` and `groundswell.graph`."""

import doctest
import importlib
import pkgutil

import pytest

import groundswell.analytics
import groundswell.graph


def find_doctests(package):
    submodules = pkgutil.walk_packages(package.__path__, prefix=f"{package.__name__}.")
    modules = [package, *(importlib.import_module(submodule.name) for submodule in submodules)]
    finder = doctest.DocTestFinder()
    return [test for module in modules for test in finder.find(module) if test.examples]


DOCTESTS = find_doctests(groundswell.analytics) + find_doctests(groundswell.graph)


def test_doctests_are_found():
    assert DOCTESTS


@pytest.mark.parametrize("example", DOCTESTS, ids=lambda example: example.name.removeprefix("groundswell."))
def test_docstring_example_prints_what_it_shows(example):
    report = []
    # Left to itself, the runner turns verbose when pytest is given `-v`.
    results = doctest.DocTestRunner(verbose=False).run(example, out=report.append, clear_globs=False)
    assert results.failed == 0, "".join(report)
