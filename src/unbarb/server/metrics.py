"""What /metrics counts. No label holds anything that a client wrote."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self, queue_depth: Callable[[], float]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge(
            "unbarb_queue_depth", "Requests accepted and not answered.", registry=registry
        ).set_function(queue_depth)
        self.texts = Counter(
            "unbarb_texts", "Texts by status.", ["route", "status"], registry=registry
        )
        self._requests = Counter(
            "unbarb_requests", "Requests by HTTP status.", ["route", "code"], registry=registry
        )
        self._seconds = Histogram(
            "unbarb_request_seconds", "Time to a 200 answer.", ["route"], registry=registry
        )

    def answered(self, route: str, code: int, seconds: float) -> None:
        self._requests.labels(route, code).inc()
        if code == 200:
            self._seconds.labels(route).observe(seconds)
