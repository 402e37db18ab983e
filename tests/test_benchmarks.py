"""The runner in benchmarks/, on a labelled folder of three pictures."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scenes import clutter, paste, photo, save

RUN = Path(__file__).parents[1] / "benchmarks" / "run.py"


def measured(folder, *words):
    subprocess.run([sys.executable, RUN, *words, "--json", folder / "figures.json"], check=True)
    return json.loads((folder / "figures.json").read_text())["rows"]


def test_a_generated_case_is_timed_at_two_sizes_and_judged(tmp_path):
    [row] = measured(tmp_path, "discover-few", "--interface", "python")
    assert (row["small"]["size"], row["large"]["size"]) == (2, 20)
    assert row["large"]["quality"]["pattern F1"] > 0.9
    assert row["growth"]["seconds"] == row["large"]["seconds"] / row["small"]["seconds"]
    assert 50 < row["large"]["megabytes"] < 2000


def test_a_labelled_folder_is_judged_by_its_labels(tmp_path):
    images, annotations = [], []
    for n in range(3):
        pixels = clutter(n)
        corners = paste(pixels, photo("astronaut"), (120 + 100 * n, 180))
        images.append({"id": n, "file_name": save(pixels, tmp_path / f"{n}.png").name})
        box = [*corners.min(0), *np.ptp(corners, axis=0)] if n else [330, 20, 130, 130]  # the first label is wrong
        annotations.append({"image_id": n, "category_id": 1, "bbox": box})
    (tmp_path / "coco.json").write_text(json.dumps({"images": images, "annotations": annotations}))
    rows = measured(tmp_path, "discover", "--folder", tmp_path, "--interface", "command", "--interface", "http")
    assert [row["interface"] for row in rows] == ["command", "http"]
    assert rows[0]["large"]["quality"] == {"pattern F1": pytest.approx(2 / 3)}
