"""What the campaign needs of a kind of case, and the answers of the references."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable

from settings import KEPT, Setting


class Cases(ABC):
    """Each method may write to the working folder."""

    extension: str
    # What a line must start with to be removed while shrinking, and what may be put in place of some lines.
    removable: str
    fillers: tuple[str, ...]
    # Whether the generator may write a case to which the reference has no answer.
    may_skip = True

    @abstractmethod
    def generate(self, seed: int) -> str: ...

    @abstractmethod
    def is_valid(self, text: str) -> bool:
        """A quick test of what shrinking has left."""

    @abstractmethod
    def expect(self, text: str, setting: Setting) -> bytes:
        """The reference's output, or nothing if the case must be skipped."""

    def confirm(self, text: str, expected: bytes) -> bytes:
        """The output of a slower and surer reference, which is asked only after a difference."""
        return expected

    @abstractmethod
    def execute(self, text: str, setting: Setting) -> bytes: ...

    @abstractmethod
    def describe(self, expected: bytes, actual: bytes) -> str: ...

    def outcomes(self, expected: bytes) -> list[str]:
        """What to count, to show how much the cases do."""
        return []


def remembered(question: str, answer: Callable[[], bytes]) -> bytes:
    path = KEPT / "answers" / hashlib.sha256(question.encode()).hexdigest()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(answer())
        partial.rename(path)
    return path.read_bytes()
