"""The scenarios whose facts are read in a way of their own. Any other is named nowhere but by its file."""

from matrix.facts.front_ends import FrontEnd

# They look at the npm package, so their facts are for packagers, and a local build has none.
PACKAGE, PLATFORMS = "package", "platforms"
# Its turn shows which model, effort and policy a signed-in user gets without asking.
DEFAULTS = "exec-signed-in"
# The same turn, with a provider and a model that Codex does not know.
CUSTOM_MODEL = "exec"
WITH_THE_DEFAULT_MODEL = (DEFAULTS, "exec-default-model")
# Its requests have options that only those who set them have met.
TUNED = "exec-settings"
# They read only the screen, so they are spared the copy of the package that the terminal's first start makes.
OF_SCREENS_ALONE = ("terminal-screens", "terminal-commands")
PERMISSIONS, HOOKS, COMPACTION = "permissions", "hooks", "compaction"
# They make up their own calls from what a release declares, so two releases may not have been asked the same.
WALKS = frozenset({"app-server-methods", "app-server-tools", "exec-tools", "exec-tools-signed-in", "commands"})
_WITH_A_CUSTOM_MODEL = "That is with a model that Codex does not know."
# What was special about the run, for a change that only this scenario shows.
CIRCUMSTANCES = {
    "exec-tools": "It was seen only when a custom provider's model tried each tool, with sample arguments.",
    **dict.fromkeys(
        ("exec-tools-signed-in", "app-server-tools"),
        "It was seen only when the default model tried each tool, with sample arguments.",
    ),
    "models": "That is with the list of models that comes with the release, and an account's own list can differ.",
    "commands": "That is with the files and settings of our run, without a network, and yours may differ.",
    "terminal-commands": "That is with the default model and settings.",
    "written-files": "That is with the default model.",
    TUNED: "That is with the default model, and with its effort, summary, verbosity and tier set where they can be.",
    "exec-mcp-shapes": _WITH_A_CUSTOM_MODEL,
    "app-server-long-texts": _WITH_A_CUSTOM_MODEL,
    "app-server-roles": _WITH_A_CUSTOM_MODEL,
    "mcp-sign-in": "That is with our issuer, and one that answers in another way may be asked other things.",
}
# They provoke errors, so a warning that only they show is no part of a healthy log.
GOING_WRONG = frozenset({"failures", PACKAGE, "app-server-calls", "user-files", HOOKS, *WALKS})
_IN_EXEC = (COMPACTION, "failures", "project")


def front_end_in(scenario: str) -> FrontEnd | None:
    """The only one that it records. Most such scenarios have its name at the start of theirs."""
    if scenario in _IN_EXEC:
        return FrontEnd.EXEC
    return next((front_end for front_end in FrontEnd if scenario.startswith(front_end)), None)
