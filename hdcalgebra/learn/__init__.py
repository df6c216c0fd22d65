"""Small immutable classifiers of hypervectors, with derived update rules. It loads no SymPy."""

from hdcalgebra.learn.adaptive import AdaptiveClassifier
from hdcalgebra.learn.averaging import CentroidClassifier, KalmanClassifier, StreamingClassifier
from hdcalgebra.learn.calibration import ConformalClassifier, calibrate_temperature
from hdcalgebra.learn.classifier import Classifier
from hdcalgebra.learn.encoder import ProjectionEncoder

__all__ = [
    "AdaptiveClassifier",
    "CentroidClassifier",
    "Classifier",
    "ConformalClassifier",
    "KalmanClassifier",
    "ProjectionEncoder",
    "StreamingClassifier",
    "calibrate_temperature",
]
