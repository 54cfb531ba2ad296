//! The source as LLVM's debug metadata.
//!
//! A function without a source gets an artificial one, since LLVM would lose the lines of whatever it
//! inlines there.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};

use ir::source::{Body, Declaration, Encoding, Global, Line, Member, Type, TypeRef, Variable};
use ir::{Decls, Func, Sym};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::Program;
use crate::split::Part;
use crate::writer::{commas, quoted};

/// Above the numbers of all other metadata.
const FIRST_NODE: usize = 2000;
pub const MODULE_FLAGS: [&str; 2] =
    [r#"!{i32 7, !"Dwarf Version", i32 4}"#, r#"!{i32 2, !"Debug Info Version", i32 3}"#];

/// The number of the unit of the functions that have none.
const NO_SOURCE: u32 = u32::MAX;

/// A node's number among those here.
type Node = usize;

fn name(node: Node) -> String {
    format!("!{}", FIRST_NODE + node)
}

fn list(nodes: impl IntoIterator<Item = impl Display>) -> String {
    format!("!{{{}}}", commas(nodes))
}

fn text(string: &str) -> String {
    quoted(string.replace('\0', "?").as_bytes())
}

/// Where a unit's nodes are. Its files have consecutive numbers.
#[derive(Clone, Copy)]
struct UnitNodes {
    unit: Node,
    files: Node,
    /// Its place among the module's.
    number: u32,
}

impl UnitNodes {
    fn place(self, line: Line) -> String {
        format!("file: {}, line: {}", name(self.files + line.file as usize), line.line)
    }
}

/// One of a function's scopes, and the location of the call that it was inlined at.
#[derive(Clone, Copy)]
struct ScopeNodes {
    scope: Node,
    inlined_at: Option<Node>,
    unit: UnitNodes,
}

pub struct Debug<'a> {
    decls: &'a Decls,
    nodes: Vec<String>,
    /// Those that the part has something of.
    units: BTreeMap<u32, UnitNodes>,
    /// By unit and function.
    subprograms: FxHashMap<(u32, u32), Node>,
    globals: FxHashMap<Sym, Node>,
    /// By unit and type, for those that the part names. The text of the `unwritten` comes last.
    types: FxHashMap<(u32, u32), Node>,
    unwritten: Vec<(UnitNodes, u32, Node)>,
    /// Those of the function being printed.
    scopes: Vec<ScopeNodes>,
    locations: FxHashMap<Line, Node>,
}

