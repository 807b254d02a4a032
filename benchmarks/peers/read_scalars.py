"""Every scalar of a run as CSV, through TensorBoard's own reader."""

import csv
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

events = EventAccumulator(sys.argv[1], size_guidance={"tensors": 0})
events.Reload()
out = csv.writer(sys.stdout)
for tag in events.Tags()["tensors"]:
    for event in events.Tensors(tag):
        out.writerow([tag, event.step, event.wall_time, make_ndarray(event.tensor_proto)])
