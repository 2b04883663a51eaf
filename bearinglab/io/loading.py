"""From a file to a signal."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from xarray import DataArray

from bearinglab.io import matlab, text
from bearinglab.io.table import to_signal

READERS = {".mat": matlab.read}  # anything else is tried as text: IMS's files end in a number
MAX_BYTES = 500_000_000


def load(path: str | PathLike[str], fs: float | None = None) -> DataArray:
    """A `(channel, time)` signal from a MAT file, or from text with one column per channel.

    The sampling rate comes from `fs`, from a variable such as `fs` or `sr`, or from a column named `time` that holds
    seconds. It is never guessed, and where there are several they must agree.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "run.csv")
    ...     _ = path.write_text("time,x\\n0,0.3\\n0.001,-0.2\\n0.002,0.1")
    ...     x = bl.load(path)
    >>> x.channel.values.tolist(), bl.sampling_rate(x)
    (['x'], 1000.0)
    """
    if not isinstance(path, str | PathLike):
        raise ValueError(f"load needs the path of a file, not this {type(path).__name__}.")
    file = Path(path).expanduser()
    if not file.exists():
        raise FileNotFoundError(f"There is no file {file}. Check the name; the working folder is {Path.cwd()}.")
    with naming(file):
        if not file.is_file():
            raise ValueError("It is not a file. Name one recording.")
        if (size := file.stat().st_size) > MAX_BYTES:
            raise ValueError(f"It has {size:,} bytes, over the limit of {MAX_BYTES:,}. Export a shorter part.")
        x = to_signal(READERS.get(file.suffix.lower(), text.read)(file), fs)
    return x.assign_attrs(source=file.name)


@contextmanager
def naming(file: Path) -> Iterator[None]:
    """Put the file's name in front of any complaint about its contents."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Cannot load {file}. {error}") from None
