"""What the grammars of the languages that are read call the same things."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grammar:
    """`lists` hold elements, and `arguments` a call's. `pairs` have a key and then a value."""

    language: str
    strings: tuple[str, ...]
    lists: tuple[str, ...]
    arguments: str
    pairs: tuple[str, ...]
    properties: tuple[str, ...]
    functions: tuple[str, ...]
    patterns: tuple[str, ...] = ()


def _script(language: str) -> Grammar:
    return Grammar(
        language,
        strings=("string", "template_string"),
        lists=("array",),
        arguments="arguments",
        pairs=("pair",),
        properties=("property_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"),
        functions=("function_declaration", "method_definition", "program"),
        patterns=("regex_pattern",),
    )


_PYTHON = Grammar(
    "python",
    strings=("string",),
    lists=("list", "tuple"),
    arguments="argument_list",
    pairs=("pair", "keyword_argument"),
    properties=(),
    functions=("function_definition", "module"),
)
_GO = Grammar(
    "go",
    strings=("interpreted_string_literal", "raw_string_literal"),
    lists=("literal_value",),
    arguments="argument_list",
    pairs=("keyed_element",),
    properties=(),
    functions=("function_declaration", "method_declaration", "source_file"),
)
_RUST = Grammar(
    "rust",
    strings=("string_literal", "raw_string_literal"),
    lists=("array_expression", "token_tree"),
    arguments="arguments",
    pairs=("field_initializer",),
    properties=("field_identifier",),
    functions=("function_item", "source_file"),
)
GRAMMARS = {
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), _script("javascript")),
    **dict.fromkeys((".ts", ".mts", ".cts"), _script("typescript")),
    ".tsx": _script("tsx"),
    ".py": _PYTHON,
    ".go": _GO,
    ".rs": _RUST,
}
