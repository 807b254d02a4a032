"""Running an unchanged program with recording on.

1. `folder` prepares the dump's folder, and `program` starts the command.
2. `inside/sitecustomize.py` runs in each Python that the command starts, and has TensorFlow write
   the dump. It and tfpbtool talk through the notes of `folder`.
3. `session` looks after the program until it ends. It asks `folder` whether the dump may grow,
   and `watch` whether harm is done. For that, `live_scan` feeds each new record to `nan`'s scan.
4. `report` keeps with the dump how the program ended, and gives the answer of `nan`.
"""
