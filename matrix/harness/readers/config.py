"""The keys of config.toml, from app-server's `config/read`: those at the top, and those of each table there."""

from matrix.harness.drivers.app_server import AppServer, RpcError
from matrix.harness.readers import Reader
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import Unsupported
from matrix.results.items import Facts
from matrix.sandbox.folder import Folder

# Its keys are the user's own, or are items of another kind.
_OPEN_TABLES = ("features",)
# Early servers answer with a few chosen keys. This one is in every release, and was never chosen.
_SIGN_OF_ALL_KEYS = "project_doc_max_bytes"


def read(scene: Scene, _: ReadingTask) -> ReadingResult:
    home = scene.codex.home
    server = scene.codex.app_server(experimental=True)
    top = _keys(server, home, "")
    if _SIGN_OF_ALL_KEYS not in top:
        raise Unsupported("config/read lists only some of the keys")
    names = list(top)
    for table in top.keys() - _OPEN_TABLES:
        try:
            inner = _keys(server, home, f"[{table}]\n")[table]
        except RpcError:
            continue  # it is no table, or not one that may be empty
        if isinstance(inner, dict):
            names += [f"{table}.{key}" for key in inner]
    return ReadingResult({f"config:{name}": Facts() for name in names})


def _keys(server: AppServer, home: Folder, config: str) -> dict[str, object]:
    home.write("config.toml", config)
    return dict(server.request("config/read", includeLayers=False)["config"])


READER = Reader(kinds=("config",), revision=1, read=read)
