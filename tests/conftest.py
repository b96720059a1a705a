import gc


def pytest_collection_finish():
    """The libraries and the tests stay to the end, so the garbage collector need not walk them."""
    gc.freeze()
