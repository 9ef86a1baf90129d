"""Why a kernel was compiled again. The trace is of fixtures/traces/program/recompiles.py."""

import copy
import itertools
import re

import pytest
from trace_events import FOLDER, name_of, of_kind, read, write

TRACE = FOLDER / "recompiles.ndjson.gz"
MULTIPLE = [["tt.divisibility", 16]]


def recompiles(irlens, *args):
    return {each["name"]: each for each in irlens.json("launches", *args)["recompiles"]}


def causes(each):
    return {a["name"]: (a["changed"], a["intent"], a["variants"]) for a in each["arguments"]}


def compiled(irlens, tmp_path, variants):
    """What is said of one function with these variants, each some fields of its metadata."""
    model = of_kind(read(TRACE), "compilation", "storm")[0]
    events = []
    for index, fields in enumerate(variants):
        events.append(copy.deepcopy(model))
        events[-1]["payload"]["metadata"].update(fields, hash=f"{index:064x}")
    return recompiles(irlens, write(tmp_path, events)).get("storm")


def constants(**values):
    return {
        "src_signature": dict.fromkeys(values, "constexpr"),
        "src_constants": {f"({i},)": value for i, value in enumerate(values.values())},
        "src_attrs": {},
    }


def test_a_size_as_a_constant_is_a_storm(irlens):
    document = irlens.json("launches", TRACE, "--kernel", "storm")
    (storm,) = document["recompiles"]
    assert storm["storm"]
    assert causes(storm) == {"N": (["value"], "unbounded", 7)}
    values = [int(each["value"]) for each in storm["arguments"][0]["values"]]
    assert values == [n * 1024 - 16 for n in range(1, 9)]
    later = sum(kernel["compiles"]["microseconds"] for kernel in document["kernels"][1:])
    assert storm["avoidable"] == {"variants": 7, "microseconds": later}
    assert recompiles(irlens, TRACE, "--kernel", storm["hashes"][3]) == {"storm": storm}


def test_flags_dtypes_and_powers_of_two_are_meant(irlens):
    meant = recompiles(irlens, TRACE)["meant"]
    assert (meant["storm"], meant["avoidable"]["variants"]) == (False, 0)
    assert causes(meant) == {
        "BLOCK": (["value"], "meant", 6),
        "num_warps": (["value"], "meant", 1),
        "NEGATE": (["value"], "meant", 1),
        "bias": (["type"], "meant", 1),
        "x": (["type"], "meant", 1),
    }


def test_what_triton_specialises_unasked(irlens):
    unasked = recompiles(irlens, TRACE)["unasked"]
    assert not unasked["storm"]
    assert causes(unasked) == {
        "n": (["divisibility", "being_one", "type"], "incidental", 3),
        "strides[0]": (["being_one"], "incidental", 1),
        "x": (["divisibility"], "incidental", 1),
    }
    assert [v["example"] for v in unasked["arguments"][0]["values"]] == [16, None, 1 << 33, 17]


@pytest.mark.parametrize("lacking", ["nothing", "autotune"])
def test_what_the_autotuner_varies_is_left_out(irlens, tmp_path, lacking):
    events = [e for e in read(TRACE) if name_of(e) == "tuned" and e["event_type"] != lacking]
    tuned = recompiles(irlens, write(tmp_path, events))["tuned"]
    assert (tuned["cases"], causes(tuned)) == (2, {"N": (["value"], "meant", 2)})
    assert recompiles(irlens, FOLDER / "train.ndjson.gz").keys() == {"add"}


@pytest.mark.parametrize("name", ["meant", "unasked"])
def test_types_come_from_the_ir_where_a_trace_has_no_signature(irlens, tmp_path, name):
    events = of_kind(read(TRACE), "compilation", name)
    for event in events:
        del event["payload"]["metadata"]["src_signature"]
    assert causes(recompiles(irlens, write(tmp_path, events))[name]) == causes(
        recompiles(irlens, TRACE)[name]
    )


