import os
import subprocess
import sys

from scenes import clutter, save


def imported(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True)
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_help_loads_no_compiler_and_no_arrays():
    modules = imported("-m", "motifind", "--help")
    assert "click" in modules
    assert not modules & {"numba", "llvmlite", "numpy", "cv2"}


def test_a_jpeg_loads_no_other_decoder_and_no_other_features(tmp_path):
    modules = imported("-m", "motifind", "discover", save(clutter(0), tmp_path / "a.jpg"), "--json")
    assert "PIL" in modules
    assert not modules & {"av", "pypdfium2", "pillow_heif", "skimage", "torch", "motifind.likeness"}


def test_it_runs_with_nowhere_to_write(tmp_path):
    (home := tmp_path / "home").touch()  # nothing can be made under a file, even by root
    nowhere = {name: str(home / name) for name in ("HOME", "XDG_CACHE_HOME", "PYTHONPYCACHEPREFIX")}
    code = "import motifind, numpy; print(len(motifind.extract(numpy.random.rand(64, 64)).xy))"
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | nowhere, capture_output=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 0
    assert list(tmp_path.iterdir()) == [home]


def test_a_missing_extra_gives_its_install_command(cli, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")  # `python -m` looks in its own folder first
    done = cli("discover", save(clutter(0), tmp_path / "a.jpg"), "--cluster", "unused", status=1)
    [line] = done.stderr.splitlines()
    assert "pip install" in line and "[cluster]" in line
