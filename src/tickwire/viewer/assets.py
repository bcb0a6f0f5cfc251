"""The page's files, for the places where no server can supply them."""

import json
from pathlib import Path

PAGE = Path(__file__).with_name("page")


def standalone_script(entry: str) -> str:
    """Return a script that defines `start` as the entry module's, with the style filled in."""
    sources = {file.name: file.read_text(encoding="utf-8") for file in sorted(PAGE.glob("*.js"))}
    loader = sources.pop("modules.js")
    style = (PAGE / "style.css").read_text(encoding="utf-8")
    return (
        f"{loader}\nconst entry = await importFrom({_literal(sources)}, {_literal(entry)});\n"
        f"const start = (...rest) => entry.start({_literal(style)}, ...rest);\n"
    )


def _literal(value: object) -> str:
    return json.dumps(value).replace("<", "\\u003c")  # nothing in it can end a <script>
