"""Runs a command once for each file, and reports what those processes cost: each_file.py COMMAND... -- FILE..."""

import json
import os
import shutil
import sys
import time


def main() -> None:
    split = sys.argv.index("--")
    command, files = sys.argv[1:split], sys.argv[split + 1 :]
    tool, cpu, start = shutil.which(command[0]) or command[0], 0.0, time.perf_counter()
    for file in files:
        _, status, usage = os.wait4(os.posix_spawn(tool, [*command, file], os.environ), 0)
        if status != 0:
            sys.exit(f"{file} does not compile")
        cpu += usage.ru_utime + usage.ru_stime
    print(json.dumps({"cpu": cpu, "wall": time.perf_counter() - start}), file=sys.stderr)


if __name__ == "__main__":
    main()
