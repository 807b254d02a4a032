"""Which message type and encoding a file has. A file does not say, so this weighs evidence.

`sample` looks at the first bytes, `lookalikes` names what is not ours, `candidates` tries one type
in one encoding, `contest` ranks the candidates, and `identify` puts the user's options first.
"""
