import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from matrix.analysis.needs import Answer, Needs
from matrix.cli import _arguments, _results
from matrix.cli._output import Output, note
from matrix.errors import Exit, UsageError
from matrix.project.needs_file import NEEDS_FILE, read_needs_file
from matrix.report import needs_report
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.versions import Spec, Version

_LOCKED = "node_modules/@openai/codex"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--needs",
        type=Path,
        metavar="FILE",
        help=f"what the project relies on (default: {NEEDS_FILE}, unless --uses or --probe is given)",
    )
    parser.add_argument(
        "--uses", action="append", default=[], metavar="ITEM", help='such as "flag:exec --json"; may repeat'
    )
    _arguments.probe_ids(parser)
    parser.add_argument(
        "--version",
        action="append",
        default=[],
        help="be a gate: exit 1 unless this release meets every need; `pinned` reads package-lock.json or package.json",
    )
    parser.add_argument(
        "--measure",
        action="store_true",
        help="first measure what the results lack for that release (needs Linux)",
    )
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    uses, probes = arguments.uses, arguments.probe
    if arguments.needs or not (uses or probes):
        listed_uses, listed_probes = read_needs_file(arguments.needs or Path(NEEDS_FILE))
        uses, probes = listed_uses + uses, listed_probes + probes
    source = _results.readable(arguments)
    matrix, surfaces = source.matrix(), source.surfaces()
    age = _results.age(matrix)
    typed = [_pinned() if text == "pinned" else text for text in arguments.version]
    if arguments.measure and not typed:
        raise UsageError("--measure needs a release to measure. Pass --version.")
    if arguments.measure and _has_gaps(matrix, surfaces, typed, uses, probes):
        from matrix.cli._measuring import measure_gaps  # the only part of `check` that needs Linux

        matrix, surfaces, gated = measure_gaps(arguments, matrix, surfaces, typed, uses, probes)
    else:
        gated = _gated(matrix, typed)

    needs = Needs.resolve(matrix, surfaces, uses, probes)
    answer = needs_report.Assessment.of(needs, gated)
    output.emit(answer.show, lambda: answer.json() | {"measured": matrix.measured}, lambda: answer.markdown(age))
    if (
        any(reason.answer is Answer.UNMEASURED for reasons in answer.gate.values() for reason in reasons)
        and not arguments.measure
    ):
        note("What was not measured never passes. On Linux, --measure measures it now.")
    note(age)
    return Exit.OK if answer.ok else Exit.FAILED


def _has_gaps(
    matrix: Matrix, surfaces: Surfaces, typed: Sequence[str], uses: Sequence[str], probes: Sequence[str]
) -> bool:
    """Only the registry knows what `latest` or a range means today."""
    exact = [spec.exact for text in typed for spec in Spec.parse(text)]
    if not all(version in matrix.releases for version in exact):
        return True
    needs = Needs.resolve(matrix, surfaces, uses, probes)
    return any(one.answer is Answer.UNMEASURED for version in exact if version for one in needs.obstacles(version))


def _gated(matrix: Matrix, typed: Sequence[str]) -> list[Version]:
    """An exact version that the results have never heard of is not a typo: it is unmeasured."""
    versions = set()
    for spec in (spec for text in typed for spec in Spec.parse(text)):
        versions.update([spec.exact] if spec.exact else matrix.select_versions([spec.text]))
    return sorted(versions)


def _pinned() -> str:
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
