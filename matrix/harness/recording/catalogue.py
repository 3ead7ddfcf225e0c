"""A list of models, as a provider or a tool writes one."""

from typing import Any

LISTED_MODEL = "listed-model"
LISTED_WORDS = "The Listed Model's Words"
# Every key that some release has required.
LISTED: dict[str, Any] = {
    "slug": LISTED_MODEL,
    "display_name": "Listed",
    "description": "Words.",
    "default_reasoning_level": "medium",
    "supported_reasoning_levels": [{"effort": "medium", "description": "Words."}],
    "shell_type": "shell_command",
    "visibility": "list",
    "minimal_client_version": [0, 1, 0],
    "supported_in_api": True,
    "priority": 0,
    "base_instructions": LISTED_WORDS,
    "supports_reasoning_summaries": True,
    "support_verbosity": False,
    "apply_patch_tool_type": "freeform",
    "truncation_policy": {"mode": "bytes", "limit": 10_000},
    "supports_parallel_tool_calls": False,
    "context_window": 100_000,
    "experimental_supported_tools": [],
}
