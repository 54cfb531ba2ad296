//! The plan: what each stage of a compile is to do.

#[derive(Default)]
pub struct Plan {
    /// The inputs that first become objects, each by a plan of its own.
    pub apart: Vec<Apart>,
    /// That of a C file which turns out to have `asm` outside its functions. Such text belongs to one object.
    pub with_assembly: Option<Box<Plan>>,
    pub front: Front,
    pub purpose: Purpose,
    /// What the C names of a module's library start with.
    pub prefix: String,
    /// Whether any input is C.
    pub has_c: bool,
    /// The module's bodies are compiled while it runs, and are no part of the output.
    pub is_on_demand: bool,
    /// They will be validated before anything runs, which shows whether this is so.
    pub presumes_no_tail_calls: bool,
    /// Code that is finished first, since only its object shows what it needs of the runtime.
    pub early: Option<Round>,
    pub last: Option<Round>,
    pub package: Package,
    /// A wasm output is written in its text form.
    pub as_wat: bool,
    pub code: CodeModel,
}

impl Plan {
    /// The one that a lifted module goes through.
    pub fn first_emitter(&self) -> Option<Emitter> {
        self.early.or(self.last).map(|round| round.emitter)
    }
}

pub struct Apart {
    /// Its place among the loaded files.
    pub input: usize,
    /// The object's name.
    pub name: String,
    pub plan: Plan,
}

/// What the front ends make. All but the IR is the output already.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Front {
    #[default]
    Ir,
    Preprocessed {
        line_markers: bool,
    },
    Macros,
    /// Only messages about C.
    Nothing,
    /// The object of a file of assembly.
    Assembled,
    Header,
    WasmStack,
    /// The module in its binary form.
    Validated,
}

/// What a wasm module among the inputs is to be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    /// There is none, or it is only shown.
    #[default]
    Nothing,
    /// The whole program.
    Command,
    /// A part of a program, whose other inputs supply `main` and its imports.
    Embedded,
    Library,
}

/// One trip through `join`, `optimize` and `emit`.
#[derive(Clone, Copy)]
pub struct Round {
    pub runtime: Runtime,
    pub emitter: Emitter,
    /// It has only the runtime and the glue of a module, which spends next to none of its time in them. The runtime's
    /// files are optimized already, and to do it again would be much of a small module's compile.
    pub is_runtime_of_command: bool,
}

/// What is joined, what it gets of the runtime, and which names stay visible.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    /// One module as it is: the lifted one if there is any. Each of the others joins all that is left.
    None,
    /// What an object reaches, and what `Options::runtime_parts` do.
    Parts,
    /// All that a static program reaches.
    Whole,
    /// The same, but for what LLVM must not compile. A later round can add that.
    WholeForLlvm,
    /// The reserved names that no shared library has.
    BesideSystem,
    /// A module's own runtime, which leaves the libc to its host.
    Library,
    /// What C's operators need. The rest is the host's libc, or is printed from the runtime's sources.
    Text,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emitter {
    MachineCode,
    /// `optimized` is about a module's bodies.
    IrText {
        optimized: bool,
    },
    Llvm(LlvmForm),
    C,
    Wasm,
}

/// How far LLVM takes its input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LlvmForm {
    Ir,
    OptimizedIr,
    Listing,
    Object,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Package {
    /// What was emitted, as a file: text, or an object.
    #[default]
    Single,
    /// The text of an object.
    Listing,
    /// One object of a module and its runtime, which shows only the header's names.
    Library,
    Archive,
    /// One object of the inputs' objects.
    Relocatable,
    /// A static executable, or a WASI command.
    Executable,
    /// An executable or a shared library for the system's loader.
    Dynamic,
}

/// What the front ends and the emitters must agree on.
#[derive(Clone, Copy, Default)]
pub struct CodeModel {
    pub position_independent: bool,
    /// Another file of the process may take the place of a visible definition.
    pub interposable: bool,
    /// The code becomes a program with the bundled libc.
    pub is_whole_program: bool,
    /// The object says which processor it needs.
    pub marks_processor: bool,
    pub describes_source: bool,
}
