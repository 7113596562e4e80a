"""The scaling methods, as estimators in the style of scikit-learn and by name."""

import lazy_loader

# The names are listed in __init__.pyi. Each loads on first use, with the libraries that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
