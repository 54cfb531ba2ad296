//! Settles, from the options and the loaded inputs, what each stage is to do. What cannot be done is refused here.

mod refusals;
mod scope;
mod steps;

use ir::{System, Target};
pub use refusals::of_options as check;
use scope::is_whole_program;
pub use scope::takes_all_inputs;
use steps::{Apart, CodeModel};
pub use steps::{Emitter, Front, LlvmForm, Package, Plan, Purpose, Round, Runtime};

use super::library;
use super::load::Loaded;
use crate::options::{Backend, Cpu, Emit, Language, Level, Libc, Options, Training, stem};

impl Plan {
    /// The options must have passed [`check`].
    pub fn new(options: &Options, files: &[Loaded]) -> Result<Plan, String> {
        refusals::of_inputs(options, files)?;
        Ok(match options.emit {
            Emit::Archive => archive(options, files),
            Emit::Relocatable => Plan { package: Package::Relocatable, ..archive(options, files) },
            Emit::C => c_text(options, files),
            emit if emit.is_linked() && options.linking.libc == Libc::System => beside_system(options, files),
            _ if is_whole_program(options) => program(options, files),
            emit => single(options, emit, &files[0]),
        })
    }
}

/// A plan with no steps yet.
fn empty(options: &Options, files: &[Loaded]) -> Plan {
    let module = files.iter().find(|file| file.language == Language::Wasm);
    Plan {
        prefix: module.map(|file| library::prefix(options, &file.name)).unwrap_or_default(),
        has_c: files.iter().any(|file| matches!(file.language, Language::C | Language::PreprocessedC)),
        code: code_model(options, module.is_some()),
        ..Plan::default()
    }
}

fn code_model(options: &Options, has_module: bool) -> CodeModel {
    // The listing of C is that of its object, and a module's that of its executable.
    let is_object = matches!(options.emit, Emit::Object | Emit::Archive | Emit::Relocatable)
        || options.emit == Emit::Assembly && !has_module;
    let system = options.target.system();
    let is_stripped = options.strip && options.emit != Emit::Object;
    CodeModel {
        position_independent: options.position_independent
            || is_object
            || options.linking.libc == Libc::System
            || system == System::Macos,
        interposable: is_object && options.position_independent || options.emit == Emit::SharedLibrary,
        is_whole_program: is_whole_program(options),
        marks_processor: false,
        // Only ELF files carry debug information.
        describes_source: options.debug && system == System::Linux && !is_stripped,
    }
}

fn round(runtime: Runtime, emitter: Emitter) -> Option<Round> {
    Some(Round { runtime, emitter, is_runtime_of_command: false })
}

/// What makes the code of an object.
fn back_end(options: &Options) -> Emitter {
    match options.backend {
        _ if options.target == Target::Wasm32Wasi => Emitter::Wasm,
        Backend::Native => Emitter::MachineCode,
        Backend::Llvm => Emitter::Llvm(LlvmForm::Object),
    }
}

fn llvm_text(optimized: bool) -> Emitter {
    Emitter::Llvm(if optimized { LlvmForm::OptimizedIr } else { LlvmForm::Ir })
}

/// A module alone is a WASI command.
fn purpose_in_program(files: &[Loaded]) -> Purpose {
    match files.iter().any(|file| file.language == Language::Wasm) {
        false => Purpose::Nothing,
        true if files.len() == 1 => Purpose::Command,
        true => Purpose::Embedded,
    }
}

/// An object, a listing or other text, of one input.
fn single(options: &Options, emit: Emit, file: &Loaded) -> Plan {
    let mut plan = empty(options, std::slice::from_ref(file));
    let emitter = match (emit, back_end(options)) {
        (Emit::Preprocessed { line_markers }, _) => {
            return Plan { front: Front::Preprocessed { line_markers }, ..plan };
        }
        (Emit::Macros, _) => return Plan { front: Front::Macros, ..plan },
        (Emit::Nothing, _) => return Plan { front: Front::Nothing, ..plan },
        (Emit::Header, _) => return Plan { front: Front::Header, ..plan },
        (Emit::WasmStack, _) => return Plan { front: Front::WasmStack, ..plan },
        (Emit::Ir | Emit::WasmSsa, _) => Emitter::IrText { optimized: emit == Emit::Ir },
        (Emit::Llvm { optimized, .. }, _) => llvm_text(optimized),
        _ if file.language.is_assembly() => return Plan { front: Front::Assembled, ..plan },
        (Emit::Assembly, Emitter::MachineCode) => {
            plan.package = Package::Listing;
            Emitter::MachineCode
        }
        (Emit::Assembly, Emitter::Llvm(_)) => Emitter::Llvm(LlvmForm::Listing),
        (_, emitter) => emitter,
    };
    plan.as_wat = emit == Emit::Assembly && emitter == Emitter::Wasm;
    plan.code.marks_processor =
        (emit == Emit::Object || emit == Emit::Assembly && plan.has_c) && options.cpu == Cpu::V3;
    match file.language {
        Language::Wasm if emit == Emit::Object => Plan {
            purpose: Purpose::Library,
            early: round(Runtime::None, emitter),
            last: round(Runtime::Library, Emitter::MachineCode),
            package: Package::Library,
            ..plan
        },
        _ if plan.has_c && !options.runtime_parts.is_empty() => {
            Plan { last: round(Runtime::Parts, emitter), ..plan }
        }
        _ => Plan { last: round(Runtime::None, emitter), ..plan },
    }
}

