import os

import pytest
from khiva_abi import Khiva

BACKENDS = {"cpu": 1, "opencl": 4, "cuda": 2}


@pytest.fixture
def khiva():
    """The library, on the CPU. The current device is the process's, so it is reset afterwards."""
    library = Khiva()
    library.set_backend(BACKENDS["cpu"])
    yield library
    library.set_backend(0)


@pytest.fixture(params=BACKENDS)
def anywhere(request, khiva):
    """The library, on each back end in turn. CI must have OpenCL."""
    code = BACKENDS[request.param]
    required = request.param == "cpu" or (request.param == "opencl" and os.environ.get("CI"))
    if not required and not khiva.get_backends() & code:
        pytest.skip(f"no {request.param} device")
    khiva.set_backend(code)
    return khiva
