"""Compiles the hot modules with mypyc, if a C compiler and Python's headers are at hand."""

import os
import re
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
    "-w",  # a new compiler's warning about generated code must not fail the install
]
SPEED_FLAGS = [
    "-O2",
    "-g0",
    "-fvisibility=hidden",  # lets one module inline another's functions
    "-fno-math-errno",
]
# Together these halve the time that compiling takes.
RUN_ONCE = re.compile(
    r"^(?=(char CPyDef_\w+_top_level__|int CPyGlobalsInit|CPyDef_\w+_vtable_setup\w*)\(.*[^;]$)",
    re.MULTILINE,
)
RARELY_CALLED = [
    "CPy_AddTraceback",
    "CPy_AttributeError",
    "CPy_DecRef",
    "CPy_TypeError",
    "CPy_TypeErrorTraceback",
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


def spare_the_optimiser(source):
    """Tell the compiler which of the generated code runs only at import, or on an error."""
    text = source.read_text(encoding="utf-8")
    if "CPyGlobalsInit" in text and "__typeof__" not in text:
        lines = ["#include <CPy.h>"]
        lines += [f"__typeof__({name}) {name} __attribute__((cold));" for name in RARELY_CALLED]
        lines.append(RUN_ONCE.sub('__attribute__((optimize("O0"), noinline)) ', text))
        source.write_text("\n".join(lines), encoding="utf-8")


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
            for source in module.sources:
                spare_the_optimiser(Path(source))
    return modules


class BuildAndStamp(build_ext):
    def run(self):
        super().run()
        base = ROOT / "src" if self.inplace else Path(self.build_lib)
        (base / "tickwire" / EXTENSION["STAMP"]).write_text(SOURCE_STAMP)


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildAndStamp})
