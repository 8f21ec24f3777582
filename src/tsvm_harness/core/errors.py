"""The errors that users see."""


class HarnessError(Exception):
    """The base of every error that the harness can explain in a line. The command exits with code 1.

    Attributes
    ----------
    args : tuple
        The message, which names the cause and the place.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> try:
    ...     th.load_model("missing.tsvm")
    ... except th.HarnessError as error:
    ...     print(type(error).__name__)
    InputError
    """


class InputError(HarnessError, ValueError):
    """A bad argument or file; also a ValueError. The command exits with code 2.

    Attributes
    ----------
    args : tuple
        The message, which names the cause and the place.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> try:
    ...     th.baseline(trials=0)
    ... except th.InputError as error:
    ...     print(error)
    trials must be a whole number, 1 or more, not 0
    """


class SolverError(HarnessError, RuntimeError):
    """A program hung, crashed or gave no sound output; also a RuntimeError.

    The parameters are kept as attributes.

    Parameters
    ----------
    kind : {"timeout", "crash", "error", "bad-output"}
        How it failed.
    cause : str
        What happened, in a line.
    stderr : str, default=""
        What the program wrote to its standard error.

    Examples
    --------
    >>> import tsvm_harness as th
    >>> error = th.SolverError("crash", "svmlin crashed", "out of memory")
    >>> error.kind, str(error)
    ('crash', 'svmlin crashed: out of memory')
    """

    def __init__(self, kind: str, cause: str, stderr: str = "") -> None:
        super().__init__(kind, cause, stderr)
        self.kind = kind
        self.cause = cause
        self.stderr = stderr

    def __str__(self) -> str:
        last_words = " ".join(self.stderr.split())[-300:]
        return f"{self.cause}: {last_words}" if last_words else self.cause


class HarnessWarning(UserWarning):
    """The result stands, but may be poor.

    Attributes
    ----------
    args : tuple
        The message, which gives the reason.

    Examples
    --------
    >>> import warnings, tsvm_harness as th
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always", th.HarnessWarning)
    ...     model = th.SvmLin().fit([[90, 0], [0, 90], [80, 5], [5, 80]], ["a", "b", None, None])  # rows too long
    >>> caught[0].category.__name__
    'HarnessWarning'
    """
