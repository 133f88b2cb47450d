import io
import os
import pickle
import shutil
import sys
import tarfile
from functools import partial
from pathlib import Path

import dask.array
import distributed
import fsspec
import joblib
import numcodecs
import numpy as np
import pytest
import smart_open
import zarr
from zarr.buffer import default_buffer_prototype
from zarr.core.array_spec import ArrayConfig, ArraySpec

import bpecompress as bpe
from bpecompress import integrations
from tests import samples
from tests.processes import run_python

pytestmark = pytest.mark.usefixtures("here")
CODEC = {"name": "bpecompress", "configuration": {"level": 4}}


@pytest.fixture(autouse=True)
def registered_twice():
    integrations.register()
    integrations.register()


def test_numcodecs():
    codec = numcodecs.get_codec({"id": "bpecompress", "level": 6})
    assert codec.get_config() == {"id": "bpecompress", "level": 6}
    values = np.asfortranarray(np.arange(6000).reshape(60, 100)).astype("M8[s]")
    out = np.empty_like(values)
    codec.decode(codec.encode(values), out)
    assert np.array_equal(out, values)
    with pytest.raises(bpe.OutputLimitError):
        codec.decode(codec.encode(values), bytearray(9))


@pytest.mark.parametrize(("version", "codec"), [(3, CODEC), (2, {"id": "bpecompress"})])
def test_zarr_finds_the_codec_with_no_import(here, version, codec):
    script = f"""
        import sys, numpy, zarr
        assert "bpecompress" not in sys.modules
        array = zarr.create_array(
            sys.argv[1], shape=9000, chunks=4000, dtype="i4", compressors={codec},
            zarr_format={version},
        )
        array[:] = numpy.arange(9000)
    """
    run_python(script, str(here / "z"))
    assert np.array_equal(zarr.open_array("z")[:], np.arange(9000))
    chunk = Path("z/c/0" if version == 3 else "z/0").read_bytes()
    assert bpe.decompress(chunk) == np.arange(4000, dtype="<i4").tobytes()


@pytest.mark.parametrize("version", [2, 3])
def test_a_numpy_integer_is_a_level(version):
    level = np.int64(5)
    codec = {"name": "bpecompress", "configuration": {"level": level}}
    codec = codec if version == 3 else {"id": "bpecompress", "level": level}
    array = zarr.create_array("z", shape=9, dtype="i4", compressors=codec, zarr_format=version)
    array[:] = 7
    back = zarr.open_array("z")
    assert back.compressors[0].level == 5 and list(back[:]) == [7] * 9


def test_zarr_codec_needs_no_event_loop():
    array = zarr.create_array("z", shape=900, dtype="u1", compressors=CODEC)
    (codec,), prototype = array.compressors, default_buffer_prototype()
    spec = ArraySpec((900,), array.metadata.data_type, 0, ArrayConfig.from_dict({}), prototype)
    packed = codec._encode_sync(prototype.buffer.from_bytes(raw := b"abc" * 300), spec)
    assert packed.to_bytes() == bpe.compress(raw, 4)
    assert codec._decode_sync(packed, spec).to_bytes() == raw
    if protocol := getattr(zarr.abc.codec, "SupportsSyncCodec", None):  # Early releases lack it.
        assert isinstance(codec, protocol)


def test_zarr_shards_and_strings():
    array = zarr.create_array(
        "z", shape=(99,), chunks=(9,), shards=(27,), dtype=str, compressors=CODEC
    )
    array[:] = np.array(words := [f"word {n}" * n for n in range(99)])
    assert list(zarr.open_array("z")[:]) == words


@pytest.mark.parametrize(
    "opener",
    [partial(fsspec.open, compression="infer"), smart_open.open],
    ids=["fsspec", "smart_open"],
)
def test_openers(opener):
    for mode, text in ("w", "one\n"), ("a", "two\n"):
        with opener("a.txt.bpe", mode, newline="\n") as file:
            file.write(text)
    assert bpe.decompress(Path("a.txt.bpe").read_bytes()) == b"one\ntwo\n"
    with opener("a.txt.bpe", "r") as file:
        assert list(file) == ["one\n", "two\n"]


