"""The `autoagents` command's first second, in which it only imports."""

import gc
import signal

# At Python's own 700, collecting takes a tenth of the time of importing a model's SDK, and of many runs at once.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:  # there is nothing to save yet, so Ctrl-C just ends it, with no traceback
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports make no garbage, so no collection needs to look through what they make, now or later.
    gc.disable()
    from .commands import run

    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    signal.signal(signal.SIGINT, usual)
    run()


if __name__ == "__main__":
    main()
