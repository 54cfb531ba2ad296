"""Uses calc.wat as a library, through ctypes.

bootlift calc.wat -o libcalc.so
python3 host.py ./libcalc.so
"""

import ctypes
import sys

OK = 0
Log = ctypes.CFUNCTYPE(None, ctypes.c_uint32, ctypes.c_uint32)


class Imports(ctypes.Structure):
    """The header's `struct calc_imports`."""

    _fields_ = (("host__log", Log),)


def main() -> None:
    calc = ctypes.CDLL(sys.argv[1])
    calc.calc_message.restype = ctypes.c_char_p
    calc.calc_memory_range.restype = ctypes.c_void_p
    calc.calc_memory_range.argtypes = (ctypes.c_uint64, ctypes.c_uint64)

    def log(address: int, length: int) -> None:
        text = calc.calc_memory_range(address, length)
        if text:
            print("the module says:", ctypes.string_at(text, length).decode())
        else:
            calc.calc_trap()

    # This must live for as long as the module may call it.
    imports = Imports(host__log=Log(log))
    status = calc.calc_instantiate(ctypes.byref(imports))
    if status != OK:
        sys.exit(calc.calc_message(status).decode())

    for divisor in (0, 2):
        quotient = ctypes.c_uint32()
        status = calc.calc_call_divide(84, divisor, ctypes.byref(quotient))
        if status == OK:
            print(f"84 / {divisor} = {quotient.value}")
        else:
            print(f"84 / {divisor} traps: {calc.calc_message(status).decode()}")

    total = ctypes.c_uint64()
    ctypes.memmove(calc.calc_memory_range(100, 3), b"\1\2\3", 3)
    if calc.calc_call_sum(100, 103, ctypes.byref(total)) == OK:
        print(f"the sum is {total.value}")


if __name__ == "__main__":
    main()
