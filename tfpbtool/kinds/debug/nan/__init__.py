"""Finding where a harmful NaN or infinity was made.

A *bad* value holds one. It is *harmful* if it reaches a variable, is handed back to Python, or is a
NaN that some op hides. Otherwise it is *absorbed*, as the -inf of an attention mask is. The work
goes in these stages:

1. `scan` passes once over a run, and keeps the executions that touch a bad value. `timeline` gives
   it each call's traces.
2. `flow` links the bad values inside one such execution, each to those that it was made from.
   `fate` notes which NaN is hidden there, which infinity is meant, and which result is unclear.
   `model` holds the outcome.
3. `harm` follows those links across executions, backwards from where harm is done. A harmful value
   with no bad input is an *origin*. `loss_scaling` knows updates that were skipped on purpose.
4. `locate` begins a finding for each origin, and `gradients` leads it to the user's line. `explain`
   completes it from the table in `reasons`.
5. `answer` gives the verdict, which is "unknown" where the dump could be hiding a fault.
"""
