"""The public names, arguments and flags of the installed package, as JSON: python tests/public_surface.py"""

import inspect
import json

import typer

import tsvm_harness as th
from tsvm_harness.cli.app import app


def arguments(function):
    return {
        name: {
            "kind": parameter.kind.name,
            "default": None if parameter.default is parameter.empty else shown(parameter),
        }
        for name, parameter in inspect.signature(function).parameters.items()
    }


def shown(parameter):
    return "<factory>" if "factory" in repr(parameter.default) else repr(parameter.default)


def callables():
    for name in th.__all__:
        item = getattr(th, name)
        if inspect.isclass(item) and issubclass(item, BaseException | dict) and "__init__" not in vars(item):
            yield name, {}
            continue
        yield name, arguments(item)
        for method, function in inspect.getmembers(item, inspect.isroutine) if inspect.isclass(item) else ():
            if not method.startswith(("_", "set_")) and str(getattr(function, "__module__", "")).startswith("tsvm"):
                yield f"{name}.{method}", arguments(function)


def commands(command, path="harness"):
    yield path, sorted(flag for each in command.params for flag in each.opts + each.secondary_opts if flag[0] == "-")
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{path} {name}")


def surface():
    return {"python": dict(callables()), "commands": dict(commands(typer.main.get_command(app)))}


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1))
