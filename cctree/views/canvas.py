"""matplotlib figures that need no pyplot, and so no window and no global state."""

from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from protocols.errors import InputError

PICTURES = (".png", ".svg", ".pdf")


class Picture(Figure):
    """A figure that a notebook shows by itself."""

    def _repr_png_(self) -> bytes:
        """A notebook shows a plain `Figure` only once pyplot has been used."""
        self.savefig(buffer := BytesIO(), format="png")
        return buffer.getvalue()


def require_picture(path: Path) -> None:
    """Refuse a name whose ending is no format of picture."""
    if path.suffix.lower() not in PICTURES:
        raise InputError(f"Cannot draw into {path}. End its name in {', '.join(PICTURES)}.")
