"""The real model, which the first run downloads."""

import json
import shutil
import threading

import numpy as np
import pytest
import torch
from drawings import backdrop, cat, placed
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file, save_file
from scenes import clutter, save

import motifind
from motifind.features.dino import MODEL, Dino
from motifind.features.fusion import unit


@pytest.fixture
def folder(tmp_path):
    assert Dino().name
    source = snapshot_download(MODEL, allow_patterns=["config.json", "model.safetensors"], local_files_only=True)
    return shutil.copytree(source, tmp_path / "model")


def test_tokens_lie_where_their_patches_are():
    left, right = backdrop(0), backdrop(1)
    placed(left, cat(0), (120, 120)), placed(right, cat(1), (360, 240))
    first, second = Dino()(left, 192), Dino()(right, 192)
    nose = np.hypot(*(first.xy - 120).T).argmin()
    best = (unit(second.descriptors) @ first.descriptors[nose]).argmax()
    assert np.hypot(*(second.xy[best] - (360, 240))) < 45


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3)])
def test_any_shape_of_picture_keeps_to_the_budget(shape):
    found = Dino()(np.zeros((*shape, 3), np.uint8), 20)
    assert 1 <= len(found) == len(found.descriptors) <= 20


def test_it_is_silent_and_leaves_the_thread_count_as_it_was(capfd, folder):
    before, inherited = torch.get_num_threads(), []
    motifind.discover([clutter(n, (60, 45)) for n in range(3)], features=Dino(folder), workers=2)
    (thread := threading.Thread(target=lambda: inherited.append(torch.get_num_threads()))).start()
    thread.join()
    assert [torch.get_num_threads(), *inherited] == [before, before]
    assert capfd.readouterr() == ("", "")


def test_an_index_knows_a_model_by_its_weights(folder, tmp_path):
    picture = save(clutter(0, (60, 45)), tmp_path / "a.png")
    motifind.Index(tmp_path / "index", features="dino").add(picture)
    assert motifind.Index(tmp_path / "index", features=f"dino={folder}").search(picture)[0].image == str(picture)
    weights = load_file(folder / "model.safetensors")
    save_file(weights | {"layernorm.bias": weights["layernorm.bias"] + 1}, folder / "model.safetensors")
    with pytest.raises(motifind.UsageError, match="built with the features dino"):
        motifind.Index(tmp_path / "index", features=Dino(folder.rename(tmp_path / "tuned"))).search(picture)


def test_a_folder_without_the_model_is_named(folder):
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(motifind.ExtractorError, match=f"Cannot load the model {folder}"):
        motifind.discover([clutter(0)], features=Dino(folder))
    (folder / "config.json").write_text(json.dumps({"model_type": "vit"}))
    with pytest.raises(motifind.ExtractorError, match="is a vit model"):
        motifind.discover([clutter(0)], features=Dino(folder))


def test_without_pytorch_it_gives_the_install_command(cli, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError")  # `python -m` looks in its own folder first
    picture = save(clutter(0), tmp_path / "a.jpg")
    [line] = cli("index", picture, "--index", "index", "--features", "dino", status=1).stderr.splitlines()
    assert "pip install" in line and "[deep]" in line
    assert not (tmp_path / "index").exists()
    assert cli("discover", picture, "--features", "sift,mser,colour", "--json").json["patterns"] == []
