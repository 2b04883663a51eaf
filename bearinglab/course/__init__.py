"""The course around the tutorials: exercises that answer back."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"tutor": ["check", "exercises", "given", "hint", "solution"]}
)
