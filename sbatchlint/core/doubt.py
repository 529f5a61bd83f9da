"""What speaks against a finding. engine/confidence.py decides what follows from it."""

from enum import Enum, auto
from typing import NamedTuple


class Weight(Enum):
    SLIGHT = auto()  # The assumption is likely.
    FAIR = auto()  # Something in the project speaks against it.
    STRONG = auto()  # It is more likely false than true.


class Doubt(NamedTuple):
    assumption: str  # It reads after the word "assuming".
    weight: Weight = Weight.SLIGHT
