"""A study's settings. config/README.md describes each key."""

import re
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from foldwise.config.catalog import FAMILIES
from foldwise.config.expression import Expression
from foldwise.config.lines import nested
from foldwise.config.matching import match_column
from foldwise.config.metrics import METRICS
from foldwise.config.section import Column, Columns, OneOrMore, Section
from foldwise.config.settled import Answer
from foldwise.config.source import Source, file_stem
from foldwise.config.splitting import CrossValidation, Final, SplitSettings
from foldwise.config.values import MAX_CANDIDATES, Range, as_values, typed
from foldwise.errors import InputError, suggest

NAME = r"\w(?:[\w .,()+-]{0,98}[\w)])?"


def _folder_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise InputError(
            "this name becomes a folder, so use at most 100 letters, digits, spaces and "
            "_ - + . , ( ), and start and end with a letter or digit."
        )
    return name


def _label(given: Any) -> Any:
    """YAML reads a bare Yes or No as a boolean, and 2020-01-31 as a date."""
    return given if isinstance(given, list | dict) or given is None else str(given)


def _plain(values: list[Any] | Range) -> Any:
    return values.model_dump() if isinstance(values, Range) else values


def _metric(name: str) -> str:
    if name.strip().casefold() not in METRICS:
        raise InputError(f"no metric '{name}'. {suggest(name, METRICS)}")
    return name.strip().casefold()


MetricName = Annotated[str, AfterValidator(_metric), Field(json_schema_extra={"enum": [*METRICS]})]
Name = Annotated[str, AfterValidator(_folder_name)]
Label = Annotated[str, BeforeValidator(_label)]
Formula = Annotated[str, AfterValidator(lambda text: Expression(text).text)]
Values = Annotated[Any, PlainValidator(as_values), PlainSerializer(_plain)]


class Features(Section):
    use: Columns | None = None
    drop: Columns = Field(default_factory=list)
    keep: Columns = Field(default_factory=list)
    derive: dict[Column, Formula] = Field(default_factory=dict)
    recode: dict[Column, dict[Label, Label | None]] = Field(default_factory=dict)
    categorical: Columns = Field(default_factory=list)
    text: Columns = Field(default_factory=list)
    past: bool | None = None

    def refined_by(self, own: "Features") -> "Features":
        """A model's own features add to the study's; its `use` replaces the study's choice."""
        dropped = set(self.drop) - {*(own.use or []), *own.keep}
        return Features(
            use=self.use if own.use is None else own.use,
            drop=[*dropped, *own.drop],
            keep=self.keep * (own.use is None) + own.keep,
            derive=self.derive | own.derive,
            recode={
                name: self.recode.get(name, {}) | own.recode.get(name, {})
                for name in self.recode | own.recode
            },
            categorical=self.categorical + own.categorical,
            text=self.text + own.text,
            past=self.past if own.past is None else own.past,
        )


class Model(Section):
    """Every key that is not listed here is a parameter of the family."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Values] = Field(init=False)

    family: str = ""
    estimator: str | None = None
    n_iter: int | None = Field(None, ge=1, le=MAX_CANDIDATES)
    engine: Literal["fast", "sklearn"] = "fast"
    limited: bool = False
    shares: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    features: Features = Field(default_factory=Features)
    _pickled: bytes = PrivateAttr(b"")

    @classmethod
    def expand(cls, given: Any) -> Any:
        """A blend's `weights` are by model. Another family's are a parameter like any other."""
        if isinstance(given, dict) and given.get("family") == "blend" and "weights" in given:
            return {"shares" if key == "weights" else key: value for key, value in given.items()}
        return given

    @property
    def is_object(self) -> bool:
        """An estimator that was given as an object is named by its class, # and a digest."""
        return "#" in (self.estimator or "")

    @property
    def is_floor(self) -> bool:
        return FAMILIES[self.family].tier == 0

    @property
    def pickled(self) -> bytes:
        return self._pickled

    def attach(self, pickled: bytes) -> None:
        self._pickled = pickled

    @property
    def params(self) -> dict[str, list[Any] | Range]:
        return dict(sorted(self.__pydantic_extra__.items()))

    @model_validator(mode="after")
    def _known_family(self) -> Self:
        if self.family not in FAMILIES:
            raise InputError(
                f"no family '{self.family}'. {suggest(self.family, FAMILIES)} "
                "A model with a name of its own needs `family`."
            )
        if (self.family == "custom") != (self.estimator is not None):
            raise InputError("`family: custom` goes with `estimator`, such as sklearn.svm.SVR.")
        if self.family in ("mean", "last", "blend") and self.params:
            raise InputError(f"{self.family} takes no parameters.", next(iter(self.params)))
        if self.family == "blend" and self.features != Features():
            raise InputError("a blend uses the features of the models in it.", "features")
        return self


