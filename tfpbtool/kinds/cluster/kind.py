"""Clusters as a kind of file."""

from typing import TYPE_CHECKING

from tfpbtool.document.kind import Kind, Overview
from tfpbtool.kinds.cluster.types import (
    CLUSTER_DEF,
    CONFIG_PROTO,
    JOB_DEF,
    JOB_DICT,
    SERVER_DEF,
    TF_CONFIG,
)
from tfpbtool.schema.pool import Descriptor

if TYPE_CHECKING:
    from tfpbtool.document.document import Document
    from tfpbtool.document.kind import Candidate
    from tfpbtool.document.sample import Sample


class ClusterKind(Kind):
    """Cluster definitions: ClusterDef and the messages that hold one, and TF_CONFIG."""

    types = (CLUSTER_DEF, JOB_DEF, SERVER_DEF, CONFIG_PROTO)
    forms = (TF_CONFIG, JOB_DICT)

    def read_form(
        self, sample: "Sample", forced_type: Descriptor | None, is_ordered: bool
    ) -> "Candidate | None":
        from tfpbtool.kinds.cluster.forms.detection import looks_like_form, read_form

        if is_ordered or looks_like_form(sample):
            return read_form(sample, forced_type or CLUSTER_DEF.descriptor)
        return None

    def make_overview(self, document: "Document") -> Overview | None:
        from tfpbtool.kinds.cluster.load import include_task, read_for_showing

        if document.descriptor.name != CLUSTER_DEF.name:
            return None
        return Overview(document, read_for_showing(include_task(document)))
