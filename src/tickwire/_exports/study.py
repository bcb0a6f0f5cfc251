from tickwire.results.reading import read_results
from tickwire.results.statistics import fairness, interval
from tickwire.results.study import StudyResults
from tickwire.study.sweep import SweepInterrupted, sweep

__all__ = ["StudyResults", "SweepInterrupted", "fairness", "interval", "read_results", "sweep"]
