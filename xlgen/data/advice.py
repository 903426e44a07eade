"""How a message offers an option."""

import re
import shlex


def option(flag: str, *values: str) -> str:
    """An option that can be pasted into a shell. Let no punctuation follow it in a message."""
    value = ",".join(values)
    # argparse would take -999 for a number, but -999,NA for another option.
    joint = "=" if value.startswith("-") else " "
    if re.fullmatch(r"[\w.,:/+-][\w.,:/+=-]*", value):
        return f"{flag}{joint}{value}"
    # Windows's cmd knows only double quotes, within which other shells expand these.
    quoted = shlex.quote(value) if re.search(r'["$`\\!]', value) else f'"{value}"'
    return f"{flag}{joint}{quoted}"
