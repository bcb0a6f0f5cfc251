"""OMNeT++/INET scenarios: an ini file and its NED files become a Network."""

import os
import warnings
from collections.abc import Iterable, Mapping

from tickwire.net.network import Network
from tickwire.scenario.runs import Run, Scenario

__all__ = ["Run", "Scenario", "load"]


def load(
    path: str | os.PathLike[str],
    config: str = "General",
    run: int = 0,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    modules: Iterable[type] = (),
) -> Network:
    """Return the network of one run of an ini file's config, not yet initialized.

    `settings` are ini keys and values that come before the file's. `modules` are classes for the
    types of the same names. Lines without effect are reported as warnings, and what cannot be
    honoured raises InputError.
    """
    (chosen,) = Scenario(path, config, settings, modules).runs(str(int(run)))
    net = chosen.build(seed)
    for note in chosen.notes:
        warnings.warn(note, stacklevel=2)
    return net
