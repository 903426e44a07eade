"""Writes the manual's tables of options from the code: `python docs/options.py`.

In the page, each table follows a comment `<!-- options: COMMAND -->`.
"""

import argparse
import re
from pathlib import Path

from xlgen import cli

PAGE = Path(__file__).parent / "reference" / "commands.md"
_TABLE = re.compile(r"(?m)^(<!-- options: (\w+) -->\n)(?:\|.*\n)*")


def command_options(name: str) -> dict[str, str]:
    """Those of `build`, or those that another command has beyond them."""
    commands = next(
        action.choices
        for action in cli.make_parser()._actions
        if isinstance(action, argparse._SubParsersAction)
    )

    def described(command: str) -> dict[str, str]:
        return {
            ", ".join(f"`{flag}`" for flag in action.option_strings)
            + f" {action.metavar}" * bool(action.metavar): action.help
            for action in commands[command]._actions
            if action.option_strings and action.dest != "help"
        }

    shared = {} if name == "build" else described("build")
    return {flags: text for flags, text in described(name).items() if shared.get(flags) != text}


def table(name: str) -> str:
    lines = ["| Option | Meaning | Default |", "|---|---|---|"]
    for flags, text in command_options(name).items():
        meaning, _, default = text.removesuffix(")").partition(" (default: ")
        cells = (flags, meaning[0].upper() + meaning[1:], default)
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def current(page: str) -> str:
    return _TABLE.sub(lambda found: found[1] + table(found[2]), page)


if __name__ == "__main__":
    PAGE.write_text(current(PAGE.read_text("utf-8")), "utf-8")
