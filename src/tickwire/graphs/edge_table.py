"""Edge lists as spreadsheets save them, in cells apart by tabs, semicolons or commas."""

import csv
import re

from tickwire.graphs import edge_list
from tickwire.graphs.common import Graph
from tickwire.kernel.errors import InputError, Place


def read(text: str, place: Place) -> Graph:
    lines = list(edge_list.data_lines(text, place))
    first = re.sub(r'"[^"]*"', "", lines[0][0]) if lines else ""
    delimiter = next((sign for sign in "\t;" if sign in first), ",")
    reader = csv.reader(
        (line + "\n" for line, _ in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        rows = [([cell.strip() for cell in row], lines[reader.line_num - 1][1]) for row in reader]
    except csv.Error as error:
        raise InputError(f"this is not CSV: {error}", lines[reader.line_num - 1][1]) from None
    return edge_list.graph_of([row for row in rows if any(row[0])], place)
