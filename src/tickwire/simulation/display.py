"""How a model wants to be drawn. None of it has any effect on a run."""

# Not compiled: it is off the hot path.


class Display:
    """By path: places, with y growing downwards, and OMNeT++'s icon names, such as device/server.

    A simulation's own is `world.shared(Display)`. A part's place is within its owner's picture.
    """

    def __init__(self) -> None:
        self.places: dict[str, tuple[float, float]] = {}
        self.icons: dict[str, str] = {}
