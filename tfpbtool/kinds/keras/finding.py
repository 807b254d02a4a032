"""Which of Keras's formats a file has, and which files belong together."""

from collections.abc import Sequence
from contextlib import suppress

from tfpbtool.errors import Trouble, Unreadable
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint.names import locate_beside
from tfpbtool.kinds.keras import hdf5, names
from tfpbtool.kinds.keras.containers import Archive, Folder, MemberWindow
from tfpbtool.kinds.keras.keras_file import KerasFile, KerasModel, ShardedWeights
from tfpbtool.kinds.weights.foreign import HEAD_BYTES


def find_in_folder(folder: str) -> KerasModel | None:
    """The model that was saved unzipped as this folder, which has its weights."""
    container = Folder(folder)
    if not _is_described(container):
        return None
    model = KerasModel(places.join(folder, names.WEIGHTS), container)
    model.fills_its_folder = True
    return model


def _is_described(folder: Folder) -> bool:
    return folder.has(names.CONFIG) and folder.has(names.METADATA)


def find_named(source: Source) -> KerasFile | None:
    """What a user means by a file. A shard stands for all, and so does a folder's HDF5 file."""
    name, folder = places.get_base_name(source.place), places.get_parent(source.place)
    if match := names.SHARD_NAME.fullmatch(name):
        place = locate_beside(source.place, match[1] + names.MAP_SUFFIX)
        if places.exists(source.place) and places.exists(place):
            return ShardedWeights(place, Folder(folder))
    if name == names.WEIGHTS and _is_described(Folder(folder)):
        return KerasModel(source.place, Folder(folder, source))
    return _open_alone(source, source)


def find_among(likely: Sequence[str], files: Sequence[str]) -> list[KerasFile]:
    """The Keras files among the `likely` ones, each with its parts among all `files`."""
    present = set(files)
    found: dict[str, KerasFile] = {}
    for file in likely:
        with suppress(Trouble):  # it is then told of as any other file
            if file_set := _find_listed(file, present):
                kept = found.setdefault(file_set.place, file_set)
                kept.parts = list(dict.fromkeys([*kept.parts, file]))
    return list(found.values())


def _find_listed(file: str, present: set[str]) -> KerasFile | None:
    """As `find_named`, but by the listing, and with nothing left open."""
    name, folder = places.get_base_name(file), places.get_parent(file)
    stem = file.removesuffix(name)
    match = names.SHARD_NAME.fullmatch(name)
    if match and (place := stem + match[1] + names.MAP_SUFFIX) in present:
        return ShardedWeights(place, Folder(folder))
    described = [stem + names.CONFIG, stem + names.METADATA]
    if name == names.WEIGHTS and present.issuperset(described):
        assets = sorted(each for each in present if each.startswith(f"{stem}{names.ASSETS}/"))
        return KerasModel(file, Folder(folder), [file, *described, *assets])
    return _open_alone(Source(file), Source(file))


def _open_alone(probe: Source, kept: Source) -> KerasFile | None:
    """The file set of one file, which is looked at through `probe` and later read through `kept`.

    Other programs use HDF5 and zip too. A file that is broken is taken if it is named as ours.
    """
    place, name = kept.place, kept.plain_name
    folder = Folder(places.get_parent(place), kept)
    if name.endswith(names.MAP_SUFFIX):
        return ShardedWeights(place, folder)
    if name.endswith(names.WEIGHTS_SUFFIX):
        return KerasFile(place, folder)
    is_named_so = name.endswith(names.MODEL_SUFFIX)
    with probe.open_stored() as stream:
        window = MemberWindow.over(stream)
        head = window.read_at(0, HEAD_BYTES)
        if head.startswith(names.ZIP_MAGIC):
            is_ours = is_named_so or names.begins_as_archive(head)
            return KerasModel(place, Archive(kept)) if is_ours else None
        try:
            names.require_content(head, names.HDF5_MAGIC)
            marks = hdf5.list_keras_marks(window)
        except Unreadable:
            return KerasFile(place, folder) if names.has_keras_suffix(place) else None
    found = KerasFile(place, folder)
    if "model_config" in marks:
        found.noun = KerasModel.noun
    return found if marks or is_named_so else None
