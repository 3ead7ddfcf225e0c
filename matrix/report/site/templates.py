"""The Jinja environment. Everything is escaped, in HTML, XML and SVG alike."""

import functools
import re
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from matrix import paths
from matrix.analysis.history import compare_url, predates_tags
from matrix.facts.audiences import Audience
from matrix.facts.kinds import DECLARED_KINDS, RECORDED_KINDS, Trait, kinds_with
from matrix.report.commands.explain_report import rules_of, state
from matrix.report.formats.rows import report_url
from matrix.report.site.evidence import marked_sides
from matrix.report.site.permissions import OUTCOMES
from matrix.report.site.view import STATES, CellLabel, grouped
from matrix.results.model import Setup, Status
from matrix.text import counted, printable
from matrix.versions.ranges import npm_range, span


def render(template: str, path: str, /, **context: object) -> tuple[str, str]:
    """Links are relative to `root`, so that the site works from file:// and under any sub-path."""
    return path, printable(
        _environment().get_template(template).render(root="../" * path.count("/"), path=path, **context)
    )


def _with_code(text: str) -> Markup:
    """What stands in backticks becomes code, where a change was seen is muted, and nothing else is markup."""
    coded = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"\(seen (?:in|with) [^()]+\)", r'<span class="seen">\g<0></span>', coded))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(paths.SITE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(
        prose=_with_code,
        plain=lambda text: text.replace("`", ""),
        first_sentence=lambda text: re.split(r"(?<=\.) (?=[A-Z`])", text)[0],
        state=state,
        span=span,
        number=lambda value: f"{value:,.10g}",
        counted=counted,
        report_url=report_url,
        anchor=lambda item: quote(item, safe=":/"),
    )
    environment.globals.update(
        STATES=STATES,
        OUTCOMES=OUTCOMES,
        SETUPS={setup.value: setup.description for setup in Setup},
        DECLARED_KINDS=DECLARED_KINDS,
        RECORDED_KINDS=tuple(kind for kind in RECORDED_KINDS if kind not in kinds_with(Trait.NO_CHANGE)),
        Audience=Audience,
        CellLabel=CellLabel,
        Status=Status,
        compare_url=compare_url,
        grouped=grouped,
        marked_sides=marked_sides,
        npm_range=npm_range,
        predates_tags=predates_tags,
        rules_of=rules_of,
    )
    return environment
