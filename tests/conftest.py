import atexit
import gc

# slang's bindings would report all that is still frozen at exit as leaked.
atexit.register(gc.unfreeze)


def pytest_collection_finish():
    """The libraries and the tests stay to the end, so the garbage collector need not walk them."""
    gc.freeze()
