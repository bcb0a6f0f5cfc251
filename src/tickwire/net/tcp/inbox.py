"""What has arrived on a socket and is not yet read, and the tasks that wait for it."""

from collections import deque
from typing import TYPE_CHECKING, Any

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.wait import Wait, WaitQueue

if TYPE_CHECKING:
    from tickwire.net.tcp.socket import TcpSocket

Piece = tuple[Any, int]
"""Real bytes, an object or None, and its size."""


@mypyc_attr(serializable=True)
class Inbox:
    def __init__(self, socket: TcpSocket) -> None:
        self.pieces: deque[Piece] = deque()
        self._socket: TcpSocket = socket
        self._size: i64 = 0
        self._readers: WaitQueue = WaitQueue()

    def keep(self, data: Any, size: i64) -> None:
        self.pieces.append((data, size))
        self._size += size
        self.serve()

    def pop(self) -> Piece:
        piece = self.pieces.popleft()
        self._size -= piece[1]
        return piece

    def put_back(self, pieces: list[Piece]) -> None:
        for piece in reversed(pieces):
            self.pieces.appendleft(piece)
            self._size += piece[1]
        self.serve()

    def add_reader(self, reader: Receive) -> None:
        self._readers.add(reader)
        self.serve()

    def serve(self) -> None:
        """Complete the reads that can be, and tell the socket how much of its window is taken."""
        socket = self._socket
        wanted: i64 = 0
        while isinstance(reader := self._readers.first, Receive):
            if self._size >= max(reader.size, i64(1)):
                self._give(reader)
            elif socket.failure:
                reader.fail(socket.error())
            elif not socket.has_peer_closed:
                wanted = reader.size  # which may be more than the window holds
                break
            elif self._size:
                reader.fail(EOFError(f"the stream ended after {self._size} of {reader.size} bytes"))
            else:
                reader.complete(None)
        socket.note_unread(max(self._size - wanted, i64(0)))

    def _give(self, reader: Receive) -> None:
        if reader.size == 0:
            reader.taken.append(self.pop())
            data, size = reader.taken[0]
            reader.complete(size if data is None else data)
            return
        missing: int = reader.size
        while missing:
            data, size = self.pop()
            if size > missing:
                is_bytes = isinstance(data, bytes)
                self.pieces.appendleft((data[missing:] if is_bytes else data, size - missing))
                self._size += size - missing
                data, size = data[:missing] if is_bytes else None, missing
            reader.taken.append((data, size))
            missing -= size
        reader.complete(_joined(reader.taken))


class Receive(Wait):
    """A wait for `size` bytes, or for the next piece if that is 0."""

    def __init__(self, inbox: Inbox, size: i64) -> None:
        super().__init__("data on a TCP socket")
        self.size: i64 = size
        self.taken: list[Piece] = []
        self._inbox: Inbox = inbox

    def begin(self) -> None:
        self._inbox.add_reader(self)

    def give_back(self) -> None:
        self._inbox.put_back(self.taken)


def _joined(pieces: list[Piece]) -> bytes | int:
    if not any(isinstance(data, bytes) for data, _ in pieces):
        return sum([size for _, size in pieces])
    return b"".join([data if isinstance(data, bytes) else bytes(size) for data, size in pieces])
