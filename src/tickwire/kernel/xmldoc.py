"""XML values, whose elements know the line on which they were written."""

# Not compiled: it is off the hot path.

import re
from functools import lru_cache
from typing import Final, cast
from xml.etree.ElementTree import Element
from xml.parsers import expat

from tickwire.kernel import limits
from tickwire.kernel.errors import InputError, Place

_DEPTH: Final = 100
_POSITION: Final = re.compile(r"""('[^']*'|"[^"]*")|\[(\d{1,9})\]""")
_COMMENT: Final = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|<!--.*?(?:-->|\Z)", re.DOTALL)
_TO_ASCII: Final = bytes(range(128)) + b"?" * 128


class XmlElement(Element):
    place: Place


def parse_xml(text: str | bytes, place: Place, path: str | None = None) -> XmlElement:
    """Return the root, or the first element that fits OMNeT++'s small XPath.

    `place` has a line for text that stands inside another file, and none for a file of its own.
    Pass a file as bytes, so that the encoding that it declares holds.
    """
    document = _document(text, place)
    return cast(XmlElement, document[0] if path is None else _find(document, path))


def with_plain_comments(data: bytes) -> bytes:
    """Old projects have Latin-1 in comments that declare no encoding, which expat would refuse."""
    return _COMMENT.sub(lambda found: found[1] or found[0].translate(_TO_ASCII), data)


@lru_cache(maxsize=4)  # each of many modules may pick its own element from one file
def _document(text: str | bytes, place: Place) -> Element:
    text = with_plain_comments(text) if isinstance(text, bytes) else text
    document = Element("document")
    open_elements = [document]
    parser = expat.ParserCreate()

    def here() -> Place:
        return Place(place.file, place.line or parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        limits.check(len(open_elements), _DEPTH, "levels of XML", here())
        element = XmlElement(tag, attributes)
        element.place = here()
        open_elements[-1].append(element)
        open_elements.append(element)

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"the XML entity {name} is not allowed", here(), "Write its text out")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        problem = f"invalid XML: {expat.ErrorString(error.code)}"
        hint = f"Look at column {error.offset + 1} of it"
        if isinstance(text, bytes) and not text[parser.ErrorByteIndex :][:2].isascii():
            hint += ". Is the file in the encoding that it declares, or else in UTF-8?"
        raise InputError(problem, here(), hint) from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:  # an encoding that expat does not know
        raise InputError(f"cannot decode this XML: {error}", here(), "Save it as UTF-8") from None
    return document


def _find(document: Element, path: str) -> Element:
    counted_from_one = _POSITION.sub(lambda at: at[1] or f"[{int(at[2]) + 1}]", path)
    try:
        found = document.find("." + counted_from_one if path[:1] == "/" else counted_from_one)
    except SyntaxError, TypeError, KeyError:
        hint = "Write it like /root/item[@id='a']"
        raise InputError(f"the XML path {path!r} is not supported", hint=hint) from None
    if found is None or found is document:
        raise InputError(f"no XML element fits the path {path!r}", hint="Start at the root's tag")
    return found
