"""Kalta finds what repeats and what is unusual in time series, exactly, on any device.

>>> profile = kalta.matrix_profile(readings, window=48)
>>> profile.distance, profile.index
"""

import importlib as _importlib
import typing as _typing

from kalta import _core
from kalta import clustering as clustering
from kalta import dimensionality as dimensionality
from kalta import distances as distances
from kalta import features as features
from kalta import linalg as linalg
from kalta import normalization as normalization
from kalta import opencl as opencl
from kalta import polynomial as polynomial
from kalta import random as random
from kalta import regression as regression
from kalta import regularization as regularization
from kalta import statistics as statistics
from kalta._chains import Chains as Chains
from kalta._chains import anchored_chain as anchored_chain
from kalta._chains import chains as chains
from kalta._devices import Device as Device
from kalta._devices import DeviceInfo as DeviceInfo
from kalta._devices import available_backends as available_backends
from kalta._devices import current_backend as current_backend
from kalta._devices import current_device as current_device
from kalta._devices import describe as describe
from kalta._devices import device_count as device_count
from kalta._devices import list_devices as list_devices
from kalta._devices import memory_budget_gb as memory_budget_gb
from kalta._devices import set_backend as set_backend
from kalta._devices import set_device as set_device
from kalta._devices import set_memory_budget_gb as set_memory_budget_gb
from kalta._devices import why_unavailable as why_unavailable
from kalta._errors import DataWarning as DataWarning
from kalta._errors import DeviceError as DeviceError
from kalta._errors import DeviceUnavailable as DeviceUnavailable
from kalta._errors import Error as Error
from kalta._errors import InvalidArgument as InvalidArgument
from kalta._find import find_discords as find_discords
from kalta._find import find_motifs as find_motifs
from kalta._multichannel import MultichannelDiscords as MultichannelDiscords
from kalta._multichannel import MultichannelMotif as MultichannelMotif
from kalta._multichannel import MultichannelMotifs as MultichannelMotifs
from kalta._multichannel import MultichannelProfile as MultichannelProfile
from kalta._multichannel import mdl as mdl
from kalta._multichannel import multichannel_discords as multichannel_discords
from kalta._multichannel import multichannel_motifs as multichannel_motifs
from kalta._multichannel import multichannel_profile as multichannel_profile
from kalta._multichannel import subspace as subspace
from kalta._pan import PanDiscords as PanDiscords
from kalta._pan import PanProfile as PanProfile
from kalta._pan import pan_discords as pan_discords
from kalta._pan import pan_profile as pan_profile
from kalta._partition import ByAffinityDomain as ByAffinityDomain
from kalta._partition import ByCounts as ByCounts
from kalta._partition import ByNames as ByNames
from kalta._partition import Equally as Equally
from kalta._patterns import Discords as Discords
from kalta._patterns import Motif as Motif
from kalta._patterns import Motifs as Motifs
from kalta._patterns import WindowChoice as WindowChoice
from kalta._patterns import choose_window as choose_window
from kalta._patterns import discords as discords
from kalta._patterns import motifs as motifs
from kalta._profile import MatrixProfile as MatrixProfile
from kalta._profile import MutualProfiles as MutualProfiles
from kalta._profile import matrix_profile as matrix_profile
from kalta._profile import matrix_profiles as matrix_profiles
from kalta._profile import mutual_profiles as mutual_profiles
from kalta._read import Gap as Gap
from kalta._read import Inspection as Inspection
from kalta._read import SeriesSpan as SeriesSpan
from kalta._read import inspect as inspect
from kalta._read import read_table as read_table
from kalta._scan import Anomaly as Anomaly
from kalta._scan import ChannelRank as ChannelRank
from kalta._scan import Contributor as Contributor
from kalta._scan import RegimeChange as RegimeChange
from kalta._scan import ScanMotif as ScanMotif
from kalta._scan import ScanResult as ScanResult
from kalta._scan import Stretch as Stretch
from kalta._scan import scan as scan
from kalta._search import Matches as Matches
from kalta._search import distance_profile as distance_profile
from kalta._search import search as search
from kalta._segment import Segmentation as Segmentation
from kalta._segment import segment as segment
from kalta._streaming import StreamingProfile as StreamingProfile
from kalta._streaming import StreamNeighbors as StreamNeighbors
from kalta._summaries import ConsensusMotif as ConsensusMotif
from kalta._summaries import Snippets as Snippets
from kalta._summaries import consensus_motif as consensus_motif
from kalta._summaries import mpdist as mpdist
from kalta._summaries import snippets as snippets
from kalta._surrogates import surrogate as surrogate
from kalta._surrogates import surrogates as surrogates
from kalta._table import ColumnRole as ColumnRole
from kalta._table import Guess as Guess
from kalta._table import Table as Table
from kalta._tallies import MatrixSummary as MatrixSummary
from kalta._tallies import NeighborCounts as NeighborCounts
from kalta._tallies import SumProfile as SumProfile
from kalta._tallies import matrix_summary as matrix_summary
from kalta._tallies import neighbor_counts as neighbor_counts
from kalta._tallies import sum_profile as sum_profile
from kalta._watch import Watch as Watch
from kalta._watch import WatchEvent as WatchEvent

__version__: str = _core.version()

if _typing.TYPE_CHECKING:
    from kalta import sklearn as sklearn
else:

    def __getattr__(name: str) -> object:
        # It needs scikit-learn, which is an extra and slow to import.
        if name == "sklearn":
            return _importlib.import_module("kalta.sklearn")
        raise AttributeError(f"module 'kalta' has no attribute {name!r}")
