"""Making, renaming, renumbering and removing resources."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from tfpbtool.document.editing.editor import EditOptions, Editor
from tfpbtool.errors import Refused, require_one
from tfpbtool.files import places
from tfpbtool.kinds.profile.kind import RESOURCE
from tfpbtool.kinds.profile.reading import change_profile, find_profile_files, open_profile
from tfpbtool.kinds.profile.resources import Resource, find_by_id_or_name, keep_on_device
from tfpbtool.message.values import require_valid_string
from tfpbtool.schema.generated.trace_events_pb2 import Resource as ResourceMessage
from tfpbtool.schema.reflect import as_type

_PLANE_FIELDS = ("id", "name")
_LINE_FIELDS = ("id", "name", "display_id", "display_name")
_ALL_BUT_EVENTS = {
    "XSpace": [
        *(f"planes[*].{name}" for name in _PLANE_FIELDS),
        *(f"planes[*].lines[*].{name}" for name in _LINE_FIELDS),
    ]
}


def create_resource(editor: Editor, name: str, resource_id: int) -> None:
    with editor.create_message(RESOURCE.descriptor) as edit:
        message = as_type(edit.message, ResourceMessage)
        message.name = require_valid_string(name)
        message.resource_id = resource_id


@contextmanager
def edit_resources(
    editor: Editor, place: str, device: str | None, allow_all: bool, needs_events: bool
) -> Iterator["ResourceEditor"]:
    """An edit of the resources of every host, or of one device."""
    opener = partial(open_profile, editor.loader, if_empty=RESOURCE.name)
    options = EditOptions({} if needs_events else _ALL_BUT_EVENTS)
    editing = editor.edit_files(place, find_profile_files(place), opener, options)
    with editing as edits, ExitStack() as stack:
        hosts = [
            stack.enter_context(change_profile(edit.message, edit.document.name)) for edit in edits
        ]
        resources = [resource for host in hosts for resource in host.resources]
        yield ResourceEditor(keep_on_device(resources, device), allow_all)


class ResourceEditor:
    """Changes resources that are picked by id or name."""

    def __init__(self, resources: list[Resource], allow_all: bool) -> None:
        self._resources = resources
        self._allow_all = allow_all

    def set(self, which: str | None, name: str | None, resource_id: int | None) -> None:
        for target in self._choose_targets(which):
            if name is not None:
                target.rename(require_valid_string(name))
            if resource_id is not None and resource_id != target.resource_id:
                self._require_free(resource_id, target)
                target.renumber(resource_id)
                target.resource_id = resource_id

    def remove(self, which: Sequence[str]) -> None:
        targets = [target for text in which for target in self._choose_targets(text)]
        for target in targets:
            target.remove()

    def _require_free(self, resource_id: int, target: Resource) -> None:
        for other in self._resources:
            is_neighbour = (other.file, other.device_id) == (target.file, target.device_id)
            if is_neighbour and other.resource_id == resource_id:
                raise Refused(f"the id {resource_id} is taken, by {other}", "Choose another.")

    def _choose_targets(self, which: str | None) -> list[Resource]:
        found = find_by_id_or_name(self._resources, which)
        if not found:
            raise Refused("there is no resource to edit")
        if len({resource.file for resource in found}) > 1:
            names = [f"{resource} in {places.get_base_name(resource.file)}" for resource in found]
            require_one(names, "resource", self._allow_all, "its file and id")
        require_one(list(map(str, found)), "resource", self._allow_all, "its id and --device")
        return found
