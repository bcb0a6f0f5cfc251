"""The names of the attributes that describe a topology, in a NetworkX graph and in files."""

from typing import Final

RADIO: Final = ("communication_range", "sensing_range", "wireless")
SETTINGS: Final = ("width", "height", *RADIO)
