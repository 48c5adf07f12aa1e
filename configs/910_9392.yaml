# Ascend 910_9392 (Atlas A3).
extends: 910b1