@pytest.mark.parametrize(
    ("name", "compress"), [("a.bpe", 0), ("a.bpe", 9), ("a", "bpe"), ("a", ("bpe", 1))], ids=str
)
def test_joblib(name, compress):
    joblib.dump({"values": (values := np.arange(300_000))}, name, compress=compress)
    assert np.array_equal(joblib.load(name)["values"], values)
    stored = Path(name).read_bytes()
    level = {0: 6, 9: 9, "bpe": 6, ("bpe", 1): 1}[compress]
    assert stored == bpe.compress(bpe.decompress(stored), level)
    with pytest.raises(bpe.CorruptDataError):
        joblib.load(io.BytesIO(stored[: len(stored) // 2]))


def test_owners_are_ignored_on_a_system_without_them(monkeypatch):
    monkeypatch.setitem(sys.modules, "pwd", None)
    monkeypatch.setitem(sys.modules, "grp", None)
    os.makedirs("tree/deep")
    shutil.unpack_archive(shutil.make_archive("t", "bpetar", "tree", owner="a", group="b"), "back")
    assert os.listdir("back") == ["deep"]


def test_shutil():
    Path("tree/deep").mkdir(parents=True)
    Path("tree/deep/a").write_bytes(b"abc")
    os.link("tree/deep/a", "tree/deep/b")
    for _ in range(2):
        path = shutil.make_archive("tree/self", "bpetar", "tree")
    assert path.endswith("self.tar.bpe")
    for _ in range(2):
        shutil.unpack_archive(path, "back")
    assert os.listdir("back") == ["deep"] and Path("back/deep/a").read_bytes() == b"abc"
    Path(path).write_bytes(Path(path).read_bytes()[:-1])
    with pytest.raises(bpe.CorruptDataError):
        shutil.unpack_archive(path, "again")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", bpe.CorruptDataError),
        (b"plain text", bpe.CorruptDataError),
        (bpe.compress(bytes(10240))[:-1], bpe.CorruptDataError),
        (b"\x89BPE\x7f" + bytes(40), bpe.UnsupportedFormatError),
        (bpe.compress(b"no tar" * 99), tarfile.ReadError),
    ],
    ids=["empty", "foreign", "cut", "later", "not tar"],
)
def test_a_bad_archive_is_a_read_error(content, cause):
    Path("t.tar.bpe").write_bytes(content)
    with pytest.raises(shutil.ReadError) as caught:
        shutil.unpack_archive("t.tar.bpe", "back")
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert isinstance(error, cause) and error.errno is None
        assert str(caught.value.__cause__) in str(error)


@pytest.mark.parametrize("base_dir", [None, "deep", Path("deep")], ids=repr)
def test_root_dir_works_as_for_tar(here, monkeypatch, base_dir):
    Path("tree/deep").mkdir(parents=True)
    Path("tree/deep/a").touch()
    with tarfile.open(shutil.make_archive("plain", "tar", "tree", base_dir)) as archive:
        names = archive.getnames()
    with monkeypatch.context() as patch:
        if sys.version_info >= (3, 12):
            patch.setattr(os, "chdir", lambda folder: pytest.fail("the directory changed"))
        path = shutil.make_archive("tree/deep/self", "bpetar", Path("tree"), base_dir)
    assert path == str(here / "tree/deep/self.tar.bpe")
    with bpe.open(path) as file, tarfile.open(fileobj=file) as archive:
        assert archive.getnames() == names


def test_dask_on_two_worker_processes(here):
    def read_range(start, path=here / "big.bpe"):
        with bpe.open(path) as file:
            file.seek(start)
            return os.getpid(), file.read(3_000_001)

    data = samples.mixture(1 << 20) * 24
    Path("big.bpe").write_bytes(bpe.compress(data))
    values = dask.array.arange(400_000, chunks=50_000)
    array = zarr.create_array(
        here / "z", shape=400_000, chunks=50_000, dtype=int, compressors=CODEC
    )
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        dask.array.store(values, array, lock=False)
        assert (dask.array.from_zarr(here / "z") == values).all().compute()
        workers = list(client.nthreads())
        ranges = client.gather(
            [
                client.submit(read_range, start, workers=workers[number % 2])
                for number, start in enumerate(range(0, len(data), 3_000_001))
            ]
        )
    assert b"".join(part for _, part in ranges) == data
    assert len({pid for pid, _ in ranges} - {os.getpid()}) == 2


def test_the_codecs_default_to_level_6():
    codec = {"name": "bpecompress", "configuration": {}}
    array = zarr.create_array({}, shape=(9,), dtype="i4", compressors=codec)
    assert array.compressors[0].level == numcodecs.get_codec({"id": "bpecompress"}).level == 6
