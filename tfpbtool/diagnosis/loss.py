"""Which of a job's tags is its training loss, and what that loss did."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from tfpbtool.diagnosis.course import Course, Shape, judge_course
from tfpbtool.kinds.events.scalars import Series

TRAINING = {"train", "training", "trn", "tr"}
VALIDATION = {"val", "valid", "validation", "eval", "evaluation", "test", "testing", "dev"}
_LOSS = {"loss", "losses"}
# What a program that has no tag called loss may minimise.
_OTHER_LOSSES = {"cost", "mse", "rmse", "mae", "nll", "xent", "xentropy", "crossentropy"}
_NO_LOSS = {"scale", "scaler", "scaling", "weight", "coef", "best", "min", "grad", "std", "time"}
_PLAIN = {"epoch", "batch", "step", "iter", "total", "mean", "avg", "metrics", "scalar", "scalars"}


def split_words(name: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    found = {word.lower() for word in words}
    return found - {"cross", "entropy"} | {"xent"} if {"cross", "entropy"} <= found else found


def is_validation(series: Series) -> bool:
    """Keras and `add_scalars` give training and validation one tag, in two folders."""
    in_tag = split_words(series.tag)
    if not in_tag.isdisjoint(VALIDATION | TRAINING):
        return not in_tag.isdisjoint(VALIDATION)
    return not split_words(series.run.rpartition("/")[2]).isdisjoint(VALIDATION)


def is_loss(series: Series) -> bool:
    words = split_words(series.tag)
    return not words.isdisjoint(_LOSS | _OTHER_LOSSES) and words.isdisjoint(_NO_LOSS)


def is_learning_rate(series: Series) -> bool:
    words = split_words(series.tag)
    is_rate = "lr" in words or "learningrate" in words or {"learning", "rate"} <= words
    return is_rate and words.isdisjoint({"momentum", "decay"})


def _rank_name(series: Series) -> tuple[bool, bool, int]:
    """Lower is likelier to be the loss that is minimised, and not a part of it."""
    words = split_words(series.tag)
    others = words - _LOSS - _PLAIN - TRAINING - VALIDATION
    return is_validation(series), words.isdisjoint(_LOSS), len(others)


def choose_loss(candidates: Iterable[Series]) -> Series | None:
    """The plainest name. Among its equals, such as a GAN's two losses, one that ends as NaN."""

    def rank(series: Series) -> tuple[object, ...]:
        words = split_words(series.tag)
        last = series.attempts[-1].points.values
        is_finite = bool(np.isfinite(last[-1]))
        is_single = sum(len(attempt.points.steps) for attempt in series.attempts) == 1
        # Keras's checkpoints are numbered by epoch, and its batch_loss is only a running mean.
        is_keras_batch = series.tag == "batch_loss" or "iterations" in words
        preference = is_keras_batch, words.isdisjoint(TRAINING), -len(last)
        return *_rank_name(series), is_finite, is_single, not last.any(), *preference

    return min(candidates, key=rank, default=None)


class Loss:
    """A training loss, up to the end of one of its attempts."""

    def __init__(self, series: Series) -> None:
        self.series = series
        self.points = series.join_attempts()
        self.steps, _, self.values = self.points

    @cached_property
    def course(self) -> Course:
        return judge_course(self.values)

    @property
    def has_diverged(self) -> bool:
        return self.course.shape is Shape.DIVERGED

    @property
    def counts_epochs(self) -> bool:
        """Whether its steps are Keras's epochs, which count from 0."""
        return self.series.counts_epochs or self.series.tag.startswith("epoch_")

    def name_step(self, step: int) -> str:
        return f"{'epoch' if self.counts_epochs else 'step'} {step}"

    @property
    def left_step(self) -> int | None:
        """The step at which it left its course for good."""
        left = self.course.left
        return int(self.steps[left]) if self.has_diverged and left is not None else None

    @property
    def has_risen(self) -> bool:
        """Whether it left its course through finite values, and not straight for a NaN."""
        left = self.course.left
        return left is not None and bool(np.isfinite(self.values[left]))

    @property
    def first_not_finite(self) -> int | None:
        bad = self.steps[~np.isfinite(self.values)]
        return int(bad[0]) if len(bad) else None

    @property
    def first_unfit_step(self) -> int | None:
        """Weights from this step on are not to be trusted.

        A rise may have begun anywhere after the last usual value. A NaN shows in the weights.
        """
        left = self.course.left
        if left is None:
            return None
        return int(self.steps[left - 1]) + 1 if self.has_risen and left else int(self.steps[left])

    @property
    def last_step(self) -> int:
        return int(self.steps[-1])

    def find_attempt_at(self, step: int, is_stale: bool = False) -> "Loss":
        """The loss as it stood after the latest attempt that came as far as this step.

        For what `is_stale`, and lies beyond all attempts, that is the one that came furthest.
        """
        attempts = self.series.attempts
        if is_stale:
            step = min(step, max(attempt.last_step for attempt in attempts))
        # A writer flushes now and then, so the newest checkpoint can be ahead of its log.
        reached = [n for n, attempt in enumerate(attempts) if attempt.last_step >= step]
        if not reached or reached[-1] == len(attempts) - 1:
            return self
        return Loss(self.series.cut_after(reached[-1]))


def find_best_validation(all_series: Sequence[Series], loss: Loss) -> tuple[Series, int] | None:
    """The validation loss that goes with a training loss, and the index of its lowest value."""
    own = split_words(loss.series.tag) - TRAINING
    alike = [s for s in all_series if is_validation(s) and split_words(s.tag) - VALIDATION == own]
    if not alike or alike[0] is loss.series:
        return None
    values = alike[0].join_attempts().values
    if not np.isfinite(values).any():
        return None
    return alike[0], int(np.argmin(np.where(np.isfinite(values), values, np.inf)))
