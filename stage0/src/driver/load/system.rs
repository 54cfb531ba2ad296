//! `--libc=system`: where a Linux system keeps its headers and libraries, and what a `cc` says about that.

use std::borrow::Cow;
use std::fmt::Write;

use c_front::diagnostic::printable;
use ir::{System, Target};

use crate::host::Host;
use crate::options::{Emit, Input, Language, Libc, LinkMode, Options};

/// Below the root. `*` stands for the target's name, as Debian's folders have it.
const HEADER_DIRS: [&str; 4] = ["usr/local/include", "usr/include/*", "usr/include", "include"];
const LIBRARY_DIRS: [&str; 7] =
    ["usr/lib/*", "lib/*", "usr/lib64", "lib64", "usr/local/lib", "usr/lib", "lib"];
const GCC_DIRS: [&str; 3] = ["usr/lib/gcc", "usr/lib64/gcc", "usr/lib/gcc-cross"];

/// The target as gcc names it.
pub fn triple(target: Target) -> String {
    format!("{target}-gnu")
}

/// Without a final slash, so it is empty for this machine's own. Debian keeps another machine's under `/usr`.
pub fn root(options: &Options, host: &dyn Host) -> String {
    match &options.linking.sysroot {
        Some(root) => root.trim_end_matches('/').into(),
        None if host.target().as_deref().and_then(Target::parse) == Some(options.target) => String::new(),
        None => format!("/usr/{}", triple(options.target)),
    }
}

/// Whether the target's glibc has its headers under the root.
pub fn is_installed(options: &Options, host: &dyn Host) -> bool {
    let (root, triple) = (root(options, host), triple(options.target));
    let has_glibc =
        |dir: &&str| host.info(&format!("{root}/{}/gnu/libc-version.h", dir.replace('*', &triple))).is_some();
    options.target.system() == System::Linux
        && (options.linking.sysroot.is_some() || HEADER_DIRS.iter().any(has_glibc))
}

/// The options with the system's folders, start file and libc added, if they are wanted.
pub fn complete<'o>(options: &'o Options, host: &dyn Host) -> Cow<'o, Options> {
    if !ir::IS_WHOLE || options.linking.libc != Libc::System && options.emit != Emit::SharedLibrary {
        return Cow::Borrowed(options);
    }
    let (root, triple) = (root(options, host), triple(options.target));
    let existing = |dirs: &[&str]| -> Vec<String> {
        let paths = dirs.iter().map(|dir| format!("{root}/{}", dir.replace('*', &triple)));
        paths.filter(|path| host.info(path).is_some()).collect()
    };
    let listed = |variable: &str| -> Vec<String> {
        let list = host.variable(variable).unwrap_or_default();
        list.split(':').filter(|dir| !dir.is_empty()).map(String::from).collect()
    };
    let mut options = options.clone();
    options.linking.libc = Libc::System;
    options.position_independent |= options.emit == Emit::SharedLibrary;
    options.c.include_dirs.extend(listed("CPATH"));
    options.c.system_dirs.extend(listed("C_INCLUDE_PATH"));
    if !options.no_bundled_headers {
        // A folder that is named again keeps its late place, behind the headers that must wrap its own.
        let standard = existing(&HEADER_DIRS);
        let is_new = |dir: &String| !standard.iter().any(|known| known == dir.trim_end_matches('/'));
        options.c.include_dirs.retain(is_new);
        options.c.system_dirs.retain(is_new);
        options.late_header_dirs.splice(..0, standard);
    }
    // Looking for the folders is a cost that each file of a build would pay.
    let is_c = |input: &Input| input.named_language() == Some(Language::C);
    let only_compiles =
        options.emit == Emit::Object && !options.inputs.is_empty() && options.inputs.iter().all(is_c);
    if !options.linking.no_system_folders && !only_compiles {
        options.library_dirs.extend(listed("LIBRARY_PATH").into_iter().chain(existing(&LIBRARY_DIRS)));
    }
    if options.emit.is_linked() && !options.no_runtime {
        add_libc(&mut options, host);
    }
    let Options { linking, inputs, emit, .. } = &mut options;
    linking.flags.relocates_itself = true;
    for input in inputs.iter().filter(|input| input.is_named_as_script() && !input.mode.is_binary) {
        linking.flags.definitions.extend(definitions_of(input, host).unwrap_or_default());
    }
    if linking.wants_static && *emit == Emit::Executable {
        linking.flags.has_no_interpreter = true;
        linking.fixed_address = !linking.wants_pie;
    }
    if linking.wants_static && *emit == Emit::Executable || *emit == Emit::Relocatable {
        inputs.iter_mut().for_each(|input| input.mode.static_only = true);
    }
    Cow::Owned(options)
}

