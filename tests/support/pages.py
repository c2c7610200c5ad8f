"""Reads an HTML report without a browser."""

import json
import string
from html.parser import HTMLParser
from itertools import accumulate, islice

ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
HOSTILE = ["<img src=x onerror=alert(1)>", "</script><script>alert(2)</script>", "<!--<script>",
           "\"'&amp;", "__proto__"]


def unsigned_in(packed):
    number, weight = 0, 1
    for digit in map(ALPHABET.index, packed):
        number, weight = number + weight * (digit % 32), weight * 32
        if digit < 32:
            yield number
            number, weight = 0, 1


def signed_in(packed):
    numbers = unsigned_in(packed)
    for number in numbers:
        yield -(number + 1) // 2 if number % 2 else number // 2
        if not number:
            yield from [0] * next(numbers)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.blocks, self.text, self.inside = [], {}, "", ("", {})
        self.feed(source if isinstance(source, str) else source.read_text())

    def handle_starttag(self, tag, attributes):
        self.inside = (tag, dict(attributes))
        self.tags.append(self.inside)

    def handle_endtag(self, tag):
        self.inside = ("", {})

    def handle_data(self, data):
        tag, attributes = self.inside
        if tag == "script":
            self.blocks[attributes.get("id")] = data
        elif tag not in ("style", "pre"):
            self.text += data

    def count(self, tag, class_name=None):
        return sum(name == tag and class_name in (None, *attributes.get("class", "").split())
                   for name, attributes in self.tags)

    def data(self, name="index"):
        return json.loads(self.blocks[name])

    def series(self, benchmark, metric="cpu_time"):
        """Its entry in the index, with `points`: from each commit to low, value, high, samples."""
        ((number, series),) = [pair for pair in enumerate(self.data()["series"])
                               if (pair[1]["benchmark"], pair[1]["metric"]) == (benchmark, metric)]
        numbers = signed_in(self.blocks.get(f"points-{number}", ""))
        skips, moves, below, above, samples = (list(islice(numbers, series["count"]))
                                               for _ in range(5))
        unit = 10 ** series["exponent"]
        series["points"] = {
            index + skipped: ((value - below[index]) * unit, value * unit,
                              (value + above[index]) * unit, count)
            for index, (skipped, value, count)
            in enumerate(zip(accumulate(skips), accumulate(moves), accumulate(samples)))}
        return series
