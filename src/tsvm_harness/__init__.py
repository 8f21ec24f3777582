"""Transductive SVMs for a few labelled rows and many unlabelled ones.

Only the names in ``__all__``, which ``__init__.pyi`` lists, are public. They load on first use, so the command
starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
