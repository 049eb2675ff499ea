"""Settings are declared once; the forms, the flags and the saved files are made from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bpstudio.errors import StudioError
from bpstudio.limits import Limit


def setting(
    default: Any,
    title: str,
    help: str,
    *,
    advanced: bool = False,
    limit: Limit | None = None,
    **bounds: Any,
) -> Any:
    """Declare a field. `bounds` are pydantic's ge, gt, le and lt. A `limit` is le with advice."""
    bounds |= {"le": limit.most} if limit else {}
    field = Field(
        default, title=title, description=help, json_schema_extra={"advanced": advanced}, **bounds
    )
    field.metadata += [limit] if limit else []
    return field


@dataclass(frozen=True)
class Declaration:
    """What a form or a flag needs to know about one setting."""

    name: str
    title: str
    help: str
    advanced: bool
    default: Any
    kind: type  # bool, int, float, str or tuple
    choices: tuple[str, ...]
    minimum: float | None
    maximum: float | None
    words: tuple[str, ...] = ()  # what a number may be replaced by, such as "auto"


class Settings(BaseModel):
    """An immutable group of checked values, each declared with `setting`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Build from a user's values, with an error that a user can act on."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "must")
            if not problem["loc"]:
                raise StudioError(reason) from None
            if problem["type"] == "less_than_equal":
                for limit in cls.model_fields[str(problem["loc"][0])].metadata:
                    if isinstance(limit, Limit):
                        limit.check(int(problem["input"]), "This request")
            reason = reason.partition(", unable to")[0].partition(", got ")[0]
            name = str(problem["loc"][0]).replace("_", "-")
            declared = {each.name: each.words for each in cls.declarations()}
            reason = " or ".join((reason, *declared.get(str(problem["loc"][0]), ())))
            raise StudioError(f"{name} {reason}, not {problem['input']!r}.") from None

    def changed(self, **values: Any) -> Self:
        return self.of(**{**dict(self), **values})

    @classmethod
    def declarations(cls) -> Iterator[Declaration]:
        for name, field in cls.model_fields.items():
            if not isinstance(field.json_schema_extra, dict):
                continue
            kind: Any = field.annotation
            words: tuple[str, ...] = ()
            if get_origin(kind) in (Union, UnionType):
                others = get_args(kind)[1:]
                words = tuple(w for o in others if get_origin(o) is Literal for w in get_args(o))
                kind = next(option for option in get_args(kind) if option is not NoneType)
            choices = get_args(kind) if get_origin(kind) is Literal else ()
            limits = field.metadata
            if get_origin(kind) is Annotated:  # beside words, the number holds its own bounds
                kind, number = get_args(kind)
                limits = number.metadata
            bounds = {
                key: getattr(bound, key)
                for bound in limits
                for key in ("ge", "gt", "le", "lt")
                if hasattr(bound, key)
            }
            yield Declaration(
                name=name,
                title=field.title or name,
                help=field.description or "",
                advanced=bool(field.json_schema_extra["advanced"]),
                default=field.default,
                kind=str if choices else get_origin(kind) or kind,
                choices=choices,
                minimum=bounds.get("ge", bounds.get("gt")),
                maximum=bounds.get("le", bounds.get("lt")),
                words=words,
            )
