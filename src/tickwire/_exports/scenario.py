from tickwire.scenario import load

__all__ = ["load"]
