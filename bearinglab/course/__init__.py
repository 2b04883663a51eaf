"""The course around the tutorials: exercises that answer back, a case for each student, and its marking."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "assignment": ["make_cases", "save_answer"],
        "cases": ["case"],
        "marking": ["mark"],
        "tutor": ["check", "exercises", "given", "hint", "solution"],
    },
)
