from tickwire.simulation.faults.schedule import Faults

__all__ = ["Faults"]
