"""What an OpenTelemetry collector is sent of a turn with a command, in `exec` and in app-server."""

import json
from collections.abc import Iterator
from typing import Any

from matrix.harness.fakes import reply
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.threads import FULL_ACCESS
from matrix.harness.recording.work import if_offered, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.wire.exchange import json_answer
from matrix.harness.wire.server import HttpServer
from matrix.results.model import Setup

Json = dict[str, Any]


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    codex.require("config:otel")
    collector = _collector(scene)
    codex.exec(*codex.full_access, "Hello")
    _record_what_came(recording, collector, "exec")
    if codex.has("app-server generate-json-schema") and codex.has("method:thread/start"):
        collector = _collector(scene)
        server = codex.app_server()
        server.start_thread(**FULL_ACCESS).turn("Hello")
        server.stop()
        _record_what_came(recording, collector, "app-server")


def _collector(scene: Scene) -> HttpServer:
    collector = HttpServer(scene.cell, "collector", lambda _: json_answer(200, {}))
    exporter = {"otlp-http": {"endpoint": collector.url, "protocol": "json", "headers": {}}}
    scene.codex.configure(otel={"exporter": exporter, "trace_exporter": exporter})
    scene.model.script(if_offered(reply.run("true")))
    return collector


def _record_what_came(recording: Recording, collector: HttpServer, front_end: str) -> None:
    """The names of spans are Codex's own business, and differ from run to run."""
    batches = [json.loads(exchange.body) for exchange in collector.exchanges]
    for signal in ("Logs", "Spans"):
        resources = [resource for batch in batches for resource in batch.get(f"resource{signal}", ())]
        record_effect(recording, f"{front_end} sends its {signal.lower()} to a collector of telemetry", resources)
        for resource in resources:
            service = _attributes(resource["resource"]).get("service.name")
            recording.add(f"telemetry:{signal.lower()} of the service {service} ({front_end})")
            for scope in resource.get("scopeSpans", ()):
                recording.add(f"telemetry:spans of the scope {scope['scope']['name']} ({front_end})")
            for event, names in _events(resource):
                recording.shape(f"telemetry:{event}", dict.fromkeys(names, ""))


def _events(resource: Json) -> Iterator[tuple[str, set[str]]]:
    for scope in resource.get("scopeLogs", ()):
        for attributes in map(_attributes, scope["logRecords"]):
            if event := attributes.pop("event.name", None):
                yield event, set(attributes)


def _attributes(owner: Json) -> dict[str, str]:
    return {one["key"]: one["value"].get("stringValue", "") for one in owner.get("attributes", ())}
