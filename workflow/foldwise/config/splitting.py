"""The `split`, `cv` and `final` sections: which rows are tested, validated and fitted on."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_serializer, model_validator

from foldwise.config.section import Column, Columns, Section
from foldwise.errors import InputError


class SplitSettings(Section):
    test_size: float = Field(default=0.2, ge=0, lt=1)
    seed: int = Field(default=1, ge=0, lt=2**31)
    group: Column | None = None
    time: Column | None = None
    series: Column | None = None
    horizon: int | None = Field(default=None, ge=1, le=10**9)
    near: Columns = Field(default_factory=list)
    duplicates: Literal["auto", "together", "independent"] = "auto"

    @model_validator(mode="after")
    def _one_kind_of_new_rows(self) -> Self:
        for key in ("series", "horizon"):
            if getattr(self, key) and not self.time:
                raise InputError("this needs split.time, the column that orders the rows.", key)
            if getattr(self, key) and self.group:
                raise InputError(
                    "this scores the future of known series, and split.group scores new groups. "
                    "Keep one of the two.",
                    key,
                )
        if self.near and (self.group or self.time):
            other = "group" if self.group else "time"
            raise InputError(f"this and split.{other} each decide the split. Keep one.", "near")
        if self.horizon and self.test_size and "test_size" in self.model_fields_set:
            raise InputError(
                "split.horizon sets the test set. Remove this, or give 0.", "test_size"
            )
        return self

    @model_serializer(mode="wrap")
    def _as_it_is_accepted(self, serialize: Any) -> Any:
        settings = serialize(self)
        if self.horizon and self.test_size:
            settings.pop("test_size", None)
        return settings


class CrossValidation(Section):
    folds: Annotated[int, Field(ge=2, le=1000)] | Literal["loo"] | None = None
    repeats: int = Field(default=1, ge=1, le=100)

    @field_validator("folds", mode="wrap")
    @classmethod
    def _one_message(cls, given: Any, validate: Any) -> Any:
        try:
            return validate(given.casefold() if isinstance(given, str) else given)
        except ValueError:
            raise InputError(f"give a whole number from 2 to 1000, or loo, not {given}.") from None


class Final(Section):
    model: str | None = None
    rows: Literal["train", "all"] | None = None
