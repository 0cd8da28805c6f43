"""Calls the tools of an OpenTitan checkout. Each runs in a process of its own."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from otbn_pqc import asm

#: What makes the tools of a 64-bit toolchain work on 32-bit code.
_RV32_OPTIONS = {"as": "-march=rv32i_zicsr", "ld": "-m elf32lriscv", "objcopy": "", "ar": ""}


class Referee:
    """The checkout at `root`, with `work` for the files that its tools write."""

    def __init__(self, root, work):
        self.root, self.work = Path(root), Path(work)
        self.otbn = self.root / "hw/ip/otbn"
        if not (self.otbn / "util/otbn_as.py").is_file():
            pytest.fail(f"{root} is not an OpenTitan checkout: it has no otbn_as.py")
        paths = [self.otbn / "util", self.otbn / "dv/otbnsim", self.root / "util", self.root]
        self.environment = {
            **os.environ,
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONPATH": os.pathsep.join([*map(str, paths), os.environ.get("PYTHONPATH", "")]),
        }

    def binutil(self, tool):
        """The path of RISC-V `as`, `ld`, `objcopy` or `ar`, set up for 32-bit code."""
        if chosen := os.environ.get(f"RV32_TOOL_{tool.upper()}"):
            return chosen
        if native := shutil.which(f"riscv32-unknown-elf-{tool}"):
            return native
        wide = shutil.which(f"riscv64-unknown-elf-{tool}")
        if not wide:
            pytest.fail(f"OpenTitan's tools need riscv32- or riscv64-unknown-elf-{tool} on PATH")
        wrapper = self.work / f"rv32-{tool}"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(wide)} {_RV32_OPTIONS[tool]} "$@"\n')
        wrapper.chmod(0o755)
        return str(wrapper)

    def tool(self, script, *arguments):
        """Run one of the checkout's build scripts, such as "util/otbn_build.py"."""
        tools = {f"RV32_TOOL_{tool.upper()}": self.binutil(tool) for tool in _RV32_OPTIONS}
        return self._python(self.root / script, *arguments, environment=tools)

    def assemble(self, name, source):
        """The image that otbn_as.py and otbn_ld.py make of flat assembly."""
        text, unit, elf = (self.work / f"{name}.{suffix}" for suffix in ("s", "o", "elf"))
        text.write_text(source, encoding="utf-8")
        self.tool("hw/ip/otbn/util/otbn_as.py", "-o", unit, text)
        self.tool(
            "hw/ip/otbn/util/otbn_ld.py", "-gc-sections", "-gc-keep-exported", "-o", elf, unit
        )
        return asm.load_elf(elf.read_bytes())

    def simulate(self, jobs):
        """Run each (image, {address: bytes}) on OpenTitan's simulator; see `outcome.py`."""
        request = [
            {
                "text": image.text.hex(),
                "dmem": [(at, data.hex()) for at, data in {0: image.data, **writes}.items()],
            }
            for image, writes in jobs
        ]
        driver = Path(__file__).with_name("iss_driver.py")
        return json.loads(self._python(driver, stdin=json.dumps(request)))

    def _python(self, script, *arguments, stdin="", environment=None):
        done = subprocess.run(
            [sys.executable, script, *arguments],
            input=stdin,
            env=self.environment | (environment or {}),
            cwd=self.work,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{script} failed:\n{done.stdout}{done.stderr}"
        return done.stdout
