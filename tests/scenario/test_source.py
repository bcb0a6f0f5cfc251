import os
import subprocess
import sys


def load_elsewhere(path, cache):
    code = "import sys, tickwire; print(len(tickwire.load(sys.argv[1]).hosts))"
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache)}
    return subprocess.check_output([sys.executable, "-c", code, path], env=environment, text=True)


def test_the_parser_cache_is_private_and_may_be_damaged(project):
    path, cache = project.write(), project.folder / "cache"
    assert load_elsewhere(path, cache) == "2\n"
    files = list((cache / "tickwire").iterdir())
    assert len(files) == 2
    assert (cache / "tickwire").stat().st_mode & 0o077 == 0
    for file in files:
        file.write_bytes(file.read_bytes()[:500])
    assert load_elsewhere(path, cache) == "2\n"


def test_a_scenario_loads_without_a_cache_folder(project):
    assert load_elsewhere(project.write(), project.file("not-a-folder", "")) == "2\n"
