//! The last stage: makes one file of what was emitted and what the linker holds.

mod library;
mod relocatable;

use ir::{Arch, IS_WHOLE, System, Target};
use link::{Linkable, Object};

use super::context::{Context, Error};
use super::linker::{self, Linker};
use super::load::Loaded;
use super::messages::warning_line;
use super::plan::{Package, Plan};
use super::products::{Compiled, Emitted};
use crate::options::{Libc, Options, file_name};

pub fn package(cx: &Context, plan: &Plan, linker: Linker, last: Option<Emitted>) -> Result<Vec<u8>, Error> {
    let is_linked = matches!(plan.package, Package::Executable | Package::Dynamic);
    let write = || match last {
        None if IS_WHOLE && plan.package == Package::Relocatable => {
            relocatable::combine(cx.options, linker.files)
        }
        None => archive(cx.options.target, linker.files),
        Some(Emitted::Text(bytes)) => Ok(bytes),
        Some(Emitted::Llvm(_)) if !IS_WHOLE => unreachable!("a seed refuses LLVM"),
        Some(Emitted::Llvm(mut llvm)) if llvm.parts.len() == 1 => Ok(llvm.parts.remove(0).bytes),
        Some(Emitted::Llvm(llvm)) => object(cx.options, linker::llvm_object(&llvm)?),
        Some(Emitted::MachineCode(compiled)) if IS_WHOLE && plan.package == Package::Listing => {
            let decode = if cx.options.target.arch() == Arch::X86_64 {
                backend_x64::decode
            } else {
                backend_aarch64::decode
            };
            Ok(codegen::listing::print(&linker::object(&compiled)?, &compiled.code, decode).into_bytes())
        }
        Some(Emitted::MachineCode(compiled)) => native(cx, plan, linker::object(&compiled)?, linker),
        Some(Emitted::Wasm(_)) if !IS_WHOLE => unreachable!("a seed refuses the target"),
        Some(Emitted::Wasm(compiled)) => wasm(cx.options, plan, &compiled, linker),
    };
    in_form(plan, cx.observer.time(if is_linked { "link" } else { "write object" }, write)?)
}

/// Turns wasm into its text form, if the plan asks for that.
pub fn in_form(plan: &Plan, bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    Ok(if IS_WHOLE && plan.as_wat { backend_wasm::text(&bytes)?.into_bytes() } else { bytes })
}

fn native(cx: &Context, plan: &Plan, own: Object, mut linker: Linker) -> Result<Vec<u8>, Error> {
    if cx.options.linking.wants_static && cx.options.linking.libc == Libc::System {
        // The runtime and the back end may have come to call more of the libc.
        linker.load_native_members(own.claims())?;
    }
    let (options, others) = (cx.options, std::mem::take(&mut linker.native.objects));
    let whole = match plan.package {
        Package::Single | Package::Listing | Package::Archive | Package::Relocatable => own,
        Package::Library if !IS_WHOLE => unreachable!("a seed refuses libraries"),
        Package::Library => library::combine(others, own, &plan.prefix, !options.strip)?,
        Package::Executable | Package::Dynamic => {
            return link(cx, plan, [own].into_iter().chain(others).collect(), &linker);
        }
    };
    object(options, whole)
}

pub fn object(options: &Options, object: Object) -> Result<Vec<u8>, Error> {
    Ok(if options.target.system() == System::Macos {
        macho::write_object(object, options.min_os)?
    } else {
        elf::write_object(&object)?
    })
}

fn link(cx: &Context, plan: &Plan, objects: Vec<Object>, linker: &Linker) -> Result<Vec<u8>, Error> {
    let options = cx.options;
    let (target, symbols, flags) = (options.target, !options.strip, &options.linking.flags);
    if target.system() == System::Macos {
        return Ok(macho::write_executable(
            objects,
            &macho::Options { target, symbols, min_os: options.min_os },
        )?);
    }
    warn_of_executable_stack(cx, &objects)?;
    let linked = match plan.package {
        Package::Dynamic if IS_WHOLE => elf::write_dynamic(objects, &linker.dynamic_options(options, plan))?,
        _ => {
            let (address_limit, debug) = (linker.address_limit, options.debug);
            elf::write_executable(objects, &elf::Options { target, symbols, address_limit, debug, flags })?
        }
    };
    cx.set_map(linked.map);
    Ok(linked.bytes)
}

fn warn_of_executable_stack(cx: &Context, objects: &[Object]) -> Result<(), Error> {
    let linking = &cx.options.linking;
    let asker = objects.iter().find(|object| object.wants_executable_stack);
    if let Some(Object { name, .. }) = asker.filter(|_| linking.flags.executable_stack.is_none()) {
        let warning = format!("{name} makes the stack executable; -z execstack or -z noexecstack decides");
        if linking.fatal_warnings {
            return Err(warning.into());
        }
        cx.record(&warning_line(&warning), []);
    }
    Ok(())
}

fn wasm(
    options: &Options,
    plan: &Plan,
    compiled: &Compiled<backend_wasm::Code>,
    linker: Linker,
) -> Result<Vec<u8>, Error> {
    let own = backend_wasm::Object::from_module(&compiled.module, &compiled.code, &compiled.origins)?;
    if plan.package == Package::Single {
        return Ok(own.write()?);
    }
    let objects = [own].into_iter().chain(linker.wasm.objects).collect();
    let stack_size = options.wasm.stack_size.unwrap_or(backend_wasm::DEFAULT_STACK_SIZE);
    Ok(backend_wasm::link(objects, backend_wasm::LinkOptions { stack_size, names: !options.strip })?)
}

fn archive(target: Target, objects: &[Loaded]) -> Result<Vec<u8>, Error> {
    let members: Vec<_> = objects.iter().map(|file| (file_name(&file.name), &file.bytes[..])).collect();
    Ok(match target.system() {
        System::Linux => elf::write_archive(&members),
        System::Macos => macho::write_archive(&members),
        System::Wasi => elf::write_archive_of(&members, backend_wasm::Object::read),
    }?)
}
