"""Compiles the hot modules with mypyc, if a C compiler and Python's headers are at hand."""

import os
import runpy
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools._distutils.ccompiler import new_compiler
from setuptools._distutils.sysconfig import customize_compiler
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

ROOT = Path(__file__).resolve().parent
EXTENSION = runpy.run_path(str(ROOT / "src/tickwire/_extension.py"))
# Taken before compiling, so that an edit made meanwhile counts as a change.
SOURCE_STAMP = EXTENSION["source_stamp"]()

EXACT_FLAGS = [
    "-ffp-contract=off",  # a fused multiply-add would differ from uncompiled results
    "-fwrapv",  # the random generator relies on it
]
SPEED_FLAGS = [
    "-g0",
    "-fvisibility=hidden",  # lets one module inline another's functions
    "-fno-math-errno",
    "--param=max-inline-insns-auto=120",  # mypyc's error paths make small functions look large
    "--param=inline-unit-growth=100",
]


def can_compile(*flags):
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.c")
        probe.write_text("#include <Python.h>\n")
        compiler = new_compiler()
        customize_compiler(compiler)
        try:
            include = [sysconfig.get_path("include")]
            compiler.compile([str(probe)], folder, include_dirs=include, extra_postargs=list(flags))
        except (CCompilerError, ExecError, PlatformError, OSError):
            return False
    return True


def extensions():
    if os.environ.get("TICKWIRE_PURE") or not can_compile():
        return []
    from mypyc.build import mypycify

    files = [str(file.relative_to(ROOT)) for file in EXTENSION["hot_files"]()]
    # Only the hot modules need checking here, and the libraries of the others may be absent.
    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    modules = mypycify([*options, *files], group_name="tickwire")
    if sys.platform != "win32":
        flags = EXACT_FLAGS + [flag for flag in SPEED_FLAGS if can_compile("-Werror", flag)]
        for module in modules:
            module.extra_compile_args = [*module.extra_compile_args, *flags]
    return modules


class BuildAndStamp(build_ext):
    def run(self):
        super().run()
        base = ROOT / "src" if self.inplace else Path(self.build_lib)
        (base / "tickwire" / EXTENSION["STAMP"]).write_text(SOURCE_STAMP)


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildAndStamp})
