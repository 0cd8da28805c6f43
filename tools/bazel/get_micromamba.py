"""Install conda-forge's micromamba into the folder given as the argument. Internal.

./bazelw runs this with the user's Python, which needs pip but not venv.
"""

import asyncio
import importlib
import subprocess
import sys
import tempfile

RATTLER = "py-rattler==0.30.0"


async def install(prefix: str) -> None:
    """Solve and install with rattler, a conda client that pip can fetch."""
    rattler = importlib.import_module("rattler")
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["micromamba>=2,<3"], virtual_packages=system)
    await rattler.install(records, prefix, show_progress=False)


def main(prefix: str) -> None:
    """Fetch rattler into a temporary folder, and use it once."""
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, RATTLER]
        if subprocess.run(pip, check=False).returncode:
            sys.exit("Could not fetch py-rattler. Install pip for python3, or micromamba.")
        sys.path.insert(0, folder)
        asyncio.run(install(prefix))


if __name__ == "__main__":
    main(sys.argv[1])
