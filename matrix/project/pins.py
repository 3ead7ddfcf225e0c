"""The release of Codex that a project pins."""

import json
from pathlib import Path

from matrix.errors import UsageError
from matrix.versions import Spec

_LOCKED = "node_modules/@openai/codex"


def pinned_version() -> str:
    for name in ("package-lock.json", "package.json"):
        try:
            document = json.loads(Path(name).read_bytes())
            declared = {
                **document.get("optionalDependencies", {}),
                **document.get("devDependencies", {}),
                **document.get("dependencies", {}),
            }
            found = document.get("packages", {}).get(_LOCKED, {}).get("version") or declared.get("@openai/codex")
        except FileNotFoundError:
            continue
        except (ValueError, AttributeError, TypeError) as error:
            raise UsageError(f"Cannot read {name}: {error}. Mend it, or pass the version itself.") from None
        if isinstance(found, str):
            if not all(spec.exact for spec in Spec.parse(found)):
                raise UsageError(f"{name} asks for @openai/codex {found}, which is no pin. Pass the version itself.")
            return found
    raise UsageError("Neither package-lock.json nor package.json here pins @openai/codex. Pass the version itself.")
