"""The analyses on kernels far larger than real ones, and on extreme shapes and constants."""

import re

import pytest
from explain import large_kernels as large


@pytest.mark.parametrize(
    ("shape", "count", "cause"),
    [
        (large.unrolled, 1000, "mask_bound"),
        (large.chain, 100, "offset_alignment"),
        (large.fan, 100, "offset_alignment"),
        (large.carried, 2000, "offset_alignment"),
        (large.nested, 400, "offset_alignment"),
        (large.loops, 200, "offset_alignment"),
        (large.arguments, 300, "base_alignment"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_every_access_gets_its_cause(irlens, shape, count, cause):
    text = shape(count)
    (kernel,) = irlens.json("explain", "-", stdin=large.as_ttgir(text, "gfx942"))["kernels"]
    assert len(kernel["accesses"]) == text.count("tt.load")
    for access in kernel["accesses"]:
        assert access["vector_bits"] == 32
        assert cause in [each["cause"] for each in access["causes"]]


def test_a_small_tensor_is_followed_through_any_number_of_branches(irlens):
    text = large.as_ttir(large.branches(40))
    text = text.replace("{tt.divisibility", "{tt.pointer_range = 32 : i32, tt.divisibility")
    options = ("--target", "gfx942", "--triton-version", "3.6")
    (kernel,) = irlens.json("explain", "-", *options, stdin=text)["kernels"]
    assert [access["buffer_op"] for access in kernel["accesses"]] == [True] * 40


def ways(access):
    return access["simulation"]["ways"]


def test_each_of_many_buffers_gets_a_proposal(irlens):
    document = irlens.json("layout", "-", stdin=large.as_ttgir(large.layouts(300), "sm90"))
    accesses = document["kernels"][0]["accesses"]
    conflicting = [access for access in accesses if ways(access) > 1]
    assert len(accesses) == 600
    assert len(conflicting) > 300
    assert all(access["proposals"][0]["ways"] < ways(access) for access in conflicting)


@pytest.mark.parametrize("target", ["sm90", "gfx942", "xpu"])
@pytest.mark.parametrize(
    ("extents", "constant"),
    [("0", 2**63 - 1), (str(2**62), -(2**63)), ("2x" * 15 + "1024", 2**31), ("?", 2**64)],
)
def test_extreme_shapes_and_constants_are_still_listed(irlens, target, extents, constant):
    text = large.as_ttir(large.unrolled(2)).replace("<1024x", f"<{extents}x")
    text = re.sub(r"dense<\d+>", f"dense<{constant}>", text)
    (kernel,) = irlens.json("explain", "-", "--target", target, stdin=text)["kernels"]
    assert [access["kind"] for access in kernel["accesses"]] == ["load", "load"]
    assert irlens.json("findings", "-", "--target", target, stdin=text)["judged_kernels"] == 1
