"""How a metric asks for summaries.

Metrics are coroutines. `await Counts(field)` pauses one until the engine has run every other
metric as far as it can go, and has filled all their requests in one pass. No event loop is used.
"""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterable, Sequence
from enum import IntEnum
from functools import partial, wraps
from typing import Any, ClassVar, Self

from synthcheck.columns.table import Batch, Fields

Filled = list[tuple["Summary[Any]", Any]]
"""Requests, each with its state for one batch."""
Work = Callable[[], Filled]


class Request[T]:
    """Something that the engine works out once, however many metrics ask for it."""

    def __await__(self) -> Generator[Any, Any, T]:
        answers: list[T] = yield (self,)
        return answers[0]


class Release(Request[None]):
    """Has the engine drop the `bulky` answers that it holds."""


class Budget(Request[int]):
    """Asks for the bytes that the run may use, to size its waves. No answer may depend on it."""


class Priority(IntEnum):
    """Decides which waiting requests the next pass fills. It affects speed, never an answer."""

    EARLY = 0
    """Reads only a few batches. It goes first, so that its dependants join the next full pass."""
    USUAL = 1
    LATE = 2
    """Costly. It goes last, so that all such requests are ready and can share one pass."""


class Summary[T](Request[T]):
    """A request for a fact about rows. Subclasses are frozen dataclasses that hold their fields.

    Any summary may be streamed, so a subclass must have `merge`, and `fill` or `divide`. That is
    checked when it is defined, unless it is a base for others and says `abstract=True`.
    """

    priority: ClassVar[Priority] = Priority.USUAL
    abstract: ClassVar[bool] = True

    def __init_subclass__(cls, abstract: bool = False) -> None:
        # ABCMeta would check only on instantiation, and slow down the planner's `isinstance`.
        super().__init_subclass__()
        cls.abstract = abstract
        missing = [n for n in dir(cls) if getattr(getattr(cls, n, 0), "__isabstractmethod__", 0)]
        bases = (base for base in cls.__mro__ if base is not Summary)
        if not any(vars(base).keys() & {"fill", "divide"} for base in bases):
            missing.append("fill or divide")
        if missing and not abstract:
            raise TypeError(f"{cls.__name__} cannot be streamed: define {', and '.join(missing)}.")

    @property
    def keys(self) -> tuple[Fields, ...]:
        """The keys to partition by: rows of any table with equal keys arrive in one batch."""
        return ()

    @property
    def splits(self) -> bool:
        """Whether a broadcast join will do: the last key's rows are split, the others repeated."""
        return False

    @property
    def bulky(self) -> bool:
        """Whether `in_waves` may drop the answer, which is then filled again if needed."""
        return False

    @property
    def weighted(self) -> bool:
        """Whether `fill` heeds `Batch.weights`, so that a shuffle may pool very many equal rows."""
        return False

    def fill(self, batch: Batch) -> T:
        """Summarise a batch. By default that goes through the subclass's `divide`."""
        states: list[T] = [state for work in self.divide([self], batch) for _, state in work()]
        return states[0]

    @abstractmethod
    def merge(self, first: T, second: T) -> T:
        """Give the summary of two batches together. It may reuse `first`."""

    def is_final(self, state: T) -> bool:
        """Tell whether further rows could not change the summary."""
        return False

    def conclude(self, state: T) -> T:
        """Give the answer once every row is in. It may drop what nobody will need."""
        return state

    @classmethod
    def divide(cls, requests: Sequence[Self], batch: Batch) -> Iterable[Work]:
        """Split the filling of many requests into pieces that threads can share."""
        return (partial(fill_one, request, batch) for request in requests)


def fill_one[T](request: Summary[T], batch: Batch) -> Filled:
    return [(request, request.fill(batch))]


class Additive[T](Summary[T], abstract=True):
    """A summary whose states merge by `+`."""

    def merge(self, first: T, second: T) -> T:
        return first + second  # type: ignore[operator]


class ShortCircuit[T](Summary[T | None], abstract=True):
    """A summary that can give up: once a state is None, the answer is None and reading stops."""

    def combine(self, first: T, second: T) -> T | None:
        """Merge two states, neither of which is None. By default they are added."""
        return first + second  # type: ignore[operator]

    def merge(self, first: T | None, second: T | None) -> T | None:
        return None if first is None or second is None else self.combine(first, second)

    def is_final(self, state: T | None) -> bool:
        return state is None


class Totals:
    """A base for dataclasses of counts, which add up attribute by attribute."""

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: n + getattr(other, name) for name, n in vars(self).items()})


class Call[T](Request[T]):
    """A call of a `shared` function. It has slots, as each pair of columns makes several."""

    __slots__ = ("args", "function")

    def __init__(
        self, function: Callable[..., Coroutine[Any, Any, T]], args: tuple[Any, ...]
    ) -> None:
        self.function, self.args = function, args


def shared[**P, T](function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Awaitable[T]]:
    """Make a coroutine function run once for each set of hashable, positional arguments."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
        assert not kwargs
        return Call(function, args)

    return call


class gather[T]:
    """Await several things in the same passes, and give their results in a list."""

    def __init__(self, awaitables: Iterable[Awaitable[T]]) -> None:
        self._awaitables = tuple(awaitables)

    def __await__(self) -> Generator[Any, Any, list[T]]:
        answers: list[T] = yield self._awaitables
        return answers


async def in_waves[T](waves: Iterable[Awaitable[Sequence[T]]]) -> list[T]:
    """Await parts of a large job one after another, so that only one part's tables are held."""
    answers: list[T] = []
    number = 0
    for number, wave in enumerate(waves):
        if number:
            await Release()
        answers += await wave
    if number:
        await Release()
    return answers


async def both[T, U](first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    """Await two things in the same passes."""
    answers: list[Any] = await gather([first, second])
    return answers[0], answers[1]