class Study(Section):
    data: Source
    target: Column
    other_targets: Columns = Field(default_factory=list)
    where: Formula | None = None
    metric: MetricName = "rmse"
    weight: Column | None = None
    interval: float = Field(default=0.9, gt=0, lt=1)
    bounds: tuple[float | None, float | None] | None = None
    target_transform: Literal["log", "log1p"] | None = None
    features: Features = Field(default_factory=Features)
    split: SplitSettings = Field(default_factory=SplitSettings)
    cv: CrossValidation = Field(default_factory=CrossValidation)
    models: dict[Name, Model] = Field(default_factory=dict, validate_default=True)
    final: Final = Field(default_factory=Final)
    settled: Annotated[list[Answer], OneOrMore] = Field(default_factory=list)
    predict: Annotated[list[str], OneOrMore] = Field(default_factory=list)

    @classmethod
    def expand(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return nested(
            {key: Source.expand(one) if key == "data" else one for key, one in given.items()}
        )

    @field_validator("models", mode="before")
    @classmethod
    def _name_families(cls, given: Any, info: ValidationInfo) -> Any:
        in_time = "split" in info.data and bool(info.data["split"].time)
        names = given or [
            name for name, one in FAMILIES.items() if one.default and (in_time or not one.in_time)
        ]
        if isinstance(names, str):
            names = [name.strip() for name in names.split(",")]
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            given = dict.fromkeys(names)
        if not isinstance(given, dict):
            return given
        models = {}
        for name, settings in ({"mean": None} | given).items():
            if isinstance(settings := settings or {}, dict):
                implied = "custom" if "estimator" in settings and name not in FAMILIES else name
                settings = {"family": implied} | settings
            models[name] = settings
        return models

    @field_validator("models")
    @classmethod
    def _simplest_first(cls, models: dict[str, Model]) -> dict[str, Model]:
        """One order, whatever the config's, so that ties break the same way."""
        if models["mean"].family != "mean":
            raise InputError("this name is kept for the model that predicts the mean.", "mean")
        families = list(FAMILIES)
        order = sorted(models, key=lambda name: (families.index(models[name].family), name))
        return {name: models[name] for name in order}

    @field_validator("final")
    @classmethod
    def _one_of_the_models(cls, final: Final, info: ValidationInfo) -> Final:
        if final.model is None or not (models := info.data.get("models")):
            return final
        if not (name := match_column(final.model, models)):
            raise InputError(f"no model '{final.model}'. {suggest(final.model, models)}", "model")
        return final.model_copy(update={"model": name})

    @field_validator("bounds", mode="wrap")
    @classmethod
    def _least_then_most(cls, given: Any, validate: Any) -> Any:
        with suppress(ValueError):
            bounds = validate(typed(given))
            if not bounds or None in bounds or bounds[0] < bounds[1]:
                return bounds
        raise InputError(
            f"give the least and the most, such as [0, 100] or [0, null], not {given}."
        )

    @model_validator(mode="after")
    def _compatible_folds(self) -> Self:
        if self.split.time and self.cv.folds == "loo":
            raise InputError("loo would train on the future. Give a number of folds.", "cv.folds")
        if self.cv.repeats > 1 and (self.split.time or self.cv.folds == "loo"):
            raise InputError("with split.time or loo, every repeat is the same.", "cv.repeats")
        for name, model in self.models.items():
            if model.shares and not (
                model.family == "blend"
                and any(model.shares.values())
                and model.shares.keys() <= set(self.blend_members)
            ):
                raise InputError(
                    "give a blend a weight above 0 for some of the study's other models.",
                    f"models.{name}.weights",
                )
            if FAMILIES[model.family].in_time and not self.split.time:
                raise InputError(
                    "this looks back in time, so it needs split.time.", f"models.{name}"
                )
        return self

    @property
    def predicts_from_all_rows(self) -> bool:
        """Whether the model that predicts is fitted again, on the test rows too."""
        rows = self.final.rows or ("all" if self.split.time else "train")
        return rows == "all" and self.split.test_size > 0

    @property
    def given_bounds(self) -> tuple[float, float] | None:
        if not self.bounds:
            return None
        least, most = self.bounds
        return -inf if least is None else least, inf if most is None else most

    def features_of(self, model: str) -> Features:
        return self.features.refined_by(self.models[model].features)

    @property
    def blend_members(self) -> list[str]:
        return [name for name, model in self.models.items() if model.family != "blend"]

    @property
    def features_in_use(self) -> list[Features]:
        """The feature settings that some model really uses; the study's if none does."""
        fitted = [name for name in self.blend_members if not self.models[name].is_floor]
        settings = map(self.features_of, fitted)
        return list({one.model_dump_json(): one for one in settings}.values()) or [self.features]

    @property
    def files_to_predict(self) -> dict[str, Path]:
        return {file_stem(path): Path(path).expanduser() for path in self.predict}
