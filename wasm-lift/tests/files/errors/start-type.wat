(module
  (func $start (param i32))
  (export "_start" (func $start)))
;; command
;; error: 3:4: `_start` must be a function of type () -> ()
