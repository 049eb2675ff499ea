"""The modules that the bundle goes without."""

PRECOMPILED = "bpstudio.core.kernels.loops"

LEFT_OUT = [
    *(PRECOMPILED, "numba", "llvmlite", "bpstudio.estimators"),
    # Optional imports of our dependencies, which a developer's environment happens to satisfy.
    *("pandas", "sklearn", "statsmodels", "matplotlib", "onnxruntime"),
    *("pytest", "_pytest", "hypothesis", "mypy", "rich", "pygments", "narwhals"),
    *("setuptools", "tkinter", "readline", "pyqtgraph.examples"),
    *("torch", "cv2", "playwright", "openpyxl", "mkdocs", "jinja2", "yaml", "sympy"),
    "fsspec",
    # Parts of our dependencies that the studio never loads.
    *("scipy.stats", "scipy.signal", "scipy.integrate", "scipy.interpolate", "scipy.ndimage"),
    *("scipy.io", "scipy.cluster", "PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtDBus"),
    *("ssl", "_ssl", "_hashlib", "sqlite3", "_sqlite3"),  # hashlib has its own SHA-256
    *("onnx.backend", "pydoc_data", "xmlrpc", "pydantic.v1"),
    *("PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL.ImageTk"),
]
