import signal
import sys


def main() -> int:
    # Ctrl-C within a library's import would end in a traceback, so there it ends the process.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    from fedq_core import cli

    signal.signal(signal.SIGINT, handler)
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
