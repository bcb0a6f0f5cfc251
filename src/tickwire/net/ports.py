"""Port numbers, which UDP and TCP count alike."""

from typing import Final

from mypy_extensions import i64

from tickwire.kernel.errors import InputError

MAX_PORT: Final = 65535
FIRST_EPHEMERAL_PORT: Final = 49152
EPHEMERAL_PORTS: Final = MAX_PORT + 1 - FIRST_EPHEMERAL_PORT


def checked_port(port: i64) -> i64:
    if not 0 <= port <= MAX_PORT:
        raise InputError(f"a port is from 0 to {MAX_PORT}, not {port}")
    return port
