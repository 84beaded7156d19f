from wordlab.core.identity import Identity


def describe(thing):
    return Identity(thing).settings


def digest(thing):
    return Identity(thing).digest
