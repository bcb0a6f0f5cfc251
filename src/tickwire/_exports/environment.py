from tickwire.study.environment import Environment

__all__ = ["Environment"]