/// All C files and the runtime are optimized as one program.
fn program(options: &Options, files: &[Loaded]) -> Plan {
    let (purpose, as_wat) = (purpose_in_program(files), options.emit == Emit::Wat);
    let plan = Plan { purpose, as_wat, ..empty(options, files) };
    let has_module = purpose != Purpose::Nothing;
    let (early, emitter) = match (options.emit, back_end(options)) {
        (Emit::Llvm { optimized, .. }, _) => {
            return Plan { last: round(Runtime::WholeForLlvm, llvm_text(optimized)), ..plan };
        }
        (_, Emitter::Wasm) if has_module => {
            return Plan { front: Front::Validated, purpose: Purpose::Nothing, ..plan };
        }
        (_, llvm @ Emitter::Llvm(_)) => (round(Runtime::WholeForLlvm, llvm), Emitter::MachineCode),
        (_, emitter) => (round(Runtime::None, emitter).filter(|_| has_module), emitter),
    };
    let is_runtime_of_command = purpose == Purpose::Command
        && options.backend == Backend::Native
        && options.llvm.training == Training::None
        && options.level != Level::Os;
    Plan {
        apart: objects(options, files, |file| {
            file.language != Language::Wasm && must_be_object(options, file)
        }),
        with_assembly: with_assembly(options, files),
        early,
        last: Some(Round { runtime: Runtime::Whole, emitter, is_runtime_of_command }),
        package: Package::Executable,
        ..plan
    }
}

/// The C files are optimized as one program, but LLVM gets them one by one. Each module becomes a library.
fn beside_system(options: &Options, files: &[Loaded]) -> Plan {
    let is_apart = |file: &Loaded| {
        file.language == Language::Wasm || must_be_object(options, file) || options.backend == Backend::Llvm
    };
    let linking = &options.linking;
    let lacks_libraries = || !files.iter().any(|file| elf::is_shared_library(&file.bytes));
    let is_static = linking.wants_static || linking.follows_inputs && lacks_libraries();
    let stands_alone = options.emit == Emit::Executable && is_static && !linking.wants_pie;
    Plan {
        apart: objects(options, files, is_apart),
        with_assembly: with_assembly(options, files),
        last: round(Runtime::BesideSystem, Emitter::MachineCode),
        package: if stands_alone { Package::Executable } else { Package::Dynamic },
        ..empty(options, files)
    }
}

fn archive(options: &Options, files: &[Loaded]) -> Plan {
    Plan { apart: objects(options, files, |_| true), package: Package::Archive, ..empty(options, files) }
}

fn c_text(options: &Options, files: &[Loaded]) -> Plan {
    let purpose = if options.library { Purpose::Library } else { purpose_in_program(files) };
    Plan { purpose, last: round(Runtime::Text, Emitter::C), ..empty(options, files) }
}

fn must_be_object(options: &Options, file: &Loaded) -> bool {
    file.language.is_assembly() || options.linking.rebinds_names()
}

fn with_assembly(options: &Options, files: &[Loaded]) -> Option<Box<Plan>> {
    let file = files.iter().find(|file| matches!(file.language, Language::C | Language::PreprocessedC))?;
    Some(Box::new(single(options, Emit::Object, file)))
}

/// A plan for each source that `is_apart`.
fn objects(options: &Options, files: &[Loaded], is_apart: impl Fn(&Loaded) -> bool) -> Vec<Apart> {
    let object = |(input, file): (usize, &Loaded)| {
        let plan = single(options, Emit::Object, file);
        let name = match file.language {
            Language::Wasm => format!("{}.o", plan.prefix),
            _ if options.emit == Emit::Archive => format!("{}.o", stem(&file.name)),
            _ => file.name.clone(),
        };
        Apart { input, name, plan }
    };
    let files = files.iter().enumerate();
    files.filter(|(_, file)| file.language != Language::Linkable && is_apart(file)).map(object).collect()
}
