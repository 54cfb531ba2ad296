(module
  (func
    i32.bogus))
;; error: 3:5: unknown operator or unexpected token
