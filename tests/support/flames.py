"""Folded stacks and flame graphs, as the tests write and read them."""

from dataclasses import dataclass
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = ["</text><script>window.hacked=1</script>", "]]><img src=x onerror='window.hacked=1'/>",
           '"&amp<!--', "a|b`c*@team", "=1+1"]


def fold(stacks):
    return "".join(f"{stack} {count}\n" for stack, count in stacks.items())


def unfold(text):
    return {stack: int(count) for stack, count in
            (line.rsplit(" ", 1) for line in text.splitlines())}


@dataclass
class Frame:
    name: str
    costs: str
    label: str
    x: float
    y: float
    width: float
    color: bytes

    @property
    def redness(self):
        return self.color[0] - self.color[2]


def frames_in(svg):
    frames = []
    for group in ElementTree.fromstring(svg).find(f"{SVG}g[@id='frames']"):
        box = group.find(f"{SVG}rect").attrib
        frames.append(Frame(*group.findtext(f"{SVG}title").split("\n"),
                            group.findtext(f"{SVG}text", ""),
                            *(float(box[key]) for key in ("x", "y", "width")),
                            bytes.fromhex(box["fill"][1:])))
    return frames
