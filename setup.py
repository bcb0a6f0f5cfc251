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

ROOT = Path(__file__).resolve().parent
EXTENSION = runpy.run_path(str(ROOT / "src/tickwire/_extension.py"))
# Taken before compiling, so that an edit made meanwhile counts as a change.
SOURCE_STAMP = EXTENSION["source_stamp"]()

EXACT_FLAGS = [
    "-ffp-contract=off",  # a fused multiply-add would differ from uncompiled results
    "-fwrapv",  # the random generator relies on it
    "-w",  # a new compiler's warning about generated code must not fail the install
]
# Each is used if the compiler knows it.
SPEED_FLAGS = [
    "-O2",
    "-g0",
    "-Wno-misleading-indentation",  # even when silenced, it takes GCC minutes on so long a file
    "-flto=auto",  # to compile on all cores
    "--param=max-inline-insns-auto=80",
    "-fvisibility=hidden",  # lets one module inline another's functions
    "-fno-math-errno",
    "-fno-plt",
    "-fno-schedule-insns",
]


def can_build(*flags):
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.c")
        probe.write_text("#include <Python.h>\nint probe(void) { return 0; }\n")
        compiler = new_compiler()
        customize_compiler(compiler)
        include, flags = [sysconfig.get_path("include")], list(flags)
        try:
            objects = compiler.compile([str(probe)], folder, None, include, extra_postargs=flags)
            if flags:
                compiler.link_shared_object(objects, "probe.so", folder, extra_postargs=flags)
        except Exception:  # setuptools has two copies of each of its errors, and raises either
            return False
    return True


def extensions():
    if os.environ.get("TICKWIRE_PURE") or not can_build():
        return []
    from mypyc.build import mypycify

    files = [str(file.relative_to(ROOT)) for file in EXTENSION["hot_files"]()]
    # Only the hot modules need checking here, and they use no library that mypy does not know.
    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    library, *shims = mypycify([*options, "--no-site-packages", *files], group_name="tickwire")
    edit = runpy.run_path(str(ROOT / "scripts/generated_c.py"))["edit"]
    for source in library.sources:
        edit(Path(source), [Path(file) for file in files])
    if sys.platform != "win32":
        flags = EXACT_FLAGS + [flag for flag in SPEED_FLAGS if can_build("-Werror", flag)]
        library.extra_compile_args = [*library.extra_compile_args, *flags]
        library.extra_link_args = flags
        for shim in shims:
            shim.extra_compile_args = [*shim.extra_compile_args, "-O0", "-g0", "-w"]
    return [library, *shims]


class BuildAndStamp(build_ext):
    def run(self):
        self.parallel = True
        super().run()
        base = ROOT / "src" if self.inplace else Path(self.build_lib)
        (base / "tickwire" / EXTENSION["STAMP"]).write_text(SOURCE_STAMP)
        # What is left of a module that is no longer compiled would be imported before its source.
        built = {base / self.get_ext_filename(each.name) for each in self.extensions}
        for file in set(base.rglob(f"*{sysconfig.get_config_var('EXT_SUFFIX')}")) - built:
            file.unlink()


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildAndStamp})
