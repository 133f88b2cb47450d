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
    # Importing leaves the GIL off, so state that threads can share needs a lock.
    "freethreading_compatible": True,
    # Cython's own function type would be compiled into every extension, and is slower to call
    # than a built-in function. `inspect` and `help` read the embedded signatures instead.
    "binding": False,
    "embedsignature": True,
    "embedsignature.format": "clinic",
}
PACKAGE = Path("bpecompress")
CORES = os.cpu_count() or 1


def compiler_flags() -> list[str]:
    if sys.platform == "win32":
        return []
    # Fused multiply-add would round differently, and train another Unigram model on Arm.
    flags = ["-O3", "-ffp-contract=off"]
    # Python's own flags ask for debug symbols, which are four times the size of the code.
    if not any(flag.startswith("-g") for flag in os.environ.get("CFLAGS", "").split()):
        flags.append("-g0")
    return flags


def extension(source: Path) -> Extension:
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[(PACKAGE / "_core" / "simd").as_posix()],
        depends=[header.as_posix() for header in PACKAGE.rglob("*.h")],
        extra_compile_args=compiler_flags(),
    )


if __name__ == "__main__":  # Cython's worker processes may import this file.
    setup(
        ext_modules=cythonize(
            [extension(source) for source in sorted(PACKAGE.rglob("*.pyx"))],
            compiler_directives=DIRECTIVES,
            build_dir="build/cython",
            nthreads=CORES,
        ),
        options={"build_ext": {"parallel": CORES}},
    )
