"""What every section of the config shares."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    model_validator,
)

from foldwise.errors import InputError, suggest


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) or value is None else [value]


Column = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
OneOrMore = BeforeValidator(_as_list)
Columns = Annotated[list[Column], OneOrMore, AfterValidator(lambda names: sorted(set(names)))]


class Section(BaseModel):
    """A frozen mapping in which an unknown key is an error that suggests a known one."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        serialize_by_alias=True,
        defer_build=True,
    )

    @classmethod
    def expand(cls, given: Any) -> Any:
        """Rewrite a section's short forms as the full mapping."""
        return given

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        given = cls.expand({} if given is None else given)
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise InputError(f"unknown key. {suggest(key, known)}", str(key))
        return given
