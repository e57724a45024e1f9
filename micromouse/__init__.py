"""The command line: the one place where controller, hal and simulator are joined. It exports nothing."""

__all__: list[str] = []
