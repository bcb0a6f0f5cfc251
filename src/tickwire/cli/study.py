"""Makes several runs as a study, and reports on it."""

import os

import typer

from tickwire.cli.failures import say
from tickwire.results.report import failure_text, show, study_report
from tickwire.study.arrangements import Arrangements
from tickwire.study.plans import Plan
from tickwire.study.runner import conduct
from tickwire.study.task import Procedure


def run_study(plan: Plan, procedure: Procedure, arrangements: Arrangements) -> None:
    study, reused, was_interrupted = conduct(plan, procedure, arrangements)
    if study.runs:
        print(plan.name, end="\n\n")
        show(
            study_report(study, list(dict.fromkeys([*arrangements.precision, *study.main_figures])))
        )
        earlier = f", of which {reused:,} were there already" if reused else ""
        print(f"Saved {len(study):,} runs in {os.path.relpath(study.folder or '')}{earlier}")
    if study.failures:
        say(f"\n{failure_text(study.failures)}")
    if was_interrupted:
        say("Interrupted. The same command continues with the runs that are missing.")
        raise KeyboardInterrupt
    if study.failures:
        raise typer.Exit(2 if all(failure.is_refusal for failure in study.failures) else 1)
