"""Prints the versions of Python and of its GPU packages, without importing them."""

import importlib.metadata
import platform
import re
import sys

WANTED = re.compile(r"torch|triton|jax|jax.cuda\d+.plugin|cupy.*|nvidia.(cuda.cupti|cuda.runtime|nccl).*", re.I)

packages = {f"{x.metadata['Name']} {x.version}" for x in importlib.metadata.distributions()
            if WANTED.fullmatch(x.metadata["Name"] or "")}
print(", ".join([f"{platform.python_version()} in {sys.prefix}", *sorted(packages)]))
