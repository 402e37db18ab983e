"""Array files of the right length and the wrong bytes, and files that a writer has taken from under a worker."""

import json
import pickle
import shutil

import pytest
from indexes import album, array_files

import motifind
from motifind.storage import arrays, snapshot


def alter(path, key, change):
    """Change the second half of an array's bytes."""
    content = bytearray(path.read_bytes())
    start = 8 + int.from_bytes(content[:8], "little")
    offset = start + json.loads(content[8:start])["arrays"][key][2]
    size = arrays.ArrayFile(path.parent.parent, path.name)[key].nbytes
    part = slice(offset + size // 2, offset + size)
    content[part] = change(content[part])
    path.write_bytes(content)


def zeroed(part):
    return bytes(len(part))


def flipped(part):
    return bytes(byte ^ 0xFF for byte in part)


@pytest.mark.parametrize(
    ("kind", "key", "change"),
    [
        *(("postings", key, change) for key in ("starts", "members") for change in (zeroed, flipped)),
        *(("segment", "starts", change) for change in (zeroed, flipped)),
        ("vocabulary", "centres", flipped),
    ],
)
def test_altered_bytes_that_would_lead_a_kernel_astray_are_refused(index, photos, kind, key, change):
    alter(array_files(index, kind)[0], key, change)
    with pytest.raises(motifind.StorageError, match=f"is damaged .bytes of {kind}"):
        motifind.Index(index.path).search(photos[0])


@pytest.mark.parametrize(("key", "change"), [("rows", flipped), ("slots", flipped), ("counts", zeroed)])
def test_altered_postings_of_the_papers_method_are_refused(photos, tmp_path, key, change):
    (index := motifind.Index(tmp_path / "paper", method="paper")).add(photos)
    alter(array_files(index, "postings")[0], key, change)
    with pytest.raises(motifind.StorageError, match="is damaged"):
        motifind.Index(index.path).search(photos[0])


@pytest.mark.parametrize("key", ["codes", "poses", "colours", "rarity"])
def test_altered_descriptions_spoil_only_their_own_pictures(index, photos, key):
    alter(array_files(index, "segment")[0], key, zeroed)
    assert motifind.Index(index.path).search(photos[0])[0].image == str(photos[0])


def test_an_altered_header_is_refused(index, photos):
    [path] = array_files(index, "postings")
    path.write_bytes(path.read_bytes().replace(b'"<u4"', b'"<u2"', 1))
    with pytest.raises(motifind.StorageError, match="is damaged"):
        motifind.Index(index.path).search(photos[0])


def test_a_worker_tells_an_update_and_an_unshared_folder_from_damage(index, tmp_path):
    sent = pickle.dumps(snapshot.load(index.path).shelves[0].postings)
    album(tmp_path / "photos", range(4, 16))
    index.add()
    with pytest.raises(motifind.StorageError, match=r"was updated while .* run again"):
        dict(pickle.loads(sent))
    shutil.rmtree(index.path)
    with pytest.raises(motifind.StorageError, match="share its folder"):
        dict(pickle.loads(sent))
