"""What the operator should compute. Inputs and attributes arrive by name."""

import numpy as np


def rms_norm(x, eps, gamma=None):
    x = x.astype(np.float64)
    y = x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + eps)
    return y if gamma is None else y * gamma
