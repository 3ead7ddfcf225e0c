"""Options that several commands share."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from matrix.errors import UsageError
from matrix.results.model import Setup

_KEEP_FOLDER = Path("codex-matrix-evidence")
_PINNED = re.compile(r"\bpinned\b", re.IGNORECASE)
_INSTALLED = re.compile(r"\binstalled\b", re.IGNORECASE)


def versions(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--version",
        action="append",
        default=[],
        type=version,
        metavar="VERSION",
        help="0.158.0, 0.158, latest, pinned, installed, all, or a range such as 0.150..0.160; "
        f"may repeat (default: {default})",
    )


def probe_ids(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--probe",
        action="append",
        default=[],
        metavar="ID",
        help="a probe's id, a glob or an area; may repeat",
    )


def probe_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--probes",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="your own probes, a file or folder, in place of the catalogue; may repeat",
    )


def registry(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--registry", metavar="URL", help="the npm registry (default: the one that npm uses)")


def results(parser: argparse.ArgumentParser, *, url: bool = True) -> None:
    what = "a results folder, or the URL of a published site" if url else "the results folder"
    parser.add_argument("--results", metavar="DIR|URL" if url else "DIR", help=f"{what} (default: site/data)")


def running(parser: argparse.ArgumentParser, timeout: float = 120) -> None:
    registry(parser)
    parser.add_argument(
        "-j", "--jobs", type=count, metavar="N", help="cells to run at once (default: up to four a core)"
    )
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=timeout,
        metavar="TIME",
        help=f"each cell's deadline (default: {timeout:g}s)",
    )


def setup(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--setup",
        type=str.lower,
        choices=[setup.value for setup in Setup],
        help="how Codex reaches the fake model, in place of each probe's own set-up",
    )


def includes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--include",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="show the sandbox this file or folder of yours too; may repeat",
    )


def all_rows(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also list the probes that pass or are unsupported")


def keep(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keep",
        nargs="?",
        const=_KEEP_FOLDER,
        type=Path,
        metavar="DIR",
        help=f"save each cell's commands, output and requests (default: {_KEEP_FOLDER})",
    )


def json_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json",
        nargs="?",
        const="-",
        metavar="FILE",
        help="write JSON to FILE; - or nothing means standard output",
    )


def markdown_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--markdown",
        nargs="?",
        const="-",
        metavar="FILE",
        help="write Markdown to FILE; - or nothing means standard output",
    )


def version(text: str, project: Path | None = None) -> str:
    """A version as typed, with `installed` and `pinned` replaced. The project is by default the current folder."""
    if _INSTALLED.search(text):
        from matrix.project.installed import installed_version

        text = _INSTALLED.sub(installed_version().name, text)
    if not _PINNED.search(text):
        return text
    from matrix.project.pins.find import pinned_versions

    pins = ",".join(map(str, pinned_versions(project or Path.cwd())))
    if "," in pins and not _PINNED.fullmatch(text.strip()):
        raise UsageError(f"This project pins several releases ({pins}), so {text!r} is ambiguous. Name one of them.")
    return _PINNED.sub(pins, text)


def take_back(arguments: argparse.Namespace, is_positional: Callable[[str], object]) -> list[str]:
    """The words that `--json` or `--markdown` took for a file by mistake, as in `diff --json A B`."""
    words = []
    for option in ("json", "markdown", "sarif"):
        word = getattr(arguments, option, None)
        if word and word != "-" and is_positional(word):
            words.append(word)
            setattr(arguments, option, "-")
    return words


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def seconds(text: str) -> float:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(s|m|min|h)?", text.strip())
    if not match or not float(match[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90s, 45m or 2h")
    return float(match[1]) * {"m": 60, "min": 60, "h": 3600}.get(match[2], 1)
