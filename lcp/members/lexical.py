"""The base of the members that read lexical inputs."""

import math
from dataclasses import dataclass, field
from typing import Any

from lcp.lexical.model import SHIPPED_FILE
from lcp.lexical.norms import norm_files
from lcp.members.base import Member
from wordlab.core.identity import settings_of
from wordlab.errors import WordLabError


@dataclass(frozen=True)
class LexicalMember(Member):
    norms: bool = field(default=False, kw_only=True)  # also use the norms that are for non-commercial use

    def identity(self) -> dict[str, Any]:
        if not isinstance(self.norms, bool):
            raise WordLabError(f"norms must be true or false, not {self.norms}.")
        return settings_of(self) | {"lexicons": [SHIPPED_FILE, *(norm_files() if self.norms else ())]}

    def require_positive(self, *names: str, kind: Any = int | float) -> None:
        for name in names:
            if not (isinstance(value := getattr(self, name), kind) and 0 < value < math.inf):
                raise WordLabError(f"{name} must be a {'whole ' * (kind is int)}number above 0, not {value}.")
