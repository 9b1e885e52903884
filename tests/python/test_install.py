"""pip installs the package into a clean environment, from each kind of source."""

import os
import subprocess
import venv

import pytest

CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
CHECK = """
    import pathlib, sys, numpy as np, ewise
    package = pathlib.Path(ewise.__file__).parent
    assert package.is_relative_to(sys.prefix)
    assert (package / "py.typed").exists() and "def tanh" in (package / "__init__.pyi").read_text()
    assert ewise.softshrink(np.float32([-2, 0.25])).tolist() == [-1.5, 0]
"""


@pytest.mark.parametrize("source", ["checkout", "wheel", "git"])
def test_install(source, root, tmp_path, run_script):
    if source == "git" and not (root / ".git").exists():
        pytest.skip("this source tree is not a git checkout")
    venv.create(tmp_path / "venv", with_pip=True, symlinks=True)
    python = tmp_path / "venv/bin/python"

    def pip(*arguments):
        subprocess.run([python, "-m", "pip", *arguments], cwd=tmp_path, env=CLEAN, check=True)

    if source == "wheel":
        pip("wheel", "--no-deps", root)
        pip(
            "install", *tmp_path.glob("ewise-*.whl"), "numpy==2.1.*"
        )  # older than it was built with
    else:
        pip("install", f"git+{root.as_uri()}" if source == "git" else root)
    run_script(CHECK, python, CLEAN)
