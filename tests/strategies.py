"""Inputs for property tests."""

from hypothesis import strategies as st

from tests.texts import PARTS

_piece = st.one_of(
    st.binary(max_size=40),
    st.text(max_size=40).map(str.encode),
    st.lists(st.sampled_from(b"ab\0\xff"), max_size=60).map(bytes),
    st.just(bytes(range(256))),
)
_repeated = st.builds(lambda piece, times: piece * times, _piece, st.integers(1, 40))
any_data = st.lists(_repeated, max_size=8).map(b"".join)
any_text = st.lists(st.one_of(st.sampled_from(PARTS), st.text(max_size=5))).map("".join)
