"""What scale.cpp should compute. A function asks by name for the arguments and parameters that it needs."""


def scaled(x, factor):
    return x * factor
