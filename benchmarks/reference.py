"""The expected output of add.cpp."""


def add(xAddr, yAddr):
    return xAddr + yAddr
