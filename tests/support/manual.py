"""The benchreg commands that the manual and the help show, as shell lines."""

import re

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = re.findall(r"&(\w+)_subcommand", (ROOT / "harness/cmd/subcommands.c").read_text())


def commands_in_page(page):
    code = re.findall(r"^```.*?^```|^    [^\n]*", page.read_text(), re.MULTILINE | re.DOTALL)
    return re.findall(r"^(?:\$ |    )?((?:ssh \w+ )?benchreg [a-z]+(?: .*)?)$", "\n".join(code),
                      re.MULTILINE)


def commands_in_help(text):
    return re.findall(r"^  (benchreg .*)$", text.partition("\nExamples:\n")[2], re.MULTILINE)
