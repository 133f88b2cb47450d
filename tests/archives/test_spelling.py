"""Our headers, with `tarfile` as the oracle."""

import io
import tarfile

from hypothesis import example, given
from hypothesis import strategies as st

from bpecompress.archives.members import CHARACTER_DEVICE, FILE, FOLDER, SECOND, SYMLINK, Member
from bpecompress.archives.parsing import HeaderParser
from bpecompress.archives.spelling import headers_of

PLAIN = Member("a", FILE, "", "", "", 0, 0, 0o644, 0, 0, 0, 0)
# The lengths lie around those of the fields, and those at which a record's length gains a digit.
texts = st.builds(
    lambda start, length: start.ljust(length, "x"),
    st.sampled_from(["a", "é", "\udce9", "a\n=b"]),
    st.sampled_from([1, 32, 33, *range(85, 103), *range(985, 995)]),
)
numbers = st.sampled_from([0, 1, 8**7 - 1, 8**7, 8**11 - 1, 8**11])
times = st.builds(
    lambda seconds, sign, fraction: sign * (seconds * SECOND + fraction),
    numbers,
    st.sampled_from([1, -1]),
    st.sampled_from([0, 1, SECOND - 1]),
)


def assert_is_parsed_back(member):
    headers = headers_of(member)
    assert HeaderParser(io.BytesIO(headers)).parse()[0] == member._replace(header_size=len(headers))


@given(texts, texts, texts, numbers, numbers, times)
@example("a", "a", "a", 0, 0, 0)
def test_every_field_comes_back(name, link, owner, number, size, time):
    member = PLAIN._replace(name=name, user=owner, group=owner, uid=number, gid=number, mtime=time)
    assert_is_parsed_back(member._replace(size=size))
    assert_is_parsed_back(member._replace(kind=FOLDER))
    assert_is_parsed_back(member._replace(kind=SYMLINK, link=link))
    assert_is_parsed_back(member._replace(kind=CHARACTER_DEVICE, major=number, minor=size))


def test_a_member_that_fits_has_only_a_ustar_header():
    headers = headers_of(PLAIN._replace(name="n" * 100, size=8**11 - 1))
    info = tarfile.TarInfo.frombuf(headers, "ascii", "strict")
    assert (info.name, info.size, headers[257:265]) == ("n" * 100, 8**11 - 1, tarfile.POSIX_MAGIC)
