import os

import pytest
from hypothesis import settings

import tickwire as tw

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

IN_CI = bool(os.environ.get("CI"))


def pytest_sessionstart():
    if IN_CI and not tw.compiled:
        raise pytest.UsageError("CI tests the compiled build, and this one is not compiled")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    if IN_CI and report.skipped:
        report.outcome, report.longrepr = "failed", f"CI skips nothing: {report.longrepr[-1]}"
    return report
