"""One module for each command. To add one, write the module and name it in `COMMANDS`.

A command's docstring is its help. It has `add_arguments(parser)`, and `main(args)`, which returns the exit status and
raises `InputError` for bad input. It imports the simulator inside `main`, so that `--help` stays quick. `options` and
`output` hold what commands share.
"""

COMMANDS = [
    "run",
    "explain",
    "compare",
    "sweep",
    "bench",
    "init",
    "validate",
    "calibrate",
]

FINE, FAILED, UNUSABLE_INPUT = 0, 1, 2
INTERRUPTED, BROKEN_PIPE = 130, 141  # as a shell reports these signals
