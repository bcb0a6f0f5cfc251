from tickwire.viewer.figure import plot_topology

__all__ = ["plot_topology"]
