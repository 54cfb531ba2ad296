//! What a module imports and exports, and the C that supplies an import.

use std::collections::HashMap;

use wasmparser::types::EntityType;
use wasmparser::{FuncType, GlobalType, Parser, Payload, RefType, ValType, Validator, WasmFeatures};

const FEATURES: WasmFeatures = WasmFeatures::WASM3.union(WasmFeatures::LEGACY_EXCEPTIONS);

pub const PRELUDE: &str = "#include <bootlift.h>
void forward_import(uint32_t index, uint32_t count, union bootlift_value *values);
void link_tag(const struct bootlift_tag *own, uint64_t exported);
";

#[derive(Clone, PartialEq)]
pub enum Extern {
    Function(FuncType),
    Global(GlobalType),
    /// Whether it has 64-bit addresses.
    Memory(bool),
    Table(RefType, bool),
    /// With its type's place in its recursion group, and that group's size.
    Tag(FuncType, Option<usize>, usize),
}

impl Extern {
    pub fn has_limits(&self) -> bool {
        matches!(self, Extern::Memory(_) | Extern::Table(..))
    }

    /// Whether two modules that have it must be in one process.
    pub fn is_shared_state(&self) -> bool {
        match self {
            Extern::Global(ty) => ty.mutable || may_be_a_function(ty.content_type),
            other => other.has_limits(),
        }
    }
}

fn may_be_a_function(ty: ValType) -> bool {
    ty.as_reference_type().is_some_and(|ty| ty.nullable() != RefType::EXTERNREF)
}

/// Judged without the compiler, so that it cannot excuse itself.
pub fn uses_garbage_collection(binary: &[u8]) -> bool {
    Validator::new_with_features(FEATURES - WasmFeatures::GC).validate_all(binary).is_err()
}

pub struct Import {
    pub module: String,
    pub name: String,
    pub ty: Extern,
}

#[derive(Default)]
pub struct Interface {
    pub imports: Vec<Import>,
    pub exports: HashMap<String, Extern>,
    /// The greatest size of each exported memory and table that has one.
    pub maxima: HashMap<String, u64>,
    /// It has nothing with which to use or pass on what it imports.
    pub is_inert: bool,
}

impl Interface {
    pub fn read(binary: &[u8]) -> Result<Interface, String> {
        let types =
            Validator::new_with_features(FEATURES).validate_all(binary).map_err(|error| error.to_string())?;
        let view = types.as_ref();
        let describe = |ty| match ty {
            EntityType::Func(id) | EntityType::FuncExact(id) => {
                Extern::Function(types[id].unwrap_func().clone())
            }
            EntityType::Global(ty) => Extern::Global(ty),
            EntityType::Memory(ty) => Extern::Memory(ty.memory64),
            EntityType::Table(ty) => Extern::Table(ty.element_type, ty.table64),
            EntityType::Tag(id) => {
                let group = || view.rec_group_elements(view.rec_group_id_of(id));
                Extern::Tag(types[id].unwrap_func().clone(), group().position(|it| it == id), group().len())
            }
        };
        let import = |(module, name, ty): (&str, &str, _)| Import {
            module: module.into(),
            name: name.into(),
            ty: describe(ty),
        };
        let maximum = |(name, ty): (&str, _)| match ty {
            EntityType::Memory(ty) => Some((name.to_owned(), ty.maximum?)),
            EntityType::Table(ty) => Some((name.to_owned(), ty.maximum?)),
            _ => None,
        };
        let is_active = |payload| {
            use Payload::*;
            matches!(
                payload,
                CodeSectionEntry(_)
                    | DataSection(_)
                    | ElementSection(_)
                    | ExportSection(_)
                    | StartSection { .. }
            )
        };
        Ok(Interface {
            maxima: view.core_exports().into_iter().flatten().filter_map(maximum).collect(),
            is_inert: !Parser::new(0).parse_all(binary).flatten().any(is_active),
            imports: view.core_imports().into_iter().flatten().map(import).collect(),
            exports: view
                .core_exports()
                .into_iter()
                .flatten()
                .map(|(name, ty)| (name.into(), describe(ty)))
                .collect(),
        })
    }
}

