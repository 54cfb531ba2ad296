//! Tests of the whole compiler, which run the code that it generates. One binary keeps the build quick.

mod libc;
mod support;
