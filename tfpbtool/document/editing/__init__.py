"""The one way to edit: lock, load, change, splice, read back, then preview or write.

A change reaches bytes in three ways: as a whole message, as part of a binary message whose paths
are known, or record by record. `editor` chooses, and all three splice through `checked`.
"""
