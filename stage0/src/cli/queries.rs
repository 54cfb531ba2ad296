//! Answers the options that ask a question in place of a compile.

use super::arguments;
use crate::driver::load::{self, system};
use crate::host::Host;
use crate::options::{Command, Fact, Libc, Options, Query};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn answer(query: Query, command: &Command, host: &dyn Host) -> String {
    let options = &command.options;
    match query {
        Query::Help => arguments::help(),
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
    let options = system::complete(options, host);
    match fact {
        Fact::SearchDirs => format!("install: \nprograms: =\nlibraries: ={}", options.library_dirs.join(":")),
        Fact::Sysroot if options.linking.libc == Libc::System => system::root(&options, host),
        Fact::Sysroot => String::new(),
        Fact::Multiarch => system::triple(options.target),
        Fact::VariantDir => ".".into(),
        Fact::File => load::search(&[name], &options, host).unwrap_or_else(|| name.into()),
        Fact::Program => name.into(),
    }
}
