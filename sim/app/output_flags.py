"""The flags that name a file to write."""

from argparse import Namespace
from collections.abc import Iterable

from sim.files import PathLike
from sim.outputs import check_output

# Each one's kind of file, as `check_output` names it; None where the extension tells.
_KINDS = {"screenshot": "screenshot", "trace": "trace", "export": None}


def check_outputs(arguments: Namespace, inputs: Iterable[PathLike]) -> None:
    """No output may replace an input, another output, or a file of another kind."""
    taken = list(inputs)
    for flag, kind in _KINDS.items():
        if (name := getattr(arguments, flag)) is not None:
            check_output(f"--{flag}", name, taken, kind)
            taken.append(name)