/// They count as flags, and so shape the plan. What is wrong with the script is reported once it is loaded.
fn definitions_of(script: &Input, host: &dyn Host) -> Option<Vec<elf::Definition>> {
    let bytes = script.bytes.clone().or_else(|| host.read(&script.path).ok())?;
    Some(elf::read_script(&script.path, str::from_utf8(&bytes).ok()?).ok()?.definitions)
}

fn add_libc(options: &mut Options, host: &dyn Host) {
    let library = |name: &&str| Input { language: Some(Language::Library), ..Input::file(*name) };
    let (linking, is_static) =
        (&options.linking, options.linking.wants_static && options.emit == Emit::Executable);
    let (first, last): (&[&str], &[&str]) = match (is_static, linking.wants_pie) {
        _ if options.emit != Emit::Executable || linking.no_start_files => (&[], &[]),
        (true, true) => (&[":rcrt1.o", ":crti.o"], &[":crtn.o"]),
        (true, false) => (&[":crt1.o", ":crti.o"], &[":crtn.o"]),
        _ if linking.fixed_address => (&[":crt1.o"], &[]),
        _ => (&[":Scrt1.o"], &[]),
    };
    options.inputs.splice(..0, first.iter().map(library));
    options.inputs.extend((!linking.no_default_libraries).then(|| library(&"c")));
    // glibc's archive needs gcc's unwinder and its arithmetic in 128 bits.
    if let Some(folder) = is_static.then(|| gccs_folder(options, host)).flatten() {
        options.inputs.extend([":libgcc.a", ":libgcc_eh.a"].iter().map(library));
        options.library_dirs.push(folder);
    }
    options.inputs.extend(last.iter().map(library));
}

/// Where the newest gcc for the target keeps its libraries.
fn gccs_folder(options: &Options, host: &dyn Host) -> Option<String> {
    let root = options.linking.sysroot.as_deref().unwrap_or_default();
    let names = |folder: &str| host.list(folder).unwrap_or_default();
    let mut found = Vec::new();
    for parent in GCC_DIRS.map(|dir| format!("{root}/{dir}")) {
        for machine in names(&parent).into_iter().filter(|name| Target::parse(name) == Some(options.target)) {
            for version in names(&format!("{parent}/{machine}")) {
                let numbers: Vec<Option<u32>> = version.split('.').map(|part| part.parse().ok()).collect();
                found.push((numbers, format!("{parent}/{machine}/{version}")));
            }
        }
    }
    found.retain(|(_, folder)| host.info(&format!("{folder}/libgcc_eh.a")).is_some());
    found.into_iter().max().map(|(_, folder)| folder)
}

/// The input that a linker script means by `name`.
pub fn script_input(name: &str, mode: LinkMode, options: &Options, host: &dyn Host) -> Input {
    let rooted = format!("{}{name}", root(options, host));
    let (path, language) = match name.strip_prefix("-l") {
        Some(library) => (library.into(), Language::Library),
        None if name.starts_with('/') && host.info(&rooted).is_some() => (rooted, Language::Linkable),
        None if name.starts_with('/') || host.info(name).is_some() => (name.into(), Language::Linkable),
        None => (format!(":{name}"), Language::Library),
    };
    Input { language: Some(language), mode, ..Input::file(path) }
}

/// What `-v` prints, in the form in which build systems such as CMake look for the folders.
pub fn describe(options: &Options) -> String {
    let mut text = format!("bootlift {}\nTarget: {}\n", env!("CARGO_PKG_VERSION"), options.target);
    let c = &options.c;
    let lines = |lists: &[&Vec<String>]| -> String {
        lists.iter().copied().flatten().map(|dir| format!(" {}\n", printable(dir))).collect()
    };
    let _ = write!(
        text,
        "#include \"...\" search starts here:\n{}#include <...> search starts here:\n{}End of search list.\n",
        lines(&[&c.quote_dirs]),
        lines(&[&c.include_dirs, &c.system_dirs, &options.late_header_dirs]),
    );
    if options.emit.is_linked() {
        let libraries = options.inputs.iter().filter(|input| input.language == Some(Language::Library));
        text += " bootlift-ld";
        text.extend(options.library_dirs.iter().map(|dir| format!(" -L{}", printable(dir))));
        text.extend(
            libraries
                .filter(|input| !input.path.starts_with(':'))
                .map(|input| format!(" -l{}", printable(&input.path))),
        );
        text += "\n";
    }
    text
}
