import shutil

from support import ROOT, python


def test_without_a_compiler_it_builds_runs_and_says_that_it_is_slow(tmp_path):
    unbuilt = shutil.ignore_patterns("*.so", "*.pyd", "_built_from.txt", "__pycache__")
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=unbuilt)
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    arguments = "setup.py", "--quiet", "build", "--build-lib", "lib"

    build = python(*arguments, cwd=tmp_path, CC="no-such-compiler", TICKWIRE_PURE="")

    assert build.returncode == 0, build.stderr
    program = "import tickwire as tw; tw.Simulation().run()"
    run = python("-c", program, PYTHONPATH=str(tmp_path / "lib"), TICKWIRE_PURE="")
    assert run.returncode == 0 and "installed without a C compiler" in run.stderr
