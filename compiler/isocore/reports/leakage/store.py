"""`leakage --save`: arrays that are written a trace at a time, and appear only when whole."""

import math
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from isocore.host.errors import InputError
from isocore.host.files import replacing

Layout = tuple[type[np.generic], tuple[int, ...]]
Append = Callable[[str, NDArray[Any]], object]


@contextmanager
def storing(folder: Path | None, layouts: Mapping[str, Layout]) -> Iterator[Append]:
    """Takes the rows of each FOLDER/NAME.npy in order. They show secrets, so they are private."""
    if folder is None:
        yield lambda name, rows: None
        return
    with ExitStack() as stack:
        files: dict[str, BinaryIO] = {}
        for name, (kind, shape) in layouts.items():
            scratch = stack.enter_context(replacing(folder / f"{name}.npy", private=True))
            files[name] = stack.enter_context(scratch.open("wb"))
            header = {"descr": np.dtype(kind).str, "fortran_order": False, "shape": shape}
            npy.write_array_header_1_0(files[name], header)
        needed = sum(np.dtype(kind).itemsize * math.prod(shape) for kind, shape in layouts.values())
        if needed > (free := shutil.disk_usage(folder).free):
            raise InputError(f"the traces need {needed >> 20:,} MiB; {folder} has {free >> 20:,}")
        yield lambda name, rows: files[name].write(rows.astype(layouts[name][0]).tobytes())
        for file in files.values():
            file.flush()  # so that a full disk shows before any file is replaced
