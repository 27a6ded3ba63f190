"""Standard Webhooks, version 1: HMAC-SHA256 over the id, the time and the body."""

import hmac
import secrets
import time
from base64 import b64decode, b64encode

PREFIX = "whsec_"


def new_secret() -> str:
    return PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signed_headers(secret: str, event_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    signed = f"{event_id}.{timestamp}.".encode() + body
    signature = hmac.digest(b64decode(secret.removeprefix(PREFIX)), signed, "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
