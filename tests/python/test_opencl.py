"""Contexts, accelerators, extension functions and reference counts."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest

import kalta
from kalta import opencl

# It runs in a process of its own, whose loader sees the test driver in place of the real ones.
WITH_TEST_DRIVER = """
import kalta, pytest
from kalta.opencl import Accelerator, Context, MotionEstimation, platforms

modern = next(each for each in platforms() if each.name == "Modern")
context, motion = modern.create_context(), MotionEstimation("4x4", "half", search_radius="16x12")
assert Accelerator.is_supported(context)
unit = Accelerator(context, motion)
assert (unit.type(), unit.motion_estimation()) == (0, motion)
assert list(unit.descriptor()[::4]) == [2, 1, 0, 5]
assert (unit.context(), unit.platform()) == (context, modern)
adopted = Accelerator.from_handle(modern, unit.retain(), adopt=True)
assert (adopted, unit.reference_count()) == (unit, 2)
del adopted
assert unit.reference_count() == 1
with pytest.raises(kalta.DeviceError, match="CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL"):
    Accelerator(context, b"")
with pytest.raises(kalta.DeviceError, match="CL_INVALID_OPERATION"):
    Accelerator(Context(modern.devices()[:1]))

part = modern.devices()[0].partition_raw([0x1086, 2])[0]
assert (part.compute_units, part.reference_count()) == (2, 1)
shared = part.from_handle(part.handle)
assert (shared, part.reference_count()) == (part, 2)
"""


@pytest.fixture
def root():
    if not os.environ.get("CI") and (reason := kalta.why_unavailable("opencl")):
        pytest.skip(reason)
    return opencl.compute_device("opencl:0")


def test_a_context_counts_its_references(root):
    context = opencl.Context([root], on_error=print)
    assert (context.devices(), context.platform()) == ([root], root.platform())
    before = context.reference_count()
    shared = opencl.Context.from_handle(context.handle)
    adopted = opencl.Context.from_handle(context.retain(), adopt=True)
    assert {shared, adopted} == {context}
    assert context.reference_count() == before + 2
    del shared, adopted
    assert context.reference_count() == before
    assert root in root.platform().create_context().devices()


def test_an_extension_function_can_be_called(root):
    platform, count = opencl.Platform.from_handle(root.platform().handle), ctypes.c_uint()
    prototype = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint, ctypes.c_void_p, ctypes.c_void_p)
    assert platform.function("clIcdGetPlatformIDsKHR", prototype)(0, None, ctypes.byref(count)) == 0
    assert count.value >= 1
    assert platform.function("clNoSuchFunction") is None


def test_refusals(root):
    with pytest.raises(TypeError, match="ComputeDevice"):
        opencl.Context(["opencl:0"])
    with pytest.raises(kalta.InvalidArgument):
        opencl.Context.from_handle(0)
    with pytest.raises(kalta.InvalidArgument, match="16x16"):
        bytes(opencl.MotionEstimation("3x3"))


def test_accelerators_and_sub_devices_of_the_test_driver():
    driver = Path(kalta._core.__file__).with_name("lib") / "libkalta_test_driver.so"
    if not driver.exists():
        pytest.skip("the C++ tests are not built")
    loader = {"OCL_ICD_VENDORS": str(driver), "OCL_ICD_FILENAMES": str(driver)}
    subprocess.run([sys.executable, "-c", WITH_TEST_DRIVER], env=os.environ | loader, check=True)
