"""The kinds of file. Each has a folder here that holds all that is known about it."""

from tfpbtool.document.kind import Catalog

# Where several kinds could answer a question, the first does.
CATALOG = Catalog(
    [
        "tfpbtool.kinds.cluster.kind:ClusterKind",
        "tfpbtool.kinds.debug.kind:DebugKind",
        "tfpbtool.kinds.model.kind:ModelKind",
        "tfpbtool.kinds.profile.kind:ProfileKind",
        "tfpbtool.kinds.session.kind:SessionKind",
        "tfpbtool.kinds.checkpoint.kind:CheckpointKind",
        "tfpbtool.kinds.keras.kind:KerasKind",
        "tfpbtool.kinds.examples.kind:ExamplesKind",
        "tfpbtool.kinds.events.kind:EventsKind",
    ]
)