impl<'a> Debug<'a> {
    /// `own` has what the part defines.
    pub fn new(program: &'a Program, part: &Part, own: &FxHashSet<Sym>) -> Debug<'a> {
        let (nodes, units, subprograms, globals, types, unwritten, scopes, locations) = Default::default();
        let decls = &program.module.decls;
        let mut debug =
            Debug { decls, nodes, units, subprograms, globals, types, unwritten, scopes, locations };
        let bodies =
            part.funcs.iter().chain(&part.copied_funcs).flat_map(|&at| &program.module.funcs[at].source);
        let mut numbers: BTreeSet<u32> =
            bodies.flat_map(|body| &body.scopes).map(|scope| scope.unit).collect();
        numbers.extend(own.iter().filter_map(|sym| program.units.get(sym)));
        numbers.extend((0..decls.units.len() as u32).filter(|_| part.has_rest));
        numbers.iter().for_each(|&number| debug.add_unit(number, &decls.units[number as usize].files));
        debug.add_unit(NO_SOURCE, &["<no source>".into()]);
        numbers.into_iter().chain([NO_SOURCE]).for_each(|number| debug.finish_unit(number, part, own));
        debug
    }

    fn add(&mut self, node: String) -> Node {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn add_unit(&mut self, number: u32, files: &[String]) {
        let unit = self.add(String::new());
        let nodes = UnitNodes { unit, files: unit + 1, number };
        self.nodes
            .extend(files.iter().map(|path| format!("!DIFile(filename: {}, directory: \".\")", text(path))));
        self.units.insert(number, nodes);
    }

    fn ty(&mut self, unit: UnitNodes, ty: TypeRef) -> String {
        let Some(ty) = ty else { return "null".into() };
        name(*self.types.entry((unit.number, ty)).or_insert_with(|| {
            self.unwritten.push((unit, ty, self.nodes.len()));
            self.nodes.push(String::new());
            self.nodes.len() - 1
        }))
    }

    fn declaration(&mut self, unit: UnitNodes, declaration: &Declaration) -> String {
        let Declaration { name, line, ty, .. } = declaration;
        format!("name: {}, {}, type: {}", text(name), unit.place(*line), self.ty(unit, *ty))
    }

    /// Only one part keeps the `typedef`s that nothing uses.
    fn finish_unit(&mut self, number: u32, part: &Part, own: &FxHashSet<Sym>) {
        let (decls, nodes) = (self.decls, self.units[&number]);
        let (types, globals) =
            decls.units.get(number as usize).map_or((&[][..], &[][..]), |unit| (&unit.types, &unit.globals));
        let defined = globals.iter().filter(|global| own.contains(&global.sym));
        let globals = list(defined.map(|global| name(self.add_global(number, global))));
        let typedefs = (0..).zip(types).filter(|(_, ty)| part.has_rest && matches!(ty, Type::Typedef(..)));
        let typedefs = list(typedefs.map(|(number, _)| self.ty(nodes, Some(number))));
        self.nodes[nodes.unit] = format!(
            "distinct !DICompileUnit(language: DW_LANG_C11, file: {}, producer: \"bootlift {}\", \
             emissionKind: FullDebug, nameTableKind: None, retainedTypes: {typedefs}, globals: {globals})",
            name(nodes.files),
            env!("CARGO_PKG_VERSION"),
        );
    }

    fn add_global(&mut self, unit: u32, global: &Global) -> Node {
        let nodes = self.units[&unit];
        let scope = global.function.map_or(nodes.unit, |function| self.subprogram(unit, function));
        let declaration = self.declaration(nodes, &global.declaration);
        let variable = self.add(format!(
            "distinct !DIGlobalVariable(scope: {}, {}, isLocal: {}, isDefinition: true)",
            name(scope),
            declaration,
            !global.declaration.is_external
        ));
        let node =
            self.add(format!("!DIGlobalVariableExpression(var: {}, expr: !DIExpression())", name(variable)));
        self.globals.insert(global.sym, node);
        node
    }

    fn subprogram(&mut self, unit: u32, function: u32) -> Node {
        self.subprograms.get(&(unit, function)).copied().unwrap_or_else(|| {
            let (nodes, own) = (self.units[&unit], &self.decls.units[unit as usize].functions[function as usize]);
            let declaration = self.declaration(nodes, own);
            let local = if own.is_external { "" } else { " | DISPFlagLocalToUnit" };
            let node = self.add(format!(
                "distinct !DISubprogram({}, scopeLine: {}, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition{local}, unit: {})",
                declaration,
                own.line.line,
                name(nodes.unit)
            ));
            self.subprograms.insert((unit, function), node);
            node
        })
    }

    /// What follows a variable's definition.
    pub fn of_global(&self, sym: Sym) -> String {
        self.globals.get(&sym).map_or(String::new(), |&node| format!(", !dbg {}", name(node)))
    }

    /// Starts on a function, and gives what follows its header.
    pub fn enter(&mut self, func: &Func) -> String {
        self.scopes.clear();
        self.locations = FxHashMap::default();
        let scopes = func.source.as_deref().map_or(&[][..], |body: &Body| &body.scopes);
        if scopes.first().is_none_or(|own| own.function.is_none()) {
            self.add_artificial_scope(func.sym);
        }
        for scope in scopes.iter().skip(self.scopes.len()) {
            let (unit, outer) =
                (self.units[&scope.unit], self.scopes.get(scope.opening.scope as usize).copied());
            let (node, inlined_at) = match (scope.function, outer) {
                (Some(function), _) => {
                    (self.subprogram(scope.unit, function), outer.map(|_| self.location(scope.opening)))
                }
                (None, outer) => {
                    let outer = outer.expect("a block lies in a function");
                    let block = format!(
                        "distinct !DILexicalBlock(scope: {}, {})",
                        name(outer.scope),
                        unit.place(scope.opening)
                    );
                    (self.add(block), outer.inlined_at)
                }
            };
            self.scopes.push(ScopeNodes { scope: node, inlined_at, unit });
        }
        format!(" !dbg {}", name(self.scopes[0].scope))
    }

    fn add_artificial_scope(&mut self, sym: Sym) {
        let unit = self.units[&NO_SOURCE];
        let scope = self.add(format!(
            "distinct !DISubprogram(name: {}, file: {}, type: !DISubroutineType(types: null), spFlags: DISPFlagDefinition, unit: {})",
            text(&self.decls[sym].name),
            name(unit.files),
            name(unit.unit)
        ));
        self.scopes.push(ScopeNodes { scope, inlined_at: None, unit });
    }

    fn location(&mut self, line: Line) -> Node {
        self.locations.get(&line).copied().unwrap_or_else(|| {
            let ScopeNodes { scope, inlined_at, unit } = self.scopes[line.scope as usize];
            // A scope lies in one file, unless this says otherwise.
            let file = name(unit.files + line.file as usize);
            let scope =
                format!("!DILexicalBlockFile(scope: {}, file: {file}, discriminator: 0)", name(scope));
            let call = inlined_at.map_or(String::new(), |call| format!(", inlinedAt: {}", name(call)));
            let column = line.column.min(u16::MAX.into());
            let node =
                self.add(format!("!DILocation(line: {}, column: {column}, scope: {scope}{call})", line.line));
            self.locations.insert(line, node);
            node
        })
    }

    /// What follows an instruction from this line.
    pub fn at(&mut self, line: Line) -> String {
        format!(", !dbg {}", name(self.location(line)))
    }

    /// The instruction that says where a variable is. `number` counts the function's variables from one.
    pub fn declare(&mut self, variable: &Variable, number: usize) -> String {
        let declaration = &variable.declaration;
        let ScopeNodes { scope, unit, .. } = self.scopes[declaration.line.scope as usize];
        let argument = if variable.is_parameter { format!(", arg: {number}") } else { String::new() };
        let described = self.declaration(unit, declaration);
        let node = self.add(format!("!DILocalVariable(scope: {}, {described}{argument})", name(scope)));
        format!(
            "call void @llvm.dbg.declare(metadata ptr {}, metadata {}, metadata !DIExpression({})){}",
            variable.slot.map_or("poison".into(), |slot| format!("%s{}", slot.0)),
            name(node),
            if variable.is_indirect { "DW_OP_deref" } else { "" },
            self.at(declaration.line)
        )
    }

    pub fn print(&mut self, out: &mut String) {
        while let Some((unit, number, node)) = self.unwritten.pop() {
            let ty = &self.decls.units[unit.number as usize].types[number as usize];
            self.nodes[node] = type_node(ty, &mut |ty| self.ty(unit, ty));
        }
        let _ = writeln!(out, "declare void @llvm.dbg.declare(metadata, metadata, metadata)");
        let _ = writeln!(out, "!llvm.dbg.cu = {}", list(self.units.values().map(|nodes| name(nodes.unit))));
        for (node, text) in self.nodes.iter().enumerate() {
            let _ = writeln!(out, "{} = {text}", name(node));
        }
    }
}

/// `node_of` names another type.
fn type_node(ty: &Type, node_of: &mut dyn FnMut(TypeRef) -> String) -> String {
    let mut derived = |tag: &str, base: TypeRef, more: &str| {
        format!("!DIDerivedType(tag: DW_TAG_{tag}, baseType: {}{more})", node_of(base))
    };
    let composite =
        |tag: &str, fields: String| format!("distinct !DICompositeType(tag: DW_TAG_{tag}_type, {fields})");
    match *ty {
        Type::Basic { ref name, encoding, size } => {
            format!(
                "!DIBasicType(name: {}, size: {}, encoding: DW_ATE_{})",
                text(name),
                8 * size,
                encoding_name(encoding)
            )
        }
        Type::Pointer(base) => derived("pointer_type", base, ", size: 64"),
        Type::Const(base) => derived("const_type", base, ""),
        Type::Volatile(base) => derived("volatile_type", base, ""),
        Type::Typedef(ref name, base) => derived("typedef", base, &format!(", name: {}", text(name))),
        Type::Array { element, count, is_vector } => {
            let (base, count) = (node_of(element), count.map_or(-1, |count| count as i64));
            let vector = if is_vector { ", size: 128, flags: DIFlagVector" } else { "" };
            composite(
                "array",
                format!("baseType: {base}, elements: !{{!DISubrange(count: {count})}}{vector}"),
            )
        }
        Type::Record { ref name, is_union, size, ref members } => {
            let extent = size.map_or("flags: DIFlagFwdDecl".into(), |size| format!("size: {}", 8 * size));
            let members = list(members.iter().map(|member| member_node(member, &node_of(member.ty))));
            composite(
                if is_union { "union" } else { "structure" },
                format!("name: {}, {extent}, elements: {members}", text(name)),
            )
        }
        Type::Enumeration { ref name, size, underlying, ref values } => {
            let value = |&(ref name, value): &(String, i128)| {
                // LLVM would extend the shortest unsigned form by the enumeration's sign.
                format!("!DIEnumerator(name: {}, value: {value})", text(name))
            };
            let (name, base, values) = (text(name), node_of(underlying), list(values.iter().map(value)));
            composite(
                "enumeration",
                format!("name: {name}, size: {}, baseType: {base}, elements: {values}", 8 * size),
            )
        }
        Type::Function { result, ref parameters, is_variadic } => {
            let all =
                [result].into_iter().chain(parameters.iter().copied()).chain(is_variadic.then_some(None));
            format!("!DISubroutineType(types: {})", list(all.map(node_of)))
        }
    }
}

fn member_node(member: &Member, base: &str) -> String {
    let bits = member
        .bits
        .map_or(String::new(), |bits| format!(", size: {bits}, flags: DIFlagBitField, extraData: i64 0"));
    let name = text(&member.name);
    format!(
        "!DIDerivedType(tag: DW_TAG_member, name: {name}, baseType: {base}, offset: {}{bits})",
        member.bit_offset
    )
}

fn encoding_name(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::Boolean => "boolean",
        Encoding::SignedChar => "signed_char",
        Encoding::UnsignedChar => "unsigned_char",
        Encoding::Signed => "signed",
        Encoding::Unsigned => "unsigned",
        Encoding::Float => "float",
        Encoding::Complex => "complex_float",
    }
}
