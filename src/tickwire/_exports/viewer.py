from tickwire.viewer.launch import view

__all__ = ["view"]
