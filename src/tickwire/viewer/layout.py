"""Places for nodes that the model has not placed."""

import cmath
import math
from collections.abc import Iterable

import networkx as nx

Point = complex
SPACING = 100.0

_MOST_FOR_STRESS = 120  # Kamada and Kawai's method takes quadratic time for each of its rounds
_MOST_IN_COLUMN = 8
_MOST_IN_CIRCLE = 20
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def lay_out(count: int, edges: Iterable[tuple[int, int, bool]]) -> list[Point]:
    """Place nodes 0 to count - 1, about SPACING apart. An edge is two nodes and "one-way"."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(count))
    for a, b, is_one_way in edges:
        graph.add_edges_from([(a, b)] if is_one_way else [(a, b), (b, a)])
    pieces = [_piece(graph, sorted(nodes)) for nodes in nx.weakly_connected_components(graph)]
    places = _packed(pieces)
    return [places[node] for node in range(count)]


def in_rows(rows: list[list[int]]) -> dict[int, Point]:
    """Centre each row under the one before."""
    return {
        node: SPACING * complex(1.3 * (column - (len(row) - 1) / 2), depth)
        for depth, row in enumerate(rows)
        for column, node in enumerate(row)
    }


def _piece(whole: nx.DiGraph[int], nodes: list[int]) -> dict[int, Point]:
    if len(nodes) == 1:
        return {nodes[0]: 0j}
    graph: nx.DiGraph[int] = nx.DiGraph(whole.edges(nodes))
    plain = graph.to_undirected(as_view=True)
    sources = [node for node in nodes if not graph.in_degree(node)]
    columns = list(nx.bfs_layers(graph, sources))
    if sum(map(len, columns)) == len(nodes) and max(map(len, columns)) <= _MOST_IN_COLUMN:
        return _in_columns(columns)
    if nx.is_tree(plain) and (across := _across_tree(plain, nodes[0])):
        return _in_columns(across)
    if len(nodes) <= _MOST_IN_CIRCLE and nx.density(plain) > 0.7:
        return _in_circle(nodes)
    places = _radial(plain, nodes[0])
    return _relaxed(plain, places) if len(nodes) <= _MOST_FOR_STRESS else places


def _in_circle(nodes: list[int]) -> dict[int, Point]:
    """Where nearly all are linked, any node further in would lie on the links of others."""
    step = math.tau / len(nodes)
    radius = 0.7 * SPACING / math.sin(step / 2)
    return {
        node: cmath.rect(radius, place * step - math.pi / 2) for place, node in enumerate(nodes)
    }


def _in_columns(columns: list[list[int]]) -> dict[int, Point]:
    return {node: complex(1.5 * at.imag, at.real / 1.3) for node, at in in_rows(columns).items()}


def _across_tree(tree: nx.Graph[int], first: int) -> list[list[int]] | None:
    """Return the columns of a chain or a dumbbell: a path, with leaves at its ends alone."""
    inner = tree.subgraph(node for node in tree if tree.degree(node) > 1)
    ends = sorted(node for node in inner if inner.degree(node) == 1)
    if len(tree) <= 3:
        start = min(node for node in tree if tree.degree(node) == 1)
        return list(nx.bfs_layers(tree, start))
    if len(ends) != 2 or any(tree.degree(node) != 2 for node in inner if node not in ends):
        return None
    left, right = sorted(ends, key=lambda end: nx.shortest_path_length(tree, first, end))
    leaves = [sorted(node for node in tree[end] if node not in inner) for end in (left, right)]
    columns = [leaves[0], *([node] for node in nx.shortest_path(tree, left, right)), leaves[1]]
    return columns if max(map(len, columns)) <= _MOST_IN_COLUMN and len(columns) <= 12 else None


def _radial(graph: nx.Graph[int], first: int) -> dict[int, Point]:
    """Draw a breadth-first tree from the graph's middle, each branch in a wedge of its own."""
    one_end = list(nx.bfs_layers(graph, first))[-1][0]
    longest = nx.shortest_path(graph, one_end, list(nx.bfs_layers(graph, one_end))[-1][0])
    root = longest[len(longest) // 2]
    branches = list(nx.bfs_edges(graph, root))
    leaves = dict.fromkeys(graph, 0)
    for parent, child in reversed(branches):
        leaves[child] = leaves[child] or 1
        leaves[parent] += leaves[child]
    ring = SPACING * max(1.0, leaves[root] / (math.pi * len(longest)))
    places, depths, free = {root: 0j}, {root: 0}, {root: 0}
    for parent, child in branches:
        depths[child], free[child] = depths[parent] + 1, free[parent]
        free[parent] += leaves[child]
        angle = math.tau * (free[child] + leaves[child] / 2) / leaves[root]
        places[child] = cmath.rect(ring * depths[child], angle)
    return places


def _relaxed(graph: nx.Graph[int], start: dict[int, Point]) -> dict[int, Point]:
    # Nudged, since nodes that start on one line would never leave it.
    nudged = {n: at / SPACING + cmath.rect(0.05, n * _GOLDEN_ANGLE) for n, at in start.items()}
    guess = {node: (at.real, at.imag) for node, at in nudged.items()}
    places = {node: complex(*at) for node, at in nx.kamada_kawai_layout(graph, pos=guess).items()}
    lengths = [abs(places[a] - places[b]) for a, b in graph.edges]
    # Screens are wide, so the longest axis is turned level.
    tilt = cmath.phase(sum(at * at for at in places.values())) / 2
    factor = cmath.rect(1.3 * SPACING * len(lengths) / sum(lengths), -tilt)
    return {node: at * factor for node, at in places.items()}


def _packed(pieces: list[dict[int, Point]]) -> dict[int, Point]:
    """Put the pieces on shelves, the largest first."""
    boxes = [(piece, *_box(piece)) for piece in sorted(pieces, key=len, reverse=True)]
    width = math.sqrt(1.5 * sum(size.real * size.imag for _, _, size in boxes))
    places: dict[int, Point] = {}
    corner, bottom = 0j, 0.0
    for piece, origin, size in boxes:
        if corner.real and corner.real + size.real / 2 > width:
            corner = complex(0, bottom)
        places.update({node: at - origin + corner for node, at in piece.items()})
        bottom = max(bottom, corner.imag + size.imag)
        corner += size.real
    return places


def _box(piece: dict[int, Point]) -> tuple[Point, Point]:
    xs, ys = [at.real for at in piece.values()], [at.imag for at in piece.values()]
    origin = complex(min(xs), min(ys))
    return origin, complex(max(xs), max(ys)) - origin + complex(1.3, 1) * SPACING


def beside(
    placed: dict[int, Point], missing: list[int], edges: list[tuple[int, int, bool]]
) -> dict[int, Point]:
    """Place latecomers near their neighbours, or else below the rest, and move nobody."""
    graph: nx.Graph[int] = nx.Graph([(a, b) for a, b, _ in edges])
    corner, size = _box(placed)
    places, strays = dict(placed), 0
    for node in missing:
        near = [places[other] for other in graph.adj.get(node, ()) if other in places]
        if near:
            offset = cmath.rect(SPACING / len(near), node * _GOLDEN_ANGLE)
            places[node] = sum(near) / len(near) + offset
        else:
            row, column = divmod(strays, _MOST_IN_COLUMN)
            places[node] = corner + complex(column * SPACING, size.imag + row * SPACING)
            strays += 1
    return {node: places[node] for node in missing}
