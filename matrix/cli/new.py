import argparse
import re
import shlex
from pathlib import Path

from matrix.errors import Exit, UsageError

STARTER = '''\
from matrix import Codex, Model, control, probe, reply


@probe(kind="bug")
def {function}(codex: Codex, model: Model) -> None:
    """`codex exec` prints the model's reply."""
    model.script(reply.say("The kettle is on."))

    run = codex.exec("Any tea?")

    # A control shows that the scenario happened. If it does not hold, the result is `error`.
    control("Any tea?" in model.last, "the prompt reaches the model")
    # An assert states the correct behaviour. Nothing else can make the result `fail`.
    assert "The kettle is on." in run.stdout, "the reply was not printed"
'''


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the correct behaviour in a few words, such as resume-keeps-model")
    parser.add_argument(
        "--probes",
        "--dir",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="where to write it (default: here)",
    )


def run(arguments: argparse.Namespace) -> Exit:
    if not re.fullmatch(r"[a-z0-9]+([-_][a-z0-9]+)*", arguments.id) or len(arguments.id) > 100:
        raise UsageError(
            f"{arguments.id!r} cannot be an id. Use lower-case words with hyphens, such as resume-keeps-model."
        )
    function = "test_" + arguments.id.replace("-", "_").removeprefix("test_")
    path = arguments.probes / f"{function}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(STARTER.format(function=function))
    except FileExistsError:
        raise UsageError(f"{path} exists, and was left as it is. Choose another id.") from None
    print(f"Wrote {path}. Run it:\n\n    codex-matrix probe --probes {shlex.quote(str(path))} --version latest")
    return Exit.OK
