"""A data set's features as the Python source of a spec for TensorFlow's parsers."""

from collections.abc import Iterable, Sequence

from tfpbtool.kinds.examples.oddness import FeatureReport

_DTYPES = {"float": "tf.float32", "int64": "tf.int64"}
_INDENT = " " * 4


def format_spec(features: Sequence[FeatureReport]) -> str:
    """Give a dict that parses each record that is not odd.

    For Examples it is the `features` of `tf.io.parse_example`. For SequenceExamples it is the
    keyword arguments of `tf.io.parse_single_sequence_example`.
    """
    context = [_format_entry(each) for each in features if not each.is_sequence]
    lists = [_format_entry(each) for each in features if each.is_sequence]
    if not lists:
        return _format_dict(context)
    parts = {"context_features": context, "sequence_features": lists}
    return _format_dict(f"{name!r}: {_format_dict(entries)}" for name, entries in parts.items())


def _format_dict(entries: Iterable[str]) -> str:
    lines = "".join(f"\n{entry}," for entry in entries).replace("\n", f"\n{_INDENT}")
    return f"{{{lines}\n}}" if lines else "{}"


def _format_entry(feature: FeatureReport) -> str:
    dtype = _DTYPES.get(feature.kind or "", "tf.string")
    shape = [] if feature.shape == 1 else [feature.shape]
    if feature.shape and feature.is_sequence:
        may_lack = ", allow_missing=True" * feature.is_optional
        parser = f"FixedLenSequenceFeature({shape}, {dtype}{may_lack})"
    elif feature.shape and not feature.is_optional:
        parser = f"FixedLenFeature({shape}, {dtype})"
    else:  # also for an optional feature, since any default value would be made up
        parser = f"VarLenFeature({dtype})"
    return f"{feature.name!r}: tf.io.{parser}"
