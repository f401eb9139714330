"""Federated Q-learning on tabular MDPs, after Woo, Joshi and Chi (JMLR 26(26), 2025).

The names in `__all__` and in `fedq_core.plots` are public. All other modules are internal.
"""

import lazy_loader

# Each name in __init__.pyi is imported at its first use, so that a command starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
