"""The work: what the devices did, each piece counted once, and what they waited for.

`tracks` puts a host's events on one clock, and `devices` picks out the work. `loops` finds the loop
that trains, `steps` its steps, and `pace` the typical ones; `host` holds them together. `idle`
shares out the time, `causes` names each share, and `verdict` weighs them. `summary` and `ops` are
the reports.
"""
