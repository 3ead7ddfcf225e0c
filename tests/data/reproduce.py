"""As bug reports carry them: it serves its own model, and binds the one binary into its own bubblewrap."""

import argparse
import http.server
import json
import subprocess
import tempfile
import threading
from pathlib import Path

bodies = []


class Model(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        event = {"type": "response.completed", "response": {"id": "r"}}
        self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\nevent: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


parser = argparse.ArgumentParser()
parser.add_argument("--codex")
binary = parser.parse_args().codex
server = http.server.HTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()

with tempfile.TemporaryDirectory() as home:
    provider = f'{{name="x", base_url="http://127.0.0.1:{server.server_port}", wire_api="responses"}}'
    Path(home, "config.toml").write_text(f'model_provider="x"\nmodel_providers.x={provider}')
    sandbox = ["bwrap", "--unshare-user", "--unshare-pid", "--proc", "/proc", "--dev", "/dev", "--bind", home, "/h"]
    sandbox += ["--ro-bind", binary, "/codex", "--setenv", "CODEX_HOME", "/h", "/codex", "exec"]
    for turn in (["the-first-turn"], ["resume", "--last"]):
        subprocess.run([*sandbox, "--skip-git-repo-check", *turn], input=b"again", capture_output=True, timeout=60)

worked = len(bodies) == 2 and b"the-first-turn" in bodies[1]
print("resume worked" if worked else "resume did not work")
raise SystemExit(0 if worked else 1)
