"""A way round a fault of mypyc's."""

from typing import Any, Self

from mypy_extensions import mypyc_attr

from tickwire.kernel.closed import refuse_subclass


@mypyc_attr(serializable=True)
class Constructible:
    """The base of a compiled `serializable` class that uncompiled code instantiates.

    Such a call skips `__init__` unless the class has a `__new__`, or allows interpreted subclasses,
    which would make every call of its methods indirect.
    """

    def __init_subclass__(cls) -> None:
        refuse_subclass(cls)

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        return super().__new__(cls)
