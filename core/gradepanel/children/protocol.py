"""What passes between parent and child: a request, any reports of its progress, and one answer."""

from struct import Struct
from typing import IO, NamedTuple

_HEAD = Struct("!Q?I")


class Message(NamedTuple):
    request: int
    """The request's number, since several may be under way."""
    is_progress: bool
    body: bytes


def write_message(stream: IO[bytes], message: Message) -> None:
    stream.write(_HEAD.pack(message.request, message.is_progress, len(message.body)) + message.body)
    stream.flush()


def read_message(stream: IO[bytes]) -> Message | None:
    """Returns None once the other process has gone, even in the middle of a message."""
    if len(head := stream.read(_HEAD.size)) < _HEAD.size:
        return None
    request, is_progress, length = _HEAD.unpack(head)
    body = stream.read(length)
    return Message(request, is_progress, body) if len(body) == length else None
