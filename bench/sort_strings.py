"""The Python workload: sort_strings.py BATCHES."""

import random
import sys

draw = random.Random(1)
for _ in range(int(sys.argv[1])):
    sorted(str(draw.random()) for _ in range(100))
