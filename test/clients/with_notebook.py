"""Runs cells as Jupyter's kernel does, with its compiler's names for them. The argument is liboperation.so."""

import sys

from IPython.core.interactiveshell import InteractiveShell
from ipykernel.compiler import XCachingCompiler

CELLS = [f"import ctypes\nnative = ctypes.CDLL({sys.argv[1]!r})",
         "def wait():\n    # Größe </script>\n    native.operation()\n",
         "for _ in range(3):\n    wait()",
         "%%capture\nwait()  # captured",
         "wait()  # last"]

shell = InteractiveShell.instance(compiler_class=XCachingCompiler)
for cell in CELLS:
    shell.run_cell(cell, store_history=True).raise_error()
