"""Finding where a NaN or infinity was made.

`timeline` pairs each call with its traces, `flow` links the bad values inside one call, `harm`
follows them across calls, and `verdict` puts the answer together.
"""
