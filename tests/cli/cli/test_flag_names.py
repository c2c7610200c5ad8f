"""The code asks for flags by name, so the compiler cannot catch a misspelt one."""

import re

from support import ROOT

ROW = r'^\s+\{"([a-z-]+)",'
ASKED = r'\boptions_(?:has|values?|integer|count|add|find)\([^,()]+,\s*"([^"]+)"'
LISTED = r'\b(?:SHARED_FLAGS|options_first)\([^;]*;|^#define \w+_FLAGS\b(?:.*\\\n)*.*'


def test_each_flag_that_is_named_is_declared():
    table = (ROOT / "harness/cli/flags.c").read_text()
    shared = set(re.findall(ROW, table, re.M) + re.findall(r'\.id = "(.*?)"', table))
    own = {path.stem: set(re.findall(ROW, path.read_text(), re.M))
           for path in (ROOT / "harness/cmd").glob("*.c")}
    seen = set()
    for path in (ROOT / "harness").rglob("*.[ch]"):
        source = path.read_text()
        named = set(re.findall(ASKED, source))
        for names in re.findall(LISTED, source, re.M):
            named.update(re.findall(r'"(.*?)"', names))
        commands = [path.stem.split("_")[0]] if path.parent.name == "cmd" else own
        assert named <= shared.union(*(own[command] for command in commands)), path
        seen |= named
    assert shared <= seen
