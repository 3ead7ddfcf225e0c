"""The `codex-matrix` command. Each subcommand is a module with `configure` and `run`, imported when used."""

import argparse
import gc
import importlib
import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from matrix import __version__, redaction
from matrix.errors import Exit, FaultError, MatrixError
from matrix.text import for_log

COMMANDS = {
    "impact": "say what an upgrade would do to a project, or to you",
    "probe": "run probes on a release or a local build",
    "bisect": "find the releases where a probe or your own script changes outcome",
    "new": "write a starter probe",
    "probes": "list the probes",
    "show": "print published results",
    "diff": "print what changes between two releases",
    "check": "find the releases that meet a project's needs, or gate one",
    "config": "find the releases that take your config.toml",
    "site": "render the results as a static site",
    "releases": "list published releases",
    "fetch": "download releases into the cache",
    "cache": "list, prune or clear the cache",
    "doctor": "check that this machine can run probes in isolation",
    "verify": "prove that each probe can pass and can fail",
    "sweep": "bring the published results up to date",
    "plan": "split a sweep into shards",
    "merge": "merge the shards of a sweep into the results",
}
_PORTABLE = {"impact", "new", "probes", "show", "diff", "check", "site"}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    gc.set_threshold(100_000)  # results are many small records with no cycles, and looking for some is slow
    for name in ("SIGTERM", "SIGHUP"):  # end as after Ctrl-C, cleaning up, unless nohup has said otherwise
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except MatrixError as error:
        print(f"codex-matrix: {for_log(str(error))}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("codex-matrix: interrupted", file=sys.stderr)
        return Exit.INTERRUPTED
    except BrokenPipeError:  # as after `| head`; keep Python from complaining again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(
            f"codex-matrix: {for_log(str(error))}. Check the path, its permissions and free space.",
            file=sys.stderr,
        )
        return Exit.FAULT
    except Exception:  # a bug of ours must not exit 1, which means that a probe failed
        print(for_log(traceback.format_exc()), file=sys.stderr)
        return Exit.FAULT
    return status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes the words that it did not expect, such as a command whose `--` was forgotten."""
        redaction.learn_command(sys.argv[1:])
        super().error(for_log(message))


def _dispatch(argv: list[str]) -> int:
    redaction.learn_addresses(argv)
    parser = _Parser(prog="codex-matrix", description="Measure which release of the Codex CLI broke what.")
    parser.add_argument("--version", action="version", version=f"codex-matrix {__version__}")
    subparsers = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    parsers = {
        name: subparsers.add_parser(name, help=about, description=about, allow_abbrev=False)
        for name, about in COMMANDS.items()
    }
    if not argv or argv[0] not in COMMANDS:
        parser.parse_args(argv or ["--help"])
    if argv[0] not in _PORTABLE and sys.platform == "win32":
        raise FaultError(f"`{argv[0]}` needs Linux; WSL 2 will do. These work here: {', '.join(sorted(_PORTABLE))}.")
    module = importlib.import_module(f"matrix.cli.{argv[0]}")
    module.configure(parsers[argv[0]])
    arguments = parsers[argv[0]].parse_args(argv[1:])
    arguments.invocation = ["codex-matrix", *argv]
    return int(module.run(arguments))
