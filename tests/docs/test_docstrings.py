"""Every public name is documented, and its examples run."""

import doctest
import inspect
import re
import shutil
from functools import cached_property

import pytest
from support import ROOT, require_solver, write_svm

import tsvm_harness as th
from tsvm_harness.io.synthetic import generate

NEEDS_PROGRAM = {"SVMlight": "svmlight", "LibLinear": "liblinear"}


def members(cls):
    """Its public methods and properties, inherited ones too, but for those of other libraries."""
    for owner in cls.__mro__:
        if not owner.__module__.startswith("tsvm_harness"):
            continue
        for name, member in vars(owner).items():
            function = getattr(member, "__func__", member)
            if not name.startswith("_") and (inspect.isfunction(function) or is_property(member)):
                yield f"{owner.__name__}.{name}", (function, owner)


def is_property(item):
    return isinstance(item, property | cached_property)


PUBLIC = {name: (getattr(th, name), None) for name in th.__all__}
PUBLIC |= {name: found for item, _ in PUBLIC.values() if inspect.isclass(item) for name, found in members(item)}


def docstring(item):
    return inspect.cleandoc(item.__doc__ or "")


def sections(item):
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring(item), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def described(section):
    """The names in a section that have a description below them."""
    entries = re.findall(r"^([\w*, ]+?)(?: : .*)?\n    \S", section, re.MULTILINE)
    return {name.strip(" *") for entry in entries for name in entry.split(",")}


def parameters(item):
    function = item.__init__ if inspect.isclass(item) else item
    return set(inspect.signature(function).parameters) - {"self", "cls"} if inspect.isfunction(function) else set()


def examples(name):
    return doctest.DocTestParser().get_doctest(docstring(PUBLIC[name][0]), {}, name, None, 0)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("docstrings"), generate(rows=300, features=500, share=0.4, seed=1)
    shutil.copytree(ROOT / "examples", folder / "examples")
    th.fit(folder / "examples/tickets.csv", out=folder / "tickets.tsvm", quiet=True)
    write_svm(folder / "generated.svm", data.X, data.signs)
    return folder


@pytest.mark.parametrize("name", PUBLIC)
def test_the_name_is_documented(name):
    item, owner = PUBLIC[name]
    found = sections(item)
    assert docstring(item)
    if is_property(item):  # the example of its class may show it
        assert "Examples" in found or f".{name.partition('.')[2]}" in sections(owner)["Examples"]
        return
    assert any(not example.options.get(doctest.SKIP) for example in examples(name).examples)
    listed = described(found.get("Parameters", ""))
    assert listed <= parameters(item), "a documented parameter does not exist"
    if inspect.isclass(item):
        assert found.keys() & {"Parameters", "Attributes"}
        listed |= described(found.get("Attributes", ""))
    elif inspect.signature(item).return_annotation is not None:
        assert found.keys() & {"Returns", "Yields"}
    assert parameters(item) <= listed


@pytest.mark.parametrize("name", [name for name in PUBLIC if examples(name).examples])
def test_the_example_runs(name, files, tmp_path):
    if name in NEEDS_PROGRAM:
        require_solver(NEEDS_PROGRAM[name])
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    report = []
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS, verbose=False).run(examples(name), out=report.append)
    assert outcome.failed == 0, "".join(report)


def test_the_reference_names_everything_public():
    page = (ROOT / "docs/api.md").read_text()
    assert [name for name in th.__all__ if not re.search(rf"`{name}\b", page)] == []
