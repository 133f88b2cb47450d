"""Builds each .pyx file in the package as one extension. All else is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Set here because directives in a file's header do not reach inline functions in a .pxd.
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}
# Fused multiply-add would round differently, and train another Unigram model on Arm.
GNU_FLAGS = ["-O3", "-ffp-contract=off"]
PACKAGE = Path("bpecompress")

extensions = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[(PACKAGE / "_core" / "simd").as_posix()],
        depends=[header.as_posix() for header in PACKAGE.rglob("*.h")],
        extra_compile_args=[] if sys.platform == "win32" else GNU_FLAGS,
    )
    for source in sorted(PACKAGE.rglob("*.pyx"))
]

setup(
    ext_modules=cythonize(extensions, compiler_directives=DIRECTIVES, build_dir="build/cython"),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
