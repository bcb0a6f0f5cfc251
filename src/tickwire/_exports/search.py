from tickwire.simulation.faults.schedule import Faults
from tickwire.study.search.search import Counterexample, search
from tickwire.study.search.space import FaultSpace

__all__ = ["Counterexample", "FaultSpace", "Faults", "search"]
