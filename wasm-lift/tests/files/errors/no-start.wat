(module (func (export "main")))
;; command
;; error: 1:2: no `_start` export: this is not a WASI command, so call it from a C program, or make a library of it with -c or -shared
