"""Print event counts by line, or total time by name, with xprof: read_profile.py WHAT FILE"""

import sys
from collections import Counter

from xprof.profile_data import ProfileData

what, path = sys.argv[1:]
profile = ProfileData.from_file(path)
totals: Counter[str] = Counter()
for plane in profile.planes:
    for line in plane.lines:
        if what == "counts":
            print(plane.name, line.name, len(line.events))
        else:
            for event in line.events:
                totals[event.name] += event.duration_ns
print(totals.most_common(20))
