"""The order in which a walk tries things, and what it leaves out, both by the words in their names."""

from matrix.harness.drivers.protocol_schema import words_of

# What makes something comes before what uses it, and what ends it comes after.
_PHASES = (
    "add create spawn install import start watch enable bootstrap",
    "",
    "interrupt cancel stop terminate kill unwatch clear clean disable rollback revert",
    "archive",
    "unarchive",
    "unsubscribe uninstall reset",
    "login",
    "logout",
    "remove delete",
)
_USING = _PHASES.index("")
_ONLY_READS = ("list", "read", "get", "status", "search", "installed")
_CLOUD_PROVIDERS = ("bedrock", "aws", "gcp", "azure")


def phase(name: str) -> int:
    """By the word of its name that puts it latest."""
    if only_reads(name):
        return _USING
    words = set(words_of(name))
    return max((number for number, verbs in enumerate(_PHASES) if words & {*verbs.split()}), default=_USING)


def only_reads(name: str) -> bool:
    return words_of(name)[-1] in _ONLY_READS


def why_left_out(name: str) -> str:
    """Nothing, unless it would turn to an address that cannot be set to the cell's own."""
    words = words_of(name)
    if {"feedback", "upload"} <= {*words}:
        return "it sends a report to a fixed address"
    if not {*_CLOUD_PROVIDERS}.isdisjoint(words):
        return "it looks for a cloud provider's credentials"
    if name.startswith("remote-control") and "stop" not in words:
        return "it needs OpenAI's relay"
    return "it downloads another release" if words == ["update"] or words[-2:] == ["daemon", "update"] else ""
