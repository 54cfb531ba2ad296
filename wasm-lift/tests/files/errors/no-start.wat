(module (func (export "main")))
;; command
;; error: 1:2: no `_start` export: this is not a WASI command, so it needs a C program to call it
