"""Kalta finds what repeats and what is unusual in time series, exactly, on any device.

>>> profile = kalta.matrix_profile(readings, window=48)
>>> profile.distance, profile.index
"""

from kalta import _core
from kalta import random as random
from kalta._devices import Device as Device
from kalta._errors import DeviceError as DeviceError
from kalta._errors import DeviceUnavailable as DeviceUnavailable
from kalta._errors import Error as Error
from kalta._errors import InvalidArgument as InvalidArgument
from kalta._profile import MatrixProfile as MatrixProfile
from kalta._profile import matrix_profile as matrix_profile
from kalta._surrogates import surrogate as surrogate
from kalta._surrogates import surrogates as surrogates

__version__: str = _core.version()
