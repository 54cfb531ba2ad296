//! Runs the assembler: on a file of assembly, and on the `asm` outside the functions of a C file.

use std::io;

use asm::{Assembly, Definitions, Role};
use c_front::preprocess::Dependency;

use super::c;
use crate::driver::context::{Context, Error};
use crate::driver::load::Loaded;
use crate::driver::plan::Plan;
use crate::options::Language;

pub fn file(cx: &Context, plan: &Plan, file: Loaded) -> Result<Assembly, Error> {
    let name = file.name.clone();
    let text = match file.language {
        Language::AssemblyWithMacros => c::preprocess(cx, plan, vec![file], |it| it.print(true))?,
        _ => file.bytes.into(),
    };
    assemble(cx, Role::File, &name, &text)
}

pub fn file_scope(cx: &Context, module: &ir::Module) -> Result<Option<Assembly>, Error> {
    module
        .assembly
        .as_ref()
        .map(|it| assemble(cx, Role::FileScope, &module.name, it.text.as_bytes()))
        .transpose()
}

fn assemble(cx: &Context, role: Role, name: &str, text: &[u8]) -> Result<Assembly, Error> {
    let (options, own) = (cx.options, &cx.options.assembler);
    let definitions =
        Definitions::of_constants(own.constants.iter().map(|(name, value)| (name.clone().into(), *value)));
    let options = asm::Options {
        target: options.target,
        role,
        intel: own.intel,
        describes_lines: options.debug && role == Role::File,
        read_file: Some(&|path| read(cx, path)),
        definitions: Some(&definitions),
    };
    let (assembly, messages) = match cx.observer.time("assemble", || asm::assemble(&options, name, text)) {
        Ok((assembly, warnings)) => (Some(assembly), warnings),
        Err(messages) => (None, messages),
    };
    cx.record(&messages.iter().map(|message| format!("{message}\n")).collect::<String>(), []);
    assembly.ok_or(Error::Reported)
}

/// As with gcc, a file is looked for in the working folder, and then in those of `-I`.
fn read(cx: &Context, name: &str) -> io::Result<Vec<u8>> {
    let folders = cx
        .options
        .c
        .include_dirs
        .iter()
        .chain(&cx.options.assembler.include_dirs)
        .filter(|_| !name.starts_with('/'));
    let mut paths = [name.into()].into_iter().chain(folders.map(|folder| format!("{folder}/{name}")));
    let path: String = paths.find(|path| cx.host.info(path).is_some()).unwrap_or_else(|| name.into());
    let bytes = cx.host.read(&path)?;
    cx.record("", [Dependency { path, system: false }]);
    Ok(bytes)
}