@pytest.mark.parametrize("aliases", [0, 1000])
def test_the_warps_asked_for_are_those_of_the_module(irlens, tmp_path, aliases):
    """Warp specialization raises the number in the metadata."""
    events = of_kind(read(TRACE), "compilation", "storm")[:2]
    payload = events[1]["payload"]
    payload["metadata"]["num_warps"] = 12
    before = '// "ttg.num-warps" = 12 : i32\n' + "#unused = loc(unknown)\n" * aliases
    module = 'module attributes {"ttg.num-warps" = 4 : i32} {\n}\n'
    payload["file_content"]["storm.ttgir"] = before + module
    assert causes(recompiles(irlens, write(tmp_path, events))["storm"]).keys() == {"N"}


def test_a_finding_counts_the_configs_of_each_needless_case(irlens, tmp_path):
    search = [e for e in read(TRACE) if name_of(e) == "tuned"]
    configs = of_kind(search, "compilation")[:2]
    events = []
    for index, (size, config) in enumerate(itertools.product(range(100, 900, 100), configs)):
        events.append(copy.deepcopy(config))
        metadata = events[-1]["payload"]["metadata"]
        metadata["src_constants"]["(1,)"] = size
        metadata["hash"] = f"{index:064x}"
        if index % 2:
            events.append(of_kind(search, "autotune")[0])
    findings = irlens.json("findings", write(tmp_path, events))["findings"]
    (title,) = (each["title"] for each in findings if each["kind"] == "recompiles")
    assert re.findall(r"\d+", title) == ["16", "2"]


@pytest.mark.parametrize(("wanted", "count"), [("strides[0]=16", 4), ("strides[1]=16", 0)])
def test_launches_are_chosen_by_an_item_of_a_tuple(irlens, wanted, count):
    assert len(irlens.json("launches", TRACE, "--args-list", wanted)["launches"]) == count


def test_arguments_that_change_together_each_account_for_it(irlens, tmp_path):
    sizes = itertools.product(range(100, 1300, 100), (False, True))
    variants = [constants(M=n, N=n + 1, B=1 << n.bit_length(), FLAG=flag) for n, flag in sizes]
    found = compiled(irlens, tmp_path, variants)
    assert {name: cause[2] for name, cause in causes(found).items()} == {
        "M": 18,
        "N": 18,
        "B": 4,
        "FLAG": 12,
    }
    assert (found["storm"], found["avoidable"]["variants"]) == (True, 24 - 5 * 2)


@pytest.mark.parametrize(
    ("values", "is_storm"),
    [
        ([1 << n for n in range(14)], False),
        ([64, 80, 96, 128], False),
        (["relu", "gelu", "silu", "tanh", "none", "elu", "mish"], False),
        (range(1, 13), True),
        ([n / 7 for n in range(1, 9)], True),
    ],
)
def test_which_constants_have_no_end(irlens, tmp_path, values, is_storm):
    assert compiled(irlens, tmp_path, [constants(N=n) for n in values])["storm"] == is_storm


@pytest.mark.parametrize("release", ["3.1", "3.2", "3.6"])
def test_several_odd_sizes_make_a_storm(irlens, tmp_path, release):
    def fields(flags):
        places = [i for i, flag in enumerate(flags) if flag]
        attrs = {
            "3.1": {"divisible_by_16": places, "equal_to_1": []},
            "3.2": {"arg_properties": {"tt.divisibility": places}, "cls": "AttrsDescriptor"},
            "3.6": {f"({i},)": MULTIPLE for i in places},
        }
        names = "012" if release == "3.1" else ("x", "N", "BLOCK")
        signature = dict.fromkeys(names, "i32")
        return {"src_attrs": attrs[release], "src_constants": {}, "src_signature": signature}

    found = compiled(irlens, tmp_path, map(fields, itertools.product((True, False), repeat=3)))
    assert found["storm"]
    assert causes(found) == dict.fromkeys(("x", "N", "BLOCK"), (["divisibility"], "incidental", 4))


def test_another_source_or_target_is_no_recompile(irlens, tmp_path):
    others = [{}, {"src_cache_key": "edited"}, {"arch": "sm80"}]
    assert not compiled(irlens, tmp_path, [constants(N=i) | more for i, more in enumerate(others)])
