//! Answers the options that ask a question in place of a compile.

use super::arguments;
use super::identity::{self, VERSION};
use crate::driver::load::{self, system};
use crate::host::Host;
use crate::options::{Command, Fact, Libc, Options, Query, Role};

pub fn answer(query: Query, command: &Command, host: &dyn Host) -> String {
    let options = &command.options;
    match query {
        Query::AssemblerHelp => arguments::ASSEMBLER_HELP.into(),
        Query::AssemblerVersion => identity::of_binutil("assembler"),
        Query::Version if command.role == Role::Cc || options.linking.libc == Libc::System => {
            identity::of_cc(host)
        }
        Query::VersionNumber if command.role == Role::Cc => identity::gcc_version(host) + "\n",
        Query::LinkerVersion => identity::of_binutil("ld"),
        Query::LinkerHelp => arguments::linker_help(),
        Query::LinkTools => unreachable!("it is no question"),
        Query::Help => arguments::help(),
        Query::Manual | Query::Completions(_) if !ir::IS_WHOLE => unreachable!("a seed refuses them"),
        Query::Manual => arguments::manual(VERSION),
        Query::Completions(shell) => arguments::completions(shell),
        Query::Version => format!("bootlift {VERSION}\n"),
        Query::VersionNumber => format!("{VERSION}\n"),
        Query::Print(fact) => print(fact, &command.query_name, options, host) + "\n",
        Query::Machine if options.linking.libc == Libc::System => system::triple(options.target) + "\n",
        Query::Machine => format!("{}\n", options.target),
    }
}

/// Answers one of gcc's `-print-` options. As gcc does, it gives back a name for which it knows no file.
fn print(fact: Fact, name: &str, options: &Options, host: &dyn Host) -> String {
    // The answer does not depend on whether the inputs need a library.
    let options = Options { inputs: Vec::new(), ..options.clone() };
    let options = system::complete(&options, host);
    match fact {
        Fact::SearchDirs => format!("install: \nprograms: =\nlibraries: ={}", options.library_dirs.join(":")),
        Fact::Sysroot if options.linking.libc == Libc::System => system::root(&options, host),
        Fact::Sysroot => String::new(),
        Fact::Multiarch => system::triple(options.target),
        Fact::VariantDir => ".".into(),
        Fact::Variants => ".;".into(),
        // Its routines are in the runtime, and scripts pass the answer on to a link.
        Fact::CompilerLibrary => "-lgcc".into(),
        Fact::File => load::search(&[name], &options, host).unwrap_or_else(|| name.into()),
        Fact::Program => name.into(),
    }
}
