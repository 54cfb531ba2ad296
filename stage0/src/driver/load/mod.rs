//! The first stage: reads every input, and reports all that cannot be read.

pub mod archive;
mod binary;
mod inputs;
pub mod system;

use c_front::preprocess::Dependency;
pub use inputs::{Loaded, read, search};

use super::context::{Context, Error};
use crate::options::{Input, Language, Libc, LinkMode, Options};

pub fn load(cx: &Context) -> Result<Vec<Loaded>, Error> {
    if cx.options.inspection.verbose {
        cx.record(&system::describe(cx.options), []);
    }
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for input in &cx.options.inputs {
        match cx.observer.time("read", || inputs::read_all(input, cx.options, cx.host)) {
            Ok(loaded) => {
                let found = loaded
                    .iter()
                    .filter(|file| file.language == Language::Linkable && file.name != input.path);
                cx.record("", found.map(|file| Dependency { path: file.name.clone(), system: true }));
                files.extend(loaded);
            }
            Err(problem) => problems.push(problem),
        }
    }
    if let Some(unwinder) = unwinder(cx.options, &files) {
        // Where it is not installed, the link names what is missing.
        files.extend(inputs::read_all(&unwinder, cx.options, cx.host).unwrap_or_default());
    }
    if problems.is_empty() { Ok(files) } else { Err(problems.join("\n").into()) }
}

/// gcc links its shared unwinder wherever that is needed. Only a link in which a file names it pays for reading it.
fn unwinder(options: &Options, files: &[Loaded]) -> Option<Input> {
    let linking = &options.linking;
    let is_dynamic =
        ir::IS_WHOLE && linking.libc == Libc::System && options.emit.is_linked() && !linking.wants_static;
    let names_it = |file: &Loaded| {
        !elf::is_shared_library(&file.bytes) && memchr::memmem::find(&file.bytes, b"_Unwind_").is_some()
    };
    let mode = LinkMode { as_needed: true, ..LinkMode::default() };
    (is_dynamic && !options.no_runtime && !linking.no_default_libraries && files.iter().any(names_it))
        .then(|| Input { language: Some(Language::Library), mode, ..Input::file("gcc_s") })
}
