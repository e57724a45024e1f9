"""Other people's programs, run as processes of their own."""

import signal


def describe_exit(status: int) -> str:
    """Say how a process has ended, such as "exited" or "died of SIGSEGV"."""
    if status < 0:
        names = {number.value: number.name for number in signal.Signals}
        return f"died of {names.get(-status, f'signal {-status}')}"
    return f"died with status {status}" if status else "exited"
