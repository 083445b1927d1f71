"""Data survives the wire unchanged, and hostile bytes give WireError and nothing else."""

import struct
from collections import Counter, deque, namedtuple
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.values.outcome import Handle, Outcome, Raised
from grader.values.wire import MAX_BYTES, MAX_DEPTH, MAX_ITEMS, WireError, decode, encode

keys = st.none() | st.booleans() | st.integers() | st.text() | st.binary()
leaves = (
    keys
    | st.floats(allow_nan=False)
    | st.complex_numbers(allow_nan=False)
    | st.fractions()
    | st.decimals(allow_nan=False)
    | st.dates()
    | st.datetimes()
    | st.timedeltas()
    | st.sets(keys)
    | st.frozensets(keys)
)
data = st.recursive(
    leaves, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner)
)
FRAME = pd.DataFrame(
    {
        "n": [1, 2, 3],
        "text": ["機率", None, "x"],
        "when": pd.to_datetime(["2030-01-01", None, "2030-01-03"]),
        "kind": pd.Categorical(["b", "a", "b"], ordered=True),
        "maybe": pd.array([1, None, 3], dtype="Int64"),
        "band": pd.cut([1, 5, 9], [0, 4, 10]),
        "month": pd.period_range("2030-01", periods=3, freq="M"),
    }
)
SAMPLES = [
    Outcome([1.5, np.arange(6).reshape(2, 3)], Raised(("E",), "m", (("f", 1, "g"),)), "p", (0, "x")),
    {"a": {1, 2}, "b": range(3), "c": np.array(["é", "x"]), "d": np.array([None, 1]), "e": Handle(1, "k")},
    [Counter("aab"), deque([1], 3), namedtuple("P", "x y")(1, 2), np.random.default_rng(0), np.float32(1)],
    FRAME,
]


@given(data)
def test_data_comes_back_equal_and_of_the_same_type(value):
    back = decode(encode(value))
    assert back == value
    assert type(back) is type(value)


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_keep_their_dtype_shape_and_bits(array):
    back = decode(encode(array.T))
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())
    assert back.flags.writeable


@pytest.mark.parametrize("frame", [FRAME, FRAME.set_index(["kind", "n"]), FRAME.iloc[:0], FRAME[["n", "n"]]])
def test_frames_keep_labels_and_dtypes(frame):
    pd.testing.assert_frame_equal(decode(encode(frame)), frame)


def test_a_subclass_leaves_its_own_equality_behind():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert decode(encode(Agreeable(1))) != 2


def test_a_generator_tells_nothing_of_its_own_stream_and_is_not_advanced():
    rng = np.random.default_rng(7)
    first, second = decode(encode(rng)), decode(encode(rng))
    assert first.random() == second.random() != np.random.default_rng(7).random() == rng.random()


def test_an_object_is_not_data():
    with pytest.raises(WireError, match="not data"):
        encode([object()])


def count(tag, n):
    return tag + struct.pack("<I", n)


def array_header(text):
    return count(b"a", len(text)) + text


@pytest.mark.parametrize(
    "message",
    [
        count(b"l", 1) * (MAX_DEPTH + 1) + b"N",
        count(b"l", MAX_ITEMS + 1),
        count(b"s", 2**31),
        array_header(b"|O8 1") + bytes(8),
        array_header(b"<f8 0 1000000000000"),
        array_header(b"<f8 -1"),
        array_header(b"<U1 1") + b"\xff" * 4,
        encode([range(10**7)] * 1).replace(count(b"l", 1), count(b"l", 3)) + encode(range(10**7)) * 2,
        b"\x80\x04N.",  # a pickle
        b"NN",
    ],
    ids=range(10),
)
def test_bombs_and_junk_are_refused(message):
    with pytest.raises(WireError):
        decode(message)


def test_a_cycle_or_a_huge_value_cannot_be_sent():
    cycle = []
    cycle.append(cycle)
    for value in (cycle, np.broadcast_to(0.0, MAX_BYTES)):
        with pytest.raises(WireError):
            encode(value)


@settings(max_examples=1500)
@given(st.sampled_from([encode(sample) for sample in SAMPLES]), st.randoms(use_true_random=False))
def test_damaged_messages_give_a_value_or_a_wire_error(message, random):
    damaged = bytearray(message)
    for _ in range(random.randint(1, 3)):
        at, source = random.randrange(len(damaged)), random.randrange(len(message))
        patch = random.choice([bytes([random.randrange(256)]), message[source : source + 9], b""])
        damaged[at : at + random.choice([0, 1, len(patch)])] = patch
    with suppress(WireError):
        decode(bytes(damaged))
    assert encode(decode(message)).startswith(message[:5])  # and the decoder is none the worse
