//! What Rust's standard library asks of a linker: thread-locals, unwinding, and debug information for backtraces.

#[unsafe(no_mangle)]
pub extern "C" fn answer() -> i32 {
    std::thread::spawn(|| answer::answer!()).join().unwrap_or(0)
}

#[test]
fn a_thread_answers() {
    assert_eq!(answer(), 42);
}

#[test]
fn a_panic_is_caught() {
    assert!(std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err());
}

#[test]
fn a_backtrace_has_names() {
    assert!(std::backtrace::Backtrace::force_capture().to_string().contains("a_backtrace_has_names"));
}
