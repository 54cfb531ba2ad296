"""Links PostgreSQL's server from its objects, beside lld and mold. Each linker gets the same arguments."""

import subprocess
from functools import cache
from pathlib import Path

from contenders import BOOTLIFT
from measure import ROOT, WORK, Task
from row import Row, versus

FOLDER = WORK / "postgresql/objects"
LINKERS = {
    "bootlift": [str(FOLDER / "tools/ld")],
    "lld": ["ld.lld-19", "--threads=1"],
    "mold": ["mold", "--no-threads", "--no-fork"],
}
# Builds Debian's source package, and lists what its last step would link.
BUILD = """
"$1/scripts/projects" --fetch postgresql
cp -a "$1/target/projects/postgresql" tree
"$2" --link-tools tools
export PATH=$PWD/tools:$PATH CC=cc
cd tree
./configure --without-readline --without-zlib
cd src/backend
make generated-headers
make -j"$(nproc)" postgres
rm postgres
make -s postgres CC=echo | tr ' ' '\\n' | sed -n "s|.*\\.[oa]$|$PWD/&|p" >../../../list
"""


def of_gcc(name: str) -> Path:
    return Path(subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()).resolve()


@cache
def objects() -> Task:
    """It takes minutes, so another build of bootlift does not repeat it."""
    command = ["bash", "-ec", BUILD, "bash", str(ROOT), str(BOOTLIFT)]
    return Task("build postgresql, objects", command, product=FOLDER, fills_folder=True)


@cache
def link(linker: str, name: str) -> Task:
    """The arguments are those that gcc would give."""
    product = WORK / name / f"linked-{linker}"
    first, last = ["Scrt1.o", "crti.o", "crtbeginS.o"], ["crtendS.o", "crtn.o"]
    command = [*LINKERS[linker], "-m", "elf_x86_64", "-pie", "--eh-frame-hdr", "--hash-style=gnu", "-E"]
    command += ["-dynamic-linker", "/lib64/ld-linux-x86-64.so.2", "-o", str(product)]
    command += [*(str(of_gcc(file)) for file in first), f"@{FOLDER / 'list'}"]
    command += [f"-L{of_gcc(file).parent}" for file in ["libgcc.a", "libc.so"]]
    command += ["--as-needed", "-lm", "-lgcc", "-lc", *(str(of_gcc(file)) for file in last)]
    return Task(f"link {name}, {linker}", command, [objects()], product=product)


def linking_rows() -> list[Row]:
    def row(peer: str) -> Row:
        pairing = versus(link, "bootlift", peer)
        return Row("linking", "Linking PostgreSQL's server", peer, pairing, ["postgresql"], 1)

    return [row("lld"), row("mold")]
