"""Makes several runs as a study, and reports on it."""

import os
import re
import shlex

import typer

from tickwire.cli.failures import say
from tickwire.kernel.errors import InputError, Place
from tickwire.results.report import failure_text, show, study_report
from tickwire.study.arrangements import Arrangements
from tickwire.study.plans import Plan
from tickwire.study.runner import conduct
from tickwire.study.task import Procedure


def run_study(plan: Plan, procedure: Procedure, arrangements: Arrangements) -> None:
    study, reused, was_interrupted = conduct(plan, procedure, arrangements)
    if study.runs:
        print(plan.name, end="\n\n")
        metrics = list(dict.fromkeys([*arrangements.precision, *study.main_figures]))
        show(study_report(study, metrics))
        folder = os.path.relpath(study.folder or "")
        earlier = f", of which {reused:,} were there already" if reused else ""
        print(f"Saved {len(study):,} run{'s' * (len(study) > 1)} in {folder}{earlier}")
        if metrics and study.varied:
            print(f"To plot: {shlex.join(['tickwire', 'plot', folder, '--metric', metrics[0]])}")
    if study.failures:
        say(f"\n{failure_text(study.failures)}")
    if was_interrupted:
        say("Interrupted. The same command continues with the runs that are missing.")
        raise KeyboardInterrupt
    if study.failures:
        raise typer.Exit(2 if all(failure.is_refusal for failure in study.failures) else 1)


def values_from(text: str) -> list[str]:
    """Return the values of a list that is written as in an ini file: 1,2,5..20 step 5."""
    from tickwire.scenario.ini import Entry
    from tickwire.scenario.iterations import Study

    line = Entry("", f"${{value={text}}}", Place("--vary"), "")
    return [run["value"] for run in Study([line]).unroll({})]


def precision_from(texts: list[str]) -> dict[str, float]:
    shares = {}
    for text in texts:
        found = re.fullmatch(r"(.+)=\s*(\d+\.?\d*|\.\d+)\s*(%?)", text)
        if not found:
            hint = "Write it like delay_mean=2%"
            raise InputError(f"{text!r} is not METRIC=SHARE", Place("--precision"), hint)
        shares[found[1].strip()] = float(found[2]) / (100 if found[3] else 1)
    return shares
