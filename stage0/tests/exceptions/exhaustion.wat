;; See exhaustion.c. Both recursions need the most stack inside the runtime, so that is where it runs out.
(module
  (import "host" "throw" (func $throw))
  (import "host" "nothing" (func $nothing))
  (tag $tag (export "tag") (param i64 i64))
  (table $table 0 funcref)
  (elem declare func $throw_deeper)

  (func $throw_deeper (export "throw_deeper") (param i32)
    (block (try_table (catch_all 0) (call $throw)))
    (call $throw_deeper (local.get 0))
    (call $nothing))
  (func (export "nothing") (param i32) (call $nothing))

  (func $grow_deeper (export "grow_deeper") (param i32)
    (drop (table.grow $table (ref.func $throw_deeper) (i32.const 1)))
    (call $grow_deeper (local.get 0))
    (call $nothing))
  (func (export "last_is_null") (param i32) (result i32)
    (ref.is_null (table.get $table (i32.sub (table.size $table) (i32.const 1))))))
