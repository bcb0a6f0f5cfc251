"""The `tickwire` command."""

import gc


def main() -> None:
    # Imports and set-up make many lasting objects and little garbage, so collect rarely.
    gc.set_threshold(200_000, 20, 100)
    from tickwire.cli.app import app

    app(prog_name="tickwire")
