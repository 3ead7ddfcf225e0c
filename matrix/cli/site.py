import argparse
import contextlib
import dataclasses
import functools
import http.server
import re
from pathlib import Path

from matrix.catalogue import load_probes
from matrix.cli import _arguments
from matrix.errors import Exit, FaultError, UsageError
from matrix.report.formats.progress import note
from matrix.report.site.files import site_files
from matrix.report.site.output import publish
from matrix.results.folder import ResultsFolder
from matrix.results.source import results_to_read
from matrix.text import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("_site"),
        metavar="DIR",
        help="where to put the site (default: _site)",
    )
    parser.add_argument(
        "--base-url",
        default="",
        metavar="URL",
        help="where it will be published; the sitemap and feeds need it",
    )
    parser.add_argument("--source-url", default="", metavar="URL", help="the git repository that its pages lead to")
    parser.add_argument("--serve", action="store_true", help="then serve it on 127.0.0.1")
    parser.add_argument(
        "--port", type=int, default=8000, help="the port for --serve; 0 takes any free one (default: 8000)"
    )
    _arguments.results(parser)
    _arguments.probe_paths(parser)


def run(arguments: argparse.Namespace) -> Exit:
    if arguments.base_url and not arguments.base_url.startswith(("https://", "http://")):
        raise UsageError(
            f"--base-url {arguments.base_url} is not an http(s) URL. Give the address of the site's home page."
        )
    if arguments.source_url and not re.fullmatch(r"https?://[\w.:/~%-]+", arguments.source_url):
        raise UsageError(f"--source-url {arguments.source_url} is not an http(s) URL. Give the repository's address.")
    if arguments.probes and not arguments.results:
        raise UsageError("Your own probes have results of their own. Pass the --results DIR that `sweep` wrote.")
    source = results_to_read(arguments.results)
    if isinstance(source, ResultsFolder) and source.path.resolve().is_relative_to(arguments.out.resolve()):
        raise UsageError(f"The results are inside {arguments.out}, which would be replaced. Choose another --out.")
    matrix = source.matrix()
    if arguments.probes:
        matrix = dataclasses.replace(matrix, probes={probe.id: probe.info for probe in load_probes(arguments.probes)})
    count = publish(site_files(matrix, source.surfaces(), arguments.base_url, arguments.source_url), arguments.out)
    note(f"Wrote {counted(count, 'file')}. Open {(arguments.out / 'index.html').absolute().as_uri()}")
    if arguments.serve:
        _serve(arguments.out, arguments.port)
    return Exit.OK


def _serve(folder: Path, port: int) -> None:
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(folder))
    try:
        server = http.server.ThreadingHTTPServer(("127.0.0.1", port), handler)
    except (OSError, OverflowError) as error:
        raise FaultError(f"Cannot listen on port {port}: {error}. Choose another --port.") from None
    with server, contextlib.suppress(KeyboardInterrupt):
        note(f"Serving http://127.0.0.1:{server.server_port}/ until Ctrl-C")
        server.serve_forever()
