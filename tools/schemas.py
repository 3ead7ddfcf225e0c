"""Write the JSON Schemas into docs/schema/."""

from pathlib import Path

from matrix.files import write_atomically
from matrix.report.schemas import json_schemas

for name, text in json_schemas().items():
    write_atomically(Path(__file__).parent.parent / "docs/schema" / name, text)
