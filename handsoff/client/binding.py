"""Makes an operation a method: blocking on `Relay` and `Leg`, awaited on their async twins."""

from collections.abc import Callable, Coroutine
from functools import partial, update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypeVar, overload

from handsoff.store.connection.drivers import AsyncDriver, Driver
from handsoff.store.steps import Steps

P = ParamSpec("P")
R = TypeVar("R")


class Blocking(Protocol):
    driver: Driver


class Awaited(Protocol):
    driver: AsyncDriver


class operation(Generic[P, R]):
    """The instance's `_run` gives the operation its first argument, and drives it."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[R]]) -> None:
        self.steps = steps
        update_wrapper(self, steps)  # type: ignore[arg-type]

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, instance: Awaited, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        return self if instance is None else partial(instance._run, self.steps)
