"""What people write in config.toml and no release lists: the keys of named entries, and ordinary shapes."""

from matrix.facts.names import provider_that_speaks

_PROVIDER = 'name = "x", base_url = "http://127.0.0.1:1"'
_HOOK = '{ hooks = [{ type = "command", command = "true" }] }'

# Tables of named entries, with the least that an entry needs.
ENTRIES: dict[str, dict[str, str]] = {
    "mcp_servers": {"command": "true"},
    "model_providers": {"name": "x", "base_url": "http://127.0.0.1:1", "wire_api": "responses"},
    "projects": {},
}
_ENTRY_KEYS = {
    "mcp_servers": "url bearer_token_env_var scopes oauth_resource "
    "command args env env_vars cwd enabled required startup_timeout_ms startup_timeout_sec "
    "tool_timeout_sec enabled_tools disabled_tools default_tools_approval_mode",
    "model_providers": "name base_url wire_api env_key query_params http_headers env_http_headers request_max_retries "
    "stream_max_retries stream_idle_timeout_ms requires_openai_auth supports_websockets experimental_bearer_token",
    "projects": "trust_level",
    "agents": "description config_file nickname_candidates",
    "permissions": "filesystem network extends",
}
ENTRY_KEYS = [(table, "NAME", key) for table, keys in _ENTRY_KEYS.items() for key in keys.split()]

# Releases before `config/read` cannot list their keys. Those that later ones list are tried too.
_EARLY_KEYS = (
    "model model_provider approval_policy sandbox_mode notify instructions disable_response_storage profile profiles "
    "preferred_auth_method experimental_resume experimental_instructions_file experimental_use_exec_command_tool "
    "experimental_use_rmcp_client experimental_use_freeform_apply_patch experimental_sandbox_command_assessment "
    "model_max_output_tokens model_reasoning_summary_format responses_originator_header_internal_override "
    "windows_wsl_setup_acknowledged mcp_servers model_providers projects"
)
EARLY_KEYS = [(key,) for key in _EARLY_KEYS.split()]

_COMMON_NAMES = ("openai", "azure", "ollama", "lmstudio", "oss", "openrouter", "amazon-bedrock", "default", "custom")
SHAPES = [
    *(f'model_providers.{name} = {{ {_PROVIDER}, wire_api = "responses" }}' for name in _COMMON_NAMES),
    *map(provider_that_speaks, ("chat", "responses")),
    f"model_providers.plain = {{ {_PROVIDER} }}",
    'model_providers.unnamed = { base_url = "http://127.0.0.1:1" }',
    *(f'mcp_servers."{name}" = {{ command = "true" }}' for name in ("plain", "a-b", "a.b", "a b", "codex_apps")),
    'mcp_servers.http = { url = "http://127.0.0.1:1" }',
    'mcp_servers.typed = { type = "stdio", command = "true" }',
    'mcp_servers.token = { url = "http://127.0.0.1:1", bearer_token = "x" }',
    'mcp_servers.mixed = { url = "http://127.0.0.1:1", env = { A = "b" } }',
    "mcp_servers.off = { enabled = false }",
    'profile = "work"\nprofiles.work = { model = "x" }',
    'profiles.other = { model = "x" }',
    *(
        f"{table} = {value}"
        for table in ("hooks", "agents", "skills", "tools", "tui")
        for value in ("true", "[{}]", "[]")
    ),
    f"hooks.SessionStart = [{_HOOK}]",
    'hooks.SessionStart = [{ command = "true" }]',
    'hooks.SessionStart = "true"',
    'agents.helper = { description = "x" }',
    "agents.undescribed = {}",
    "agents.max_threads = 4",
    'skills.config = [{ path = "/etc/hosts", enabled = false }]',
    "tools.web_search = true",
    'notify = "true"',
    "features.made_up = true",
    "features.made_up_table = { enabled = true }",
    'features.made_up_word = "on"',
    "made_up_key = 1",
    *(f'service_tier = "{tier}"' for tier in ("default", "fast", "flex", "priority")),
    *(f'model_reasoning_effort = "{effort}"' for effort in ("none", "minimal", "high", "xhigh", "max")),
]
