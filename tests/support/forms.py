"""Multipart bodies written by hand, and uploads that stop halfway."""

import socket

MULTIPART = {"Content-Type": "multipart/form-data; boundary=edge"}
END = b"--edge--\r\n"


def part(name, content, filename=None):
    named = "" if filename is None else f'; filename="{filename}"'
    return (
        f'--edge\r\nContent-Disposition: form-data; name="{name}"{named}\r\n\r\n'.encode() + content + b"\r\n"
    )


def begin_upload(site, body, length=7_000_000, key=True, line="POST /v1/analyses", extra=None):
    """A connection that has sent only the start of its body."""
    connection = socket.create_connection(("127.0.0.1", site.client.base_url.port), timeout=60)
    headers = MULTIPART | {"Host": "test", "Content-Length": length}
    headers |= {"Authorization": site.client.headers["Authorization"]} if key else {}
    head = "".join(f"{name}: {value}\r\n" for name, value in (headers | (extra or {})).items())
    connection.sendall(f"{line} HTTP/1.1\r\n{head}\r\n".encode() + body)
    return connection


def status_of(connection):
    with connection:
        return int(connection.recv(100).split()[1])
