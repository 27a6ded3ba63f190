"""A multipart form whose files go straight to the slide store.

FastAPI's own forms spool the whole body to a temporary file before the caller is even known.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from threading import Event

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect

from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.incoming_file import IncomingFile
from gradepanel_service.infra.problems import Problem, connection_cut, invalid, too_large
from gradepanel_service.infra.request_body import BATCH_BYTES, allow_streaming, next_chunk
from gradepanel_service.infra.settings import MEGABYTE

MAX_FIELD_BYTES = 8192
MAX_OVERHEAD_BYTES = MEGABYTE
"""For all that is not a file: fields, part headers and boundaries."""


class StreamedForm(ExitStack):
    """A form in transit. Leaving its `with` block deletes every file that the store was not told to keep.

    `file_limits` gives each file field's largest size in bytes. `before_file` gets the text fields so far as
    a file begins, so that a request can be refused before the file is sent. `before_write` gets the number
    of bytes that are about to be stored.
    """

    def __init__(
        self,
        store: FileStore,
        fields: Collection[str],
        file_limits: Mapping[str, int],
        before_file: Callable[[Mapping[str, str]], None],
        before_write: Callable[[int], None],
    ) -> None:
        super().__init__()
        self.fields: dict[str, str] = {}
        self.files: dict[str, IncomingFile] = {}
        self._store, self._text_fields, self._file_limits = store, fields, file_limits
        self._before_file, self._before_write = before_file, before_write
        self._header = bytearray()
        self._disposition: dict[bytes, bytes] = {}
        self._seen: set[str] = set()
        self._name = ""
        self._text = bytearray()
        self._complete = False

    async def receive(self, request: Request, silence_s: float, stopping: Event) -> None:
        allow_streaming(request.scope)
        most = sum(self._file_limits.values()) + MAX_OVERHEAD_BYTES
        if (length := int(request.headers.get("content-length", 0))) > most:
            raise self._too_large(max(self._file_limits, key=self._file_limits.__getitem__))
        await run_in_threadpool(self._before_write, length)
        try:
            parser = self._parser(request.headers.get("content-type", ""))
            chunks, batch, received = request.stream(), bytearray(), 0
            while chunk := await next_chunk(chunks, silence_s, stopping):
                batch += chunk
                received += len(chunk)
                if len(batch) >= BATCH_BYTES:
                    await run_in_threadpool(parser.write, bytes(batch))
                    batch.clear()
                    if received - sum(file.size_bytes for file in self.files.values()) > MAX_OVERHEAD_BYTES:
                        raise _malformed("Too much of it lies outside its parts.")
            await run_in_threadpool(parser.write, bytes(batch))
        except (FormParserError, UnicodeError) as error:
            raise _malformed("Let your HTTP library build it, with its Content-Type header.") from error
        except ClientDisconnect as error:
            raise connection_cut() from error
        if not self._complete:
            raise _malformed("It ends before its last boundary.")

    def _parser(self, content_type: str) -> MultipartParser:
        kind, options = parse_options_header(content_type)
        if kind.lower() != b"multipart/form-data" or not options.get(b"boundary"):
            detail = "Send multipart/form-data with a boundary, as `curl -F` does, or application/json."
            raise Problem(415, "unsupported_media_type", detail)
        return MultipartParser(
            options[b"boundary"],
            {
                "on_header_field": lambda data, start, end: self._header.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._text.extend(data[start:end]),
                "on_header_end": self._end_header,
                "on_headers_finished": self._begin_part,
                "on_part_data": lambda data, start, end: self._add(data[start:end]),
                "on_part_end": self._end_part,
                "on_end": self._end,
            },
        )

    def _end_header(self) -> None:
        if self._header.lower() == b"content-disposition":
            self._disposition = parse_options_header(bytes(self._text))[1]
        self._header.clear()
        self._text.clear()

    def _begin_part(self) -> None:
        disposition, self._disposition = self._disposition, {}
        name = self._name = disposition.get(b"name", b"").decode(errors="replace")
        if name not in (known := [*self._file_limits, *self._text_fields]):
            raise invalid(f"There is no field {name[:40]!r}. The fields are: {', '.join(known)}.")
        if name in self._seen:
            raise invalid(f"{name}: Given twice. To add a slide to a case, send it with the `case_id`.")
        self._seen.add(name)
        if name in self._file_limits and (client_name := disposition.get(b"filename")):
            self._before_file(self.fields)
            self.files[name] = self._store.receive(client_name.decode(errors="replace"))
            self.callback(self.files[name].close)

    def _add(self, data: bytes) -> None:
        if file := self.files.get(self._name):
            if file.size_bytes + len(data) > self._file_limits[self._name]:
                raise self._too_large(self._name)
            self._before_write(len(data))
            file.write(data)
        elif data and self._name in self._file_limits:
            raise invalid(
                f"{self._name}: Text was sent in place of a file. With curl: -F {self._name}=@PATH."
            )
        elif len(self._text) + len(data) > MAX_FIELD_BYTES:
            raise invalid(f"{self._name}: Longer than {MAX_FIELD_BYTES} bytes.")
        else:
            self._text += data

    def _end_part(self) -> None:
        if file := self.files.get(self._name):
            if not file.size_bytes:
                raise invalid(f"{self._name}: The file is empty.")
            file.flush()
        # Forms send a field that was left blank, which means the same as leaving it out.
        elif self._text.strip():
            try:
                self.fields[self._name] = self._text.decode().strip()
            except UnicodeDecodeError as error:
                raise invalid(f"{self._name}: Not UTF-8 text.") from error
        self._text.clear()

    def _end(self) -> None:
        self._complete = True

    def _too_large(self, name: str) -> Problem:
        return too_large(name, self._file_limits[name])


def _malformed(cause: str) -> Problem:
    return Problem(400, "malformed_body", f"The body is not a whole multipart form. {cause}")
