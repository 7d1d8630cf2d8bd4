"""Entry point of the `autoagents` command. Tunes Ctrl-C and garbage collection around the slow imports."""

import gc
import signal

# At Python's default of 700, GC takes a tenth of the time when importing a model SDK or running many jobs at once.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    previous_handler = signal.getsignal(signal.SIGINT)
    if previous_handler is signal.default_int_handler:  # nothing to save yet, so Ctrl-C exits with no traceback
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports create no garbage, so freeze their objects to keep them out of every later collection.
    gc.disable()
    from .commands import run

    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    signal.signal(signal.SIGINT, previous_handler)
    run()


if __name__ == "__main__":
    main()
