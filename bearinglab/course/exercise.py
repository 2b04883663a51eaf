"""The two kinds of exercise: a `Question` is answered with a value, and a `Task` with a function."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import combinations
from math import prod
from textwrap import dedent
from typing import Any

import numpy as np

from bearinglab.course.answers import brief, factor, is_blank, numbers, same
from bearinglab.course.feedback import Feedback

BLANK = Feedback("blank", "Not answered yet.")


@dataclass(frozen=True, kw_only=True)
class Exercise(ABC):
    """`mistakes` maps what to tell a student to the answer that they would give, of the same kind as `solution`.

    `explanation` goes with the worked solution, and with a right answer. `tolerance` is a share of the right value.
    `judge` turns an answer into what is compared, where several are right; it may raise a `ValueError` that says what
    form an answer takes. `given` makes any data whose making would give the answer away.
    """

    solution: Any
    mistakes: Mapping[str, Any]
    hints: Sequence[str]
    explanation: str
    tolerance: float = 1e-3
    judge: Callable[[Any], Any] = lambda answer: answer
    given: Callable[[], Any] | None = None

    @abstractmethod
    def check(self, answer: Any) -> Feedback:
        """What to say to this answer. No answer, however wrong, raises an error."""

    @abstractmethod
    def worked(self) -> str:
        """The solution, as Python."""

    def _right(self) -> Feedback:
        return Feedback("right", f"Right. {self.explanation}")


@dataclass(frozen=True, kw_only=True)
class Question(Exercise):
    """Answered with a word, a number or a few numbers."""

    def check(self, answer: Any) -> Feedback:
        if is_blank(answer):
            return BLANK
        try:
            got = self.judge(answer)
        except ValueError as error:
            return Feedback("wrong", str(error))
        expected = self.judge(self.solution)
        if same(got, expected, self.tolerance):
            return self._right()
        for mistake, mistaken in self.mistakes.items():
            if same(got, self.judge(mistaken), self.tolerance):
                return _named(mistake)
        return Feedback("wrong", _misshapen(got, expected) or f"It is not {brief(answer)}.")

    def worked(self) -> str:
        return f"answer = {self.solution!r}"


@dataclass(frozen=True, kw_only=True)
class Task(Exercise):
    """Answered with a function, which is called with each tuple of arguments that `trials` makes from a generator."""

    trials: Callable[[np.random.Generator], Sequence[tuple[Any, ...]]]

    def check(self, answer: Any) -> Feedback:
        if is_blank(answer):
            return BLANK
        if not callable(answer):
            return Feedback("wrong", "Give the check your function itself: its name, with no brackets after it.")
        trials, got = self.trials(np.random.default_rng(0)), []
        with np.errstate(all="ignore"):
            for arguments in trials:
                try:
                    if is_blank(value := answer(*deepcopy(arguments))):
                        return Feedback("blank", "Not answered yet: the function does not return a value.")
                    got.append(self.judge(value))
                except NotImplementedError:
                    return BLANK
                except Exception as error:  # the student's, so it is the feedback
                    return Feedback("wrong", f"{self._call(arguments)} raised {_describe(error, answer)}")
            return self._compare(got, trials)

    def worked(self) -> str:
        return dedent(inspect.getsource(self.solution)).strip()

    def _compare(self, got: list[Any], trials: Sequence[tuple[Any, ...]]) -> Feedback:
        def results(function: Callable[..., Any]) -> list[Any]:
            return [self.judge(function(*deepcopy(arguments))) for arguments in trials]

        def agrees(others: list[Any]) -> list[bool]:
            return [same(value, other, self.tolerance) for value, other in zip(got, others, strict=True)]

        expected = results(self.solution)
        if all(passed := agrees(expected)):
            return self._right()
        mistaken = {mistake: results(function) for mistake, function in self.mistakes.items()}
        made = [mistake for mistake, values in mistaken.items() if all(agrees(values))][:1]
        if made := made or self._together(got, expected, mistaken):
            return _named(*made)
        if all(agrees([got[0]] * len(got))):
            return Feedback("wrong", f"The function returns {brief(got[0])} whatever it is given. Use its arguments.")
        if scale := factor(got, expected, self.tolerance):
            return Feedback("wrong", f"Every result is {scale:.4g} times what it should be. Look for that factor.")
        at = passed.index(False)
        why = _misshapen(got[at], expected[at]) or _difference(got[at], expected[at])
        return Feedback("wrong", f"{sum(passed)} of {len(passed)} trials pass. Try {self._call(trials[at])}. {why}")

    def _together(self, got: list[Any], expected: list[Any], mistaken: dict[str, list[Any]]) -> list[str]:
        """Mistakes that only scale the result, such as rpm for Hz, can be recognised on top of any other."""
        scales = {name: k for name, values in mistaken.items() if (k := factor(values, expected, self.tolerance))}
        left_over = {name: factor(got, values, self.tolerance) for name, values in mistaken.items()}
        for others in [*combinations(scales, 1), *combinations(scales, 2)]:
            wanted = prod(scales[name] for name in others)
            for mistake, scale in left_over.items():
                if scale and mistake not in others and same(scale, wanted, self.tolerance):
                    return [mistake, *others]
        return []

    def _call(self, arguments: tuple[Any, ...]) -> str:
        named = inspect.signature(self.solution).bind(*arguments).arguments
        return f"{self.solution.__name__}({', '.join(f'{name}={brief(value)}' for name, value in named.items())})"


def _named(*mistakes: str) -> Feedback:
    return Feedback("wrong", " Also: ".join(mistakes), mistakes)


def _describe(error: Exception, function: Callable[..., Any]) -> str:
    """The error, and the line of the student's function at which it arose."""
    text, inside = f"{type(error).__name__}: {error}", error.__traceback__ and error.__traceback__.tb_next
    if inside and inside.tb_frame.f_code is getattr(function, "__code__", None):
        text += f" (line {inside.tb_lineno - inside.tb_frame.f_code.co_firstlineno + 1} of the function)"
    return text.rstrip(".") + "."


def _misshapen(value: Any, expected: Any) -> str:
    got, wanted = numbers(value), numbers(expected)
    if wanted is None or (got is not None and got.shape == wanted.shape):
        return ""
    form = f"an array of shape {wanted.shape}" if wanted.ndim else "one number"
    return f"The answer should be {form}, not {brief(value)}."


def _difference(value: Any, expected: Any) -> str:
    got, wanted = numbers(value), numbers(expected)
    if got is None or wanted is None or got.ndim == 0:
        return f"It gives {brief(value)}, and should give {brief(expected)}."
    worst = np.unravel_index(np.abs(got - wanted).argmax(), got.shape)
    return f"Entry {list(map(int, worst))} is {brief(got[worst])}, and should be {brief(wanted[worst])}."
