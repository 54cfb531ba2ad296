//! Lets one run gather many faults: it keeps the first input that panics at each place, and goes on.

use std::cell::Cell;
use std::path::Path;
use std::sync::Once;
use std::{fs, panic};

thread_local! {
    /// The place of the last panic, and its message.
    static LAST: Cell<(String, String)> = Cell::default();
}

/// Each input is written into `folder` under the name of its place, and the message beside it.
pub fn keep_going(target: fn(&[u8]), input: &[u8], folder: &Path) {
    static HOOK: Once = Once::new();
    // libFuzzer's own hook would abort.
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|info| {
            let place = info.location().map(|at| format!("{}-{}", at.file(), at.line()));
            LAST.set((place.unwrap_or_default(), info.to_string()));
        }));
    });
    if panic::catch_unwind(|| target(input)).is_ok() {
        return;
    }
    let (place, message) = LAST.take();
    let file = folder.join(format!("panic{}", place.replace(['/', '.'], "-")));
    if !file.exists() {
        eprintln!("{message}");
        if fs::write(&file, input).and(fs::write(file.with_extension("txt"), message)).is_err() {
            std::process::abort();
        }
    }
}
