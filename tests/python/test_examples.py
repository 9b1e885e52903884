"""The samples and the manual's code run, and check their own results."""

import re
import runpy

import pytest


@pytest.mark.parametrize("name", ["haversine", "black_scholes", "ndvi"])
def test_sample(name, root):
    runpy.run_path(str(root / "samples/python" / f"{name}.py"), run_name="__main__")


def test_the_manual(root, run_script):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (root / "docs/python.md").read_text(), re.M | re.S
    )
    assert blocks
    for block in blocks:
        run_script(block)
