"""Find a dump's first inf or NaN with TensorFlow's DebugDataReader and InfNanMonitor."""

import sys

from tensorflow.python.debug.lib import debug_events_monitors, debug_events_reader

with debug_events_reader.DebugDataReader(sys.argv[1]) as reader:
    monitor = debug_events_monitors.InfNanMonitor(reader, limit=1)
    reader.update()
    print(monitor.alerts()[0].op_type)
