"""The real service as a child process, and a client that talks to it as a LIS would."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from gradepanel.errors import GradepanelError
from gradepanel.verdict import Verdict

HOST = "127.0.0.1"
PATIENCE_S = 120


def free_port(port: int) -> int:
    """Asked before training, so that a taken port does not cost minutes."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise GradepanelError(f"Port {port} is taken. Choose another: make demo ARGS='--port 0'") from error


@contextmanager
def running_service(port: int, key: str, log: Path) -> Iterator[tuple[subprocess.Popen[bytes], httpx.Client]]:
    command = [sys.executable, "-m", "gradepanel_cli", "serve", "--port", str(port)]
    headers = {"Authorization": f"Bearer {key}"}
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
        httpx.Client(
            base_url=f"http://{HOST}:{port}", headers=headers, timeout=PATIENCE_S, trust_env=False
        ) as client,
    ):
        try:
            deadline = time.monotonic() + PATIENCE_S
            while not _is_ready(client):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise GradepanelError(f"The service did not start. Its log is {log}.")
                time.sleep(0.1)
            yield process, client
        finally:
            process.terminate()


def post_slide(client: httpx.Client, slide: Path, model: str) -> Verdict:
    with slide.open("rb") as file:
        response = client.post(
            "/v1/analyses", files={"file": file}, data={"model": model}, headers={"Prefer": "wait=60"}
        )
    if not response.is_success or response.json()["status"] != "done":
        raise GradepanelError(f"The service gave no verdict for {slide.name}: {response.text}")
    return Verdict.model_validate(response.json()["verdict"])


def _is_ready(client: httpx.Client) -> bool:
    try:
        return client.get("/readyz").is_success
    except httpx.TransportError:
        return False
