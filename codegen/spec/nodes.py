"""What all parts of the schema are made of."""

from fnmatch import fnmatchcase
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationInfo, model_validator

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
# A C name, or patterns of such with `|` between them.
Family = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_*?\[][A-Za-z0-9_*?|!\[\]-]*$")]
PythonName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
Line = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=2000, pattern=r"^[^\p{Cc}\p{Zl}\p{Zp}]*$"),
]
RelativePath = Annotated[str, StringConstraints(pattern=r"^[\w+-][\w .+/-]*$")]
Expression = Annotated[str, StringConstraints(max_length=2000)]
Conditions = dict[Line, Expression]


def is_pattern(family: str) -> bool:
    return not family.isidentifier()


def matches(name: str, family: str) -> bool:
    return any(fnmatchcase(name, each) for each in family.split("|"))


class Node(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _note_class(cls, data: Any, info: ValidationInfo) -> Any:
        data = {} if data is None else data
        for key, value in data.items() if isinstance(data, dict) else ():
            # A section whose entries are all comments is empty.
            if value is None and key in cls.model_fields:
                default = cls.model_fields[key].default
                data[key] = default if isinstance(default, dict | list) else None
        if info.context is not None:  # so that an unknown key is compared with the right ones
            info.context[id(data)] = cls
        return data
