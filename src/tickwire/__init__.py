"""tickwire: a fast, deterministic network simulator. `__init__.pyi` lists the public names."""

import lazy_loader

from tickwire import _extension

_extension.shun_stale_extension()

__version__ = "0.1.0"

compiled = _extension.why_uncompiled() is None
"""Whether the hot modules run as compiled code."""

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
