"""Writing the tables of a robot file, with their comments."""

import json

Entry = tuple[str, object] | tuple[str, object, str]
"""A key, its value and, if it needs one, its comment."""


def table(name: str, comment: str, *entries: Entry) -> str:
    """Write a table. A key whose value is None is left out."""
    pairs = [(f"{key} = {literal(value)}", notes) for key, value, *notes in entries if value is not None]
    width = max((len(pair) for pair, notes in pairs if notes), default=0)
    lines = [f"{pair:<{width}}  # {notes[0]}" if notes else pair for pair, notes in pairs]
    return "\n".join([f"[{name}]  # {comment}" if comment else f"[{name}]", *lines, ""])


def literal(value: object) -> str:
    """Write a value. Text stays text, whatever it holds."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {literal(each)}" for key, each in value.items()) + " }"
    if isinstance(value, str):
        return json.dumps("".join(c if c.isprintable() else "?" for c in value), ensure_ascii=False)
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)
