"""One check to a module, which has `check`, from a `Comparison` to the faults that it finds, and `ORDER`.

Where two checks blame the same words, the one with the lower `ORDER` names the fault.
"""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterator

from repair.audit.comparison import Comparison, Fault


@functools.cache
def in_order() -> list[Callable[[Comparison], Iterator[Fault]]]:
    modules = [
        importlib.import_module(module.name) for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    ]
    return [module.check for module in sorted(modules, key=lambda module: module.ORDER)]
