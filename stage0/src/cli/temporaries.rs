//! `-save-temps`: what gcc would have handed from one of its programs to the next. Here each is a compile of its own.

use crate::driver::compile;
use crate::host::Host;
use crate::options::{Command, Emit, Input, Language, Options, Temporaries, folder, stem};

const KINDS: [(Emit, &str); 2] = [(Emit::Preprocessed { line_markers: true }, "i"), (Emit::Assembly, "s")];

/// Each file's path and contents. The job has been compiled, and its messages shown.
pub fn make(command: &Command, job: &[Input], host: &dyn Host) -> Vec<(String, Vec<u8>)> {
    let (emit, output) = (command.options.emit, command.output.as_deref().unwrap_or_default());
    let place = match command.temporaries.filter(|_| emit == Emit::Object || emit.is_linked()) {
        None => return Vec::new(),
        Some(Temporaries::Here) => "",
        Some(Temporaries::BesideOutput) => folder(output),
    };
    let sources = job.iter().filter(|input| input.named_language() == Some(Language::C) && input.path != "-");
    let make = |input: &Input, (emit, extension)| {
        let made =
            compile(&Options { inputs: vec![input.clone()], emit, ..command.options.clone() }, host).ok()?;
        Some((format!("{place}{}.{extension}", stem(&input.path)), made.bytes))
    };
    sources.flat_map(|input| KINDS.map(|kind| make(input, kind))).flatten().collect()
}
