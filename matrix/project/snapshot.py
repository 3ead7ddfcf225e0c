"""The one copy of a user's project that a command makes. Sandboxes see the copy, and never the project."""

import fnmatch
import os
import re
import shutil
import stat
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from matrix.errors import FaultError, UsageError
from matrix.project.bundled import STAND_IN, is_codex
from matrix.text import size

MAX_BYTES = 4_000_000_000
MAX_ENTRIES = 500_000
_DEPENDENCY_FOLDERS = ("node_modules", "site-packages")
_CREDENTIALS = (
    *(".env", ".env[._~-]*", "*.env", ".envrc*", ".dev.vars*", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc"),
    *("pip.conf", ".netrc", ".git-credentials", "auth.json", "credentials.json", ".credentials.json"),
    *(".ssh", ".aws", ".gnupg", ".kube", ".docker", "*.pem", "*.key", "*.p12", "*.pfx"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    *("secrets.toml", "secrets.json", "secrets.y*ml", ".secrets*", ".pgpass", ".my.cnf", ".htpasswd", ".vault-token"),
    *(
        "*service[-_]account*.json",
        "client_secret*.json",
        "*.tfstate",
        "*.tfstate.*",
        "*.tfvars",
        "*.jks",
        "*.keystore",
    ),
)
_CREDENTIAL = re.compile("|".join(map(fnmatch.translate, _CREDENTIALS)), re.IGNORECASE)
_TEMPLATE_SUFFIXES = (".example", ".sample", ".template")


@dataclass
class ProjectFiles:
    """What a project holds. Each list has paths within `root`."""

    root: Path
    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    codexes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    bytes: int = 0

    @property
    def virtual_environments(self) -> list[Path]:
        return [(self.root / name).parent for name in self.files if name.endswith("pyvenv.cfg")]


def survey(root: Path, included: Collection[Path]) -> ProjectFiles:
    """List a project, without what usually holds credentials, unless `included` names that very path."""
    contents = ProjectFiles(root)
    # Each folder that is yet to be listed, and whether it is a private one that only leads to something included.
    pending = [("", False)]
    try:
        while pending:
            parent, all_private = pending.pop()
            is_own = set(Path(parent).parts).isdisjoint(_DEPENDENCY_FOLDERS)
            for entry in os.scandir(root / parent):
                name = f"{parent}/{entry.name}".removeprefix("/")
                is_private = all_private or (is_own and _is_private(name))
                if is_private and not any(named.is_relative_to(root / name) for named in included):
                    contents.left_out.append(name)
                elif entry.is_dir(follow_symlinks=False):
                    contents.folders.append(name)
                    pending.append((name, is_private and root / name not in included))
                elif entry.is_symlink() and not (is_private and entry.is_file()):
                    contents.links.append(name)
                elif entry.name.startswith("codex") and is_codex(root / name):
                    contents.codexes.append(name)
                elif entry.is_file() and name != ".git":  # a worktree's, which leads out of the project
                    contents.files.append(name)
                    contents.bytes += entry.stat().st_size
            _check_size(contents, parent)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}. Move it out of the project.") from None
    return contents


def copy(contents: ProjectFiles, destination: Path, owner: int | None) -> None:
    """Copy what was listed, with a stand-in in the place of each Codex."""
    root = contents.root
    try:
        destination.mkdir()
        for name in contents.folders:
            (destination / name).mkdir()
        for name in contents.files:
            shutil.copyfile(root / name, destination / name)
            status = (root / name).stat()
            (destination / name).chmod(stat.S_IMODE(status.st_mode) & 0o777 | stat.S_IRUSR)
            os.utime(destination / name, ns=(status.st_atime_ns, status.st_mtime_ns))  # build tools compare these
        for name in contents.links:
            (destination / name).symlink_to((root / name).readlink())
        for name in contents.codexes:
            (destination / name).write_text(STAND_IN)
            (destination / name).chmod(0o755)
        made = [*contents.folders, *contents.files, *contents.links, *contents.codexes]
        made += _stand_in_for_outer_repository(root, destination)
        if owner is not None:
            for name in ("", *made):
                os.lchown(destination / name, owner, owner)
    except OSError as error:
        raise FaultError(
            f"Cannot copy the project: {error.strerror}: {error.filename}. "
            f"Make that file readable, or point TMPDIR at a folder with {size(contents.bytes)} free."
        ) from None


def _is_private(name: str) -> bool:
    leaf = name.rpartition("/")[2]
    if leaf == "config" and ".git" in Path(name).parts:  # remotes and CI checkouts keep tokens there
        return True
    return bool(_CREDENTIAL.match(leaf)) and not leaf.lower().endswith(_TEMPLATE_SUFFIXES)


def _check_size(contents: ProjectFiles, reached: str) -> None:
    if contents.bytes > MAX_BYTES or len(contents.files) + len(contents.folders) + len(contents.links) > MAX_ENTRIES:
        raise UsageError(
            f"{contents.root} holds more than {size(MAX_BYTES)} or {MAX_ENTRIES:,} entries, reached at "
            f"{reached or 'its top'}. Name a smaller folder, or move build output and data out of it."
        )


def _stand_in_for_outer_repository(root: Path, destination: Path) -> list[str]:
    """Codex refuses to work outside a repository, so a folder that lies within one gets an empty one."""
    if os.path.lexists(destination / ".git") or not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return []
    folders = [".git", ".git/objects", ".git/refs"]
    for name in folders:
        (destination / name).mkdir()
    (destination / ".git/HEAD").write_text("ref: refs/heads/main\n")
    return [*folders, ".git/HEAD"]
