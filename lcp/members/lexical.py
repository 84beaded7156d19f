"""The base of the members that read lexical inputs."""

from dataclasses import dataclass, field
from typing import Any

from lcp.lexical.model import SHIPPED_FILE
from lcp.lexical.norms import norm_files
from lcp.members.base import Member
from wordlab.core.checks import Checked, Flag
from wordlab.core.identity import settings_of


@dataclass(frozen=True)
class LexicalMember(Member, Checked):
    norms: Flag = field(default=False, kw_only=True)  # also use the norms that are for non-commercial use

    def identity(self) -> dict[str, Any]:
        return settings_of(self) | {"lexicons": [SHIPPED_FILE, *(norm_files() if self.norms else ())]}
