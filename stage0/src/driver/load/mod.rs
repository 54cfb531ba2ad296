//! The first stage: reads every input, and reports all that cannot be read.

pub mod archive;
mod binary;
mod inputs;
pub mod system;

use c_front::preprocess::Dependency;
pub use inputs::{Loaded, read, search};

use super::context::{Context, Error};
use crate::options::Language;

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
    if let Some(unwinder) = system::unwinder(cx.options, &files) {
        // Where it is not installed, the link names what is missing.
        files.extend(inputs::read_all(&unwinder, cx.options, cx.host).unwrap_or_default());
    }
    if problems.is_empty() { Ok(files) } else { Err(problems.join("\n").into()) }
}
