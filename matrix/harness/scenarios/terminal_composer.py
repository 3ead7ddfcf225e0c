"""What people and tools paste into the terminal, whether it reaches the model, and the line below the composer."""

from matrix.harness.drivers.terminal import Terminal
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.screens import hint, labels
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

_STATUS_LINE = "screen:(the status line after a turn)"
_MARK = "MARK"
# Each with its text, and the key that follows. No name comes twice, or a popup could find it in our own thread.
_INPUTS = {
    "a pasted prompt of several lines": (f"{_MARK}\n\nand more", "enter"),
    "a pasted prompt of 5 kB": (_MARK + " word" * 1000, "enter"),
    "a pasted prompt that starts with a path": (f"/work/project {_MARK}", "enter"),
    "a pasted prompt that starts with an unknown slash command": (f"/unheard {_MARK}", "enter"),
    "a pasted prompt that starts with `!`": (f"!echo {_MARK}", "enter"),
    "a pasted prompt that ends with a word like `@name`": (f"{_MARK} @zzqxj", "enter"),
    "a pasted prompt that ends with a word like `$name`": (f"{_MARK} $qqzxv", "enter"),
    "a pasted prompt that is followed by a line feed": (_MARK, "\n"),
    "a pasted prompt that is followed by Tab": (_MARK, "tab"),
}
_LONGEST_LEFT_OVER = 60


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    furniture.stay_on_loopback(scene)
    scene.model.title = "The thread's title"
    if codex.knows_key("tui.animations"):
        codex.configure(tui={"animations": False})
    terminal = _start(scene).turn("Hello")
    _record_the_status_line(recording, terminal)
    control(_takes_a_plain_prompt(scene, terminal), "a plain prompt is sent")
    for number, (what, (text, key)) in enumerate(_INPUTS.items()):
        mark = f"words-{number}"
        is_sent = mark in _sent(scene, terminal, text.replace(_MARK, mark), key)
        recording.add(f"handling:{what} in the terminal", "gets sent to the model" if is_sent else "starts no turn")
        if not (is_sent or _takes_a_plain_prompt(scene, terminal.send(*["backspace"] * _LONGEST_LEFT_OVER))):
            terminal.run.kill()
            terminal = _start(scene)


def _start(scene: Scene) -> Terminal:
    """Without the daemon, whose start would be half of the cost."""
    return scene.codex.tui(*["--no-daemon"] if scene.codex.has("--no-daemon") else [])


def _record_the_status_line(recording: Recording, terminal: Terminal) -> None:
    """As a whole, since tools find its fields by their places."""
    below = terminal.text.rpartition(hint(terminal.text) or "\n")[2]
    if fields := next(filter(None, map(labels, below.splitlines())), None):
        recording.add(_STATUS_LINE)
        recording.add(f"{_STATUS_LINE} {' · '.join(fields)}")


def _takes_a_plain_prompt(scene: Scene, terminal: Terminal) -> bool:
    """Whether nothing was left in the composer, which would spoil the next input."""
    words = f"Plain words {len(scene.model.requests)}"
    return words in _sent(scene, terminal, words, "enter").split("\n")


def _sent(scene: Scene, terminal: Terminal, text: str, key: str) -> str:
    """The text of the request that follows, if any."""
    earlier = len(scene.model.requests)
    terminal.paste(text).send(key)
    if len(scene.model.requests) == earlier:
        return ""
    terminal.wait_for_turn()
    return scene.model.last.text
