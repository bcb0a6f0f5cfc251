"""The stages of initialization."""

from enum import IntEnum


class Stage(IntEnum):
    """INET 3's fourteen stages. Every component passes one before any enters the next."""

    LOCAL = 0
    PHYSICAL_ENVIRONMENT = 1
    PHYSICAL_ENVIRONMENT_2 = 2
    PHYSICAL_LAYER = 3
    LINK_LAYER = 4
    LINK_LAYER_2 = 5
    NETWORK_LAYER = 6
    NETWORK_LAYER_2 = 7
    NETWORK_LAYER_3 = 8
    TRANSPORT_LAYER = 9
    TRANSPORT_LAYER_2 = 10
    ROUTING_PROTOCOLS = 11
    APPLICATION_LAYER = 12
    LAST = 13
