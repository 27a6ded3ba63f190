"""Counting and logging requests by their route's template. A path or a query may hold an identifier."""

import logging
from http import HTTPMethod
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)


class RequestMetrics:
    """Of this process alone."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.count = Counter(
            "gradepanel_http_requests", "Requests", ("method", "route", "status"), registry=self.registry
        )
        self.seconds = Histogram(
            "gradepanel_http_request_seconds",
            "Time to answer, with the upload and any wait that was asked for",
            ("method", "route"),
            buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 120, 600),
            registry=self.registry,
        )


class ObserveRequests:
    def __init__(self, app: ASGIApp, metrics: RequestMetrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        status, began = 500, perf_counter()

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            seconds = perf_counter() - began
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            route = getattr(scope.get("route"), "path", "unmatched")
            self._metrics.count.labels(method, route, status).inc()
            self._metrics.seconds.labels(method, route).observe(seconds)
            # Probes and polling would drown everything else.
            if method != "GET" or status >= 400:
                log.info("%s %s %d in %.3f s", method, route, status, seconds)
