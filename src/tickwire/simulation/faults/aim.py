"""Refuses a fault on messages that is aimed where none can pass."""

# Not compiled: it is off the hot path.

from collections.abc import Iterator, Sequence
from typing import Any

from tickwire.components.calls import family_of
from tickwire.components.component import Component
from tickwire.components.tree import is_within
from tickwire.components.world import World
from tickwire.kernel.errors import InputError


class MissedError(InputError):
    """A fault found nothing to affect when its time came."""


def can_be_linked(component: Component) -> bool:
    """False for a part of a device that sends only by way of the device's interfaces."""
    return not hasattr(component.owner, "links_to") or any(
        each.ports() or hasattr(each, "links_to") for each in family_of(component)
    )


def check_can_be_linked(component: Component) -> None:
    if component.owner is not None and not can_be_linked(component):
        hint = f"Aim the fault at {component.owner.path}"
        raise InputError(f"{component.path} has no link of its own", hint=hint)


def check_partitioned(world: World, side: list[str]) -> None:
    """Refuse to heal a side that never was one, while a member of it is cut off."""
    for path in side:
        world.find(path)
    impairments = world.impairments
    if impairments is None or frozenset(side) in impairments.sides:
        return
    if others := [", ".join(sorted(other)) for other in impairments.sides_of(side)]:
        hint = f"Name the whole side, which is {min(others)}, or nothing to heal them all"
        raise MissedError(f"there is no partition around {', '.join(side)}", hint=hint)


def check_joined(world: World, a: str, b: str) -> None:
    if not are_joined(world, a, b):
        hint = "Name two neighbours on a cable, a wire, a radio path or a link of a topology"
        raise MissedError(f"there is no link between {a} and {b}", hint=_hint(world, a, hint))


def check_crossed(world: World, side: Sequence[str]) -> None:
    if not is_crossed(world, side):
        hint = _hint(world, side[0], "Name a component that has a link to one that is not named")
        raise MissedError(f"no link leads from {', '.join(side)} to the rest", hint=hint)


def are_joined(world: World, a: str, b: str, apart_from: Sequence[Any] = ()) -> bool:
    """Whether a message can pass directly between two components, or their parts.

    The cables in `apart_from` do not count.
    """
    one, other = smaller_first(world.find(a), world.find(b))
    if any(post.can_link(one, other) for post in world.posts):
        return True
    left_out = {end for link in apart_from for end in (link.a, link.b)}
    peers = (peer for member in family_of(one) for peer in _peers(member))
    return any(peer not in left_out and is_within(peer, other) for peer in peers)


def smaller_first(a: Component, b: Component) -> list[Component]:
    """Order the ends of a link so that a search from the first does not cover a whole hub."""
    return sorted((a, b), key=lambda end: len(end._parts or ()) + len(end._ports or ()))


def is_crossed(world: World, side: Sequence[str]) -> bool:
    """Whether a message can pass directly between these components and any other."""
    inside = {member for path in side for member in family_of(world.find(path))}
    if any(post.can_leave(inside) for post in world.posts):
        return True
    return any(peer not in inside for member in inside for peer in _peers(member))


def _peers(component: Component) -> Iterator[Component]:
    for port in component.ports():
        for wire in port._wires if port.owner is component else ():
            yield from (other.owner for other in wire.ports if other is not port)
    if hasattr(component, "_peers"):
        yield from component._peers()


def _hint(world: World, path: str, usual: str) -> str:
    if any(post.is_carried() and post.serves(world.find(path)) for post in world.posts):
        return "The messages of these nodes go over a network. Aim the fault at their hosts"
    return usual
