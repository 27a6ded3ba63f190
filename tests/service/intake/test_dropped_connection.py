"""tus-js-client behind a link that drops in silence: the client sees the cut, and the server does not."""

import random
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread

import pytest
from tests.support.browser import need
from tests.support.waiting import PATIENCE_S

CLIENT = Path(__file__).with_name("resume_upload.cjs")
CUT_AFTER_BYTES = 1_500_000


@contextmanager
def dropping_once(port):
    """A proxy's port, and whether it has dropped a connection."""
    dropped, over = Event(), Event()

    def pass_on(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    class Link(BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server, suppress(OSError):
                Thread(target=pass_on, args=(server, self.request), daemon=True).start()
                sent = 0
                while data := self.request.recv(65536):
                    server.sendall(data)
                    if (sent := sent + len(data)) > CUT_AFTER_BYTES and not dropped.is_set():
                        dropped.set()
                        self.request.close()
                        over.wait()

    with ThreadingTCPServer(("127.0.0.1", 0), Link) as proxy:
        Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield proxy.server_address[1], dropped
        finally:
            over.set()
            proxy.shutdown()


@pytest.mark.only("sqlite")
def test_the_clients_own_retries_take_the_upload_over_from_the_dead_request(own, tmp_path):
    installed = Path(__file__).parents[3] / "node_modules" / "tus-js-client"
    need(shutil.which("node") and installed.is_dir(), "tus-js-client: run `npm ci`")
    (file := tmp_path / "slide.svs").write_bytes(random.Random(0).randbytes(6_000_000))
    own.serve("--no-worker")
    with dropping_once(own.client.base_url.port) as (port, dropped):
        arguments = [file, f"http://127.0.0.1:{port}/v1/uploads", own.client.headers["Authorization"]]
        done = subprocess.run(
            ["node", CLIENT, *arguments], capture_output=True, text=True, timeout=PATIENCE_S
        )
        assert (done.returncode, done.stderr, dropped.is_set()) == (0, "", True)
    assert own.server.stop() == 0, "so that the dead request has written whatever it would"
    assert (own.home / "uploads" / done.stdout.strip().rpartition("/")[2]).read_bytes() == file.read_bytes()