/// A C type, and its member in a `union bootlift_value`.
fn c_type(ty: ValType) -> (&'static str, &'static str) {
    match ty {
        ValType::I32 => ("uint32_t", "i32"),
        ValType::I64 => ("uint64_t", "i64"),
        ValType::F32 => ("float", "f32"),
        ValType::F64 => ("double", "f64"),
        _ => ("bootlift_ref", "ref"),
    }
}

impl Import {
    fn symbol(&self) -> String {
        wasm_lift::import_symbol(&self.module, &self.name)
    }

    /// A function that sends its arguments to the runner, as the import `index`.
    pub fn forwarder(&self, index: usize, ty: &FuncType) -> String {
        let types = ty.params().iter().map(|&ty| c_type(ty)).enumerate();
        let mut params: Vec<_> = types.clone().map(|(nth, (ty, _))| format!("{ty} p{nth}")).collect();
        let arguments: String = types.map(|(nth, (_, member))| format!("{{.{member} = p{nth}}}, ")).collect();
        let (result_type, finish) = match ty.results() {
            [] => ("void", String::new()),
            &[result] => (c_type(result).0, format!("return values[0].{};", c_type(result).1)),
            results => {
                params.push("union bootlift_value *results".to_owned());
                ("void", format!("for (int i = 0; i < {}; i++) results[i] = values[i];", results.len()))
            }
        };
        let (count, room) = (ty.params().len(), ty.params().len() + ty.results().len() + 1);
        format!(
            "{result_type} {}({}) {{\n    union bootlift_value values[{room}] = {{{arguments}{{0}}}};\n    \
             forward_import({index}, {count}, values);\n    {finish}\n}}\n",
            self.symbol(),
            params.join(", ")
        )
    }

    /// A tag that stands for the one at `address` in the exporter's process.
    pub fn tag(&self, index: usize, address: u128) -> String {
        format!(
            "struct bootlift_tag {0};\n__attribute__((constructor)) static void link_{index}(void) {{\n    \
             link_tag(&{0}, {address}u);\n}}\n",
            self.symbol()
        )
    }

    /// A memory or a table, whichever the import is.
    pub fn with_limits(&self, size: u128, maximum: u64) -> String {
        match self.ty {
            Extern::Memory(_) => {
                format!("const struct bootlift_limits {} = {{{size}u, {maximum}u}};\n", self.symbol())
            }
            _ => format!("struct bootlift_table {} = {{{{{size}u, {maximum}u}}}};\n", self.symbol()),
        }
    }

    pub fn variable(&self, bits: u128) -> String {
        let bytes = bits.to_le_bytes().map(|byte| byte.to_string()).join(", ");
        format!("union bootlift_value {} = {{.v128 = {{{bytes}}}}};\n", self.symbol())
    }

    /// Its definition, if it is something that the host module `spectest` has, with the right type.
    pub fn spectest(&self, index: usize) -> Option<String> {
        use ValType::{F32, F64, I32, I64};
        let print = |params: &[ValType]| {
            let ty = FuncType::new(params.iter().copied(), []);
            (Extern::Function(ty.clone()), self.forwarder(index, &ty))
        };
        let global = |content_type, bits| {
            (Extern::Global(GlobalType { content_type, mutable: false, shared: false }), self.variable(bits))
        };
        let (ty, definition) = match self.name.as_str() {
            "print" => print(&[]),
            "print_i32" => print(&[I32]),
            "print_i64" => print(&[I64]),
            "print_f32" => print(&[F32]),
            "print_f64" => print(&[F64]),
            "print_i32_f32" => print(&[I32, F32]),
            "print_f64_f64" => print(&[F64, F64]),
            "global_i32" => global(I32, 666),
            "global_i64" => global(I64, 666),
            "global_f32" => global(F32, 666.6_f32.to_bits().into()),
            "global_f64" => global(F64, 666.6_f64.to_bits().into()),
            "memory" => (Extern::Memory(false), self.with_limits(1, 2)),
            name @ ("table" | "table64") => {
                (Extern::Table(RefType::FUNCREF, name == "table64"), self.with_limits(10, 20))
            }
            _ => return None,
        };
        (ty == self.ty).then_some(definition)
    }
}
