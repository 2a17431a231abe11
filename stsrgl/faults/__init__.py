"""Faulty stretches of readings: finding them, and setting aside those that a user accepts.

`columns` puts the sensors on one scale, and `reference` says what the others imply for each.
`stuck`, `spikes` and `offsets` judge one sensor, `search` settles which sensor is to blame, and
`finding` puts the answer in the table's labels and units. `accepting` takes rows of it back.
"""
