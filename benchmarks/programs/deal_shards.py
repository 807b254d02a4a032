"""Deal the records of a file out to shards: deal_shards.py FILE FOLDER COUNT"""

import sys
from itertools import cycle
from pathlib import Path

from tfpbtool.encoding.records import tfrecord
from tfpbtool.files.source import Source

file, folder, count = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
folder.mkdir()
shards = [folder / f"train-{number:05}-of-{count:05}" for number in range(count)]
batches = tfrecord.split_batches(Source(file).read_chunks(), None)
for batch, shard in zip(batches, cycle(shards)):
    with shard.open("ab") as out:
        out.writelines(map(tfrecord.frame, batch.payloads))
