"""Compiles the kernels into one extension module, which needs neither numba nor LLVM to run.

Its one argument is the folder for the module. It needs a C compiler.
"""

import os
import platform
import sys
import tempfile
from typing import Any

# polars needs AVX2 anyway, so the kernels may use it.
_PROCESSOR = "x86-64-v3" if platform.machine().lower() in ("x86_64", "amd64") else "generic"


def precompile(folder: str) -> None:
    from numba import types
    from numba.pycc import CC, compiler

    from bpstudio.core.kernels import loops
    from bpstudio.core.warming import use_every_kernel

    use_every_kernel()  # which settles each one's signature
    kernels = {name: getattr(loops, name).__wrapped__ for name in loops.__all__}

    def flags(plain: Any = compiler.Flags) -> Any:
        """pycc takes no options, and would keep the GIL."""
        chosen, example = plain(), kernels["online"]
        example.targetdescr.options.parse_as_flags(chosen, example.targetoptions)
        return chosen

    compiler.Flags = flags
    module = CC("loops")
    module.output_dir, module.target_cpu, module.use_nrt = folder, _PROCESSOR, False
    for name, kernel in kernels.items():
        (arguments,) = kernel.signatures
        module.export(name, types.none(*arguments))(kernel.py_func)
    module.compile()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:  # numba reads these as it is imported
        os.environ.update(NUMBA_CPU_NAME=_PROCESSOR, NUMBA_CPU_FEATURES="", NUMBA_CACHE_DIR=cache)
        precompile(sys.argv[1])
