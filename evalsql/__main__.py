"""Where the command line starts."""

import gc


def start() -> None:
    # Imports make many objects and no garbage, so collecting would only delay them.
    gc.disable()
    from evalsql._cli.main import main

    main()


if __name__ == "__main__":
    start()
