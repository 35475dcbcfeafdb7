"""Measures every figure, or those of the modules named, and exits 1 if one misses its target."""

import importlib
import pkgutil
import sys

import benchmarks


def main():
    every = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name[0] != "_"]
    missed = False
    for name in sys.argv[1:] or every:
        for figure in importlib.import_module(f"benchmarks.{name}").measure():
            miss = figure.limit is not None and figure.value > figure.limit
            target = "" if figure.limit is None else f"{'MISSES' if miss else 'within'} {figure.limit:g}"
            print(f"{figure.name:<66}{figure.value:>9.3g} {figure.unit:<6}{target}", flush=True)
            missed = missed or miss
    return int(missed)


sys.exit(main())
