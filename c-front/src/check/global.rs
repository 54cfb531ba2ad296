//! Functions and variables of static storage: linkage, redeclaration, and what remains at the end of the file.

use rustc_hash::FxHashMap;

use super::library::Shortcut;
use super::{Attributes, Checked, Checker, Failed, Meaning, PrintFormat};
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{Definition, ExprId, ExprKind, Flags, Global, GlobalId};
use crate::types::{Length, Qualifiers, Ty};

const MAX_ALIAS_CHAIN: usize = 256;

/// The storage class, as far as it bears on linkage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linking {
    Static,
    Extern,
    Unspecified,
}

/// What one declarator says.
#[derive(Clone, Copy)]
pub struct Declared {
    pub name: Name,
    pub label: Option<Name>,
    pub loc: Loc,
    pub ty: Ty,
    pub linking: Linking,
    pub attributes: Attributes,
}

/// The facts about a global that only checking needs.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub(super) shortcut: Option<Shortcut>,
    pub(super) format: Option<PrintFormat>,
    /// The argument, from zero, of which the result is a translation that serves as a format just as well.
    pub(super) format_argument: Option<u8>,
    alias: Option<Name>,
    /// The program has used it without declaring it.
    implicit: bool,
    /// Some declaration at file scope lacks `inline` or has `extern`.
    declared_external: bool,
    /// It is defined `extern inline`.
    extern_inline: bool,
}

impl Checker<'_, '_> {
    pub(super) fn new_global(&mut self, name: Option<Name>, loc: Loc, ty: Ty, flags: Flags) -> GlobalId {
        let definition = Definition::None;
        self.unit.globals.push(Global {
            extensions: ir::Extensions::default(),
            name,
            label: None,
            loc,
            ty,
            align: 0,
            flags,
            constructor: None,
            destructor: None,
            section: None,
            allocation: [None; 2],
            objection: None,
            definition,
        });
        self.known.push(Known::default());
        GlobalId::new(self.unit.globals.len() - 1)
    }

    /// A use of the global.
    #[inline]
    pub fn global(&mut self, id: GlobalId, loc: Loc) -> ExprId {
        self.unit[id].flags |= Flags::REFERENCED;
        if self.unit[id].flags.has(Flags::UNAVAILABLE) {
            self.error(loc, format!("{} is unavailable", self.quote_global(id)));
        } else if self.unit[id].flags.has(Flags::DEPRECATED) {
            self.warn(loc, "deprecated-declarations", format!("{} is deprecated", self.quote_global(id)));
        }
        self.node(ExprKind::Global(id), self.unit[id].ty, loc)
    }

    fn quote_global(&self, id: GlobalId) -> String {
        self.quote(self.unit[id].name.unwrap_or_default())
    }

    /// Declares a static variable in a block.
    pub(super) fn new_static(&mut self, declared: &Declared) -> GlobalId {
        let id = self.new_global(Some(declared.name), declared.loc, declared.ty, Flags::INTERNAL);
        self.merge_attributes(id, declared);
        self.declare_name(declared.name, declared.loc, Meaning::Global(id));
        if self.options.describes() {
            self.flow.outline.statics.push((id, self.flow.block));
        }
        id
    }

    fn merge_attributes(&mut self, id: GlobalId, Declared { attributes, label, loc, .. }: &Declared) {
        let (global, known) = (&mut self.unit.globals[id.index()], &mut self.known[id.index()]);
        global.flags |= attributes.flags;
        global.extensions = global.extensions | attributes.extensions;
        global.label = label.or(global.label);
        global.align = global.align.max(attributes.align);
        global.constructor = attributes.constructor.or(global.constructor);
        global.destructor = attributes.destructor.or(global.destructor);
        global.section = attributes.section.or(global.section);
        if let Some(hides) =
            self.pp.hides_declarations().filter(|_| !global.flags.has(Flags::HIDDEN | Flags::VISIBLE))
        {
            global.flags |= if hides { Flags::HIDDEN } else { Flags::VISIBLE };
        }
        global.objection = attributes.objection.or(global.objection);
        if attributes.allocation[0].is_some() {
            global.allocation = attributes.allocation;
        }
        known.format = attributes.format.or(known.format);
        known.format_argument = attributes.format_argument.or(known.format_argument);
        if attributes.alias.is_some() {
            (known.alias, global.definition) = (attributes.alias, Definition::Alias(id));
        }
        self.has_constexpr |= attributes.flags.has(Flags::CONSTEXPR);
        if attributes.section.is_some() && attributes.flags.has(Flags::THREAD_LOCAL) {
            self.error(*loc, "attribute 'section' is not supported on a thread-local");
        }
    }

    /// Declares, or declares again, a name with linkage.
    pub(super) fn declare_global(&mut self, declared: Declared) -> Checked<GlobalId> {
        let Declared { name, loc, ty, linking, attributes, .. } = declared;
        let id = match self.linked.get(&name) {
            Some(&id) => self.redeclare(id, &declared).map(|()| id)?,
            None => {
                let flags = if linking == Linking::Static { Flags::INTERNAL } else { Flags::NONE };
                let id = self.new_global(Some(name), loc, ty, flags);
                self.linked.insert(name, id);
                id
            }
        };
        self.merge_attributes(id, &declared);
        if self.types.is_function(ty) && !self.unit[id].flags.has(Flags::INTERNAL) {
            let is_external = linking == Linking::Extern || !attributes.flags.has(Flags::INLINE);
            self.known[id.index()].declared_external |= is_external && self.scopes.depth() == 0;
            self.recognize(id, name);
        }
        self.declare_name(name, loc, Meaning::Global(id));
        Ok(id)
    }

    fn redeclare(&mut self, id: GlobalId, declared: &Declared) -> Checked<()> {
        let Global { ty: old, loc: earlier, flags, .. } = self.unit[id];
        let was_implicit = std::mem::take(&mut self.known[id.index()].implicit);
        let returns = |ty| self.types.prototype(ty).map(|prototype| prototype.result);
        // A guess at a function's type does no harm if the real one returns nothing.
        let forgiven = was_implicit && returns(declared.ty) == Some(Ty::VOID);
        if !forgiven && !self.types.compatible(old, declared.ty) {
            return Err(self.conflicting_types(declared, old, earlier));
        }
        let is_internal = flags.has(Flags::INTERNAL);
        let difference = match declared.linking {
            Linking::Static if !is_internal => "is 'static' here, but was not before",
            Linking::Unspecified if is_internal && !self.types.is_function(old) => {
                "was 'static' before, but is not here"
            }
            _ if flags.has(Flags::THREAD_LOCAL) != declared.attributes.flags.has(Flags::THREAD_LOCAL) => {
                "is thread-local in only one of its declarations"
            }
            _ => {
                self.unit[id].ty =
                    if forgiven { declared.ty } else { self.types.composite(old, declared.ty) };
                return Ok(());
            }
        };
        Err(self.conflict(declared.loc, format!("{} {difference}", self.quote(declared.name)), earlier))
    }

    pub(super) fn conflicting_types(&mut self, declared: &Declared, old: Ty, earlier: Loc) -> Failed {
        let (name, new, old) = (self.quote(declared.name), self.spell(declared.ty), self.spell(old));
        self.conflict(
            declared.loc,
            format!("conflicting types for {name}: {new} here, but {old} before"),
            earlier,
        )
    }

    pub(super) fn check_not_defined(&mut self, id: GlobalId, loc: Loc) -> Checked<()> {
        let earlier = std::mem::replace(&mut self.unit[id].loc, loc);
        if matches!(self.unit[id].definition, Definition::None | Definition::Tentative)
            || self.is_gnu_inline_only(id)
        {
            return Ok(());
        }
        Err(self.conflict(loc, format!("{} is defined twice", self.quote_global(id)), earlier))
    }

    /// Declares a function whose body follows.
    pub(super) fn declare_definition(
        &mut self,
        mut declared: Declared,
        is_old_style: bool,
    ) -> Checked<GlobalId> {
        // An old-style definition takes the parameter types of an earlier prototype, promoted or not.
        if is_old_style
            && let Some(earlier) = self.linked.get(&declared.name).map(|&id| self.unit[id].ty)
            && let (Some(old), Some(new)) = (self.types.prototype(earlier), self.types.prototype(declared.ty))
            && self.types.compatible(old.result, new.result)
        {
            declared.ty = earlier;
        }
        if self.types.prototype(declared.ty).is_some_and(|prototype| prototype.unspecified) {
            self.lint(declared.loc, "strict-prototypes", "this definition is not a prototype");
        }
        self.check_earlier_prototype(&declared);
        let id = self.declare_global(declared)?;
        self.check_not_defined(id, declared.loc)?;
        let known = &mut self.known[id.index()];
        known.extern_inline =
            declared.linking == Linking::Extern && declared.attributes.flags.has(Flags::INLINE);
        known.shortcut = None;
        Ok(id)
    }

    fn check_earlier_prototype(&mut self, declared: &Declared) {
        if !self.pp.wants("missing-prototypes") {
            return;
        }
        let earlier = self.linked.get(&declared.name).map(|&id| &self.unit[id]);
        let is_announced = earlier.is_some_and(|global| {
            global.flags.has(Flags::INTERNAL)
                || self.types.prototype(global.ty).is_some_and(|it| !it.unspecified)
        });
        let is_exempt = declared.linking == Linking::Static
            || declared.attributes.flags.has(Flags::INLINE)
            || self.pp.names.bytes(declared.name) == b"main";
        if !is_announced && !is_exempt {
            self.warn(
                declared.loc,
                "missing-prototypes",
                format!("{} has no earlier prototype", self.quote(declared.name)),
            );
        }
    }

    fn has_gnu_inlining(&self, id: GlobalId) -> bool {
        self.unit[id].flags.has(Flags::GNU_INLINE) || self.options.gnu89_inline || self.year() < 1999
    }

    fn is_gnu_inline_only(&self, id: GlobalId) -> bool {
        self.known[id.index()].extern_inline && self.has_gnu_inlining(id)
    }

    fn is_inline_only(&self, id: GlobalId) -> bool {
        let known = self.known[id.index()];
        let by_declarations =
            if self.has_gnu_inlining(id) { known.extern_inline } else { !known.declared_external };
        by_declarations && !self.unit[id].flags.has(Flags::INTERNAL)
    }

    /// The function of this name, which is given the type `ty` if the program has not declared it.
    pub(super) fn implicit_global(&mut self, name: Name, ty: Ty, loc: Loc) -> GlobalId {
        if let Some(&id) = self.linked.get(&name) {
            return id;
        }
        let id = self.new_global(Some(name), loc, ty, Flags::NONE);
        self.linked.insert(name, id);
        self.known[id.index()].implicit = true;
        self.recognize(id, name);
        id
    }

    /// A function that is called without a declaration.
    pub fn implicit_function(&mut self, name: Name, loc: Loc) -> ExprId {
        if self.year() >= 1999 && !self.linked.contains_key(&name) {
            self.warn(
                loc,
                "implicit-function-declaration",
                format!("the function {} is not declared", self.quote(name)),
            );
        }
        let ty = self.known_type(name).unwrap_or_else(|| self.types.function(Ty::INT, &[], false, true));
        let id = self.implicit_global(name, ty, loc);
        self.global(id, loc)
    }

    /// Settles what could have changed up to the end of the file.
    pub(super) fn finish_globals(&mut self) {
        for (name, target, loc) in std::mem::take(&mut self.pp.weak) {
            self.make_weak(name, target, loc);
        }
        let ids = (0..self.unit.globals.len()).map(GlobalId::new);
        let labelled = ids.clone().rev().filter_map(|id| Some((self.unit[id].label?, id))).collect();
        for id in ids {
            match self.unit[id].definition {
                _ if self.unit[id].flags.has(Flags::WEAK_REFERENCE) => {
                    self.resolve_weak_reference(id, &labelled)
                }
                Definition::Tentative => self.finish_tentative(id),
                Definition::Alias(_) => self.resolve_alias(id, &labelled),
                Definition::Function(_) if self.is_inline_only(id) => {
                    self.unit[id].flags |= Flags::INLINE_ONLY
                }
                _ => {}
            }
            self.check_use(id);
        }
    }

    /// `#pragma weak`. A name that is to be an alias need not be declared.
    fn make_weak(&mut self, name: Name, target: Option<Name>, loc: Loc) {
        if let Some(target) = target {
            let ty = self.linked.get(&target).map_or(Ty::INT, |&id| self.unit[id].ty);
            let id = self.implicit_global(name, ty, loc);
            if self.check_not_defined(id, loc).is_ok() {
                (self.known[id.index()].alias, self.unit[id].definition) =
                    (Some(target), Definition::Alias(id));
            }
        }
        if let Some(&id) = self.linked.get(&name) {
            self.unit[id].flags |= Flags::WEAK;
        }
    }

    /// It is an alias of what this file defines, and otherwise a weak import under the other name.
    fn resolve_weak_reference(&mut self, id: GlobalId, labelled: &FxHashMap<Name, GlobalId>) {
        let Global { flags, loc, .. } = self.unit[id];
        let Some(name) = self.known[id.index()].alias.filter(|_| flags.has(Flags::INTERNAL)) else {
            self.error(loc, "a 'weakref' must be 'static' and name its target");
            return;
        };
        let target = self.linked.get(&name).map(|&target| &self.unit[target]);
        if target.is_some_and(|target| !matches!(target.definition, Definition::None)) {
            return self.resolve_alias(id, labelled);
        }
        let global = &mut self.unit[id];
        (global.label, global.definition) = (Some(name), Definition::None);
        global.flags = flags.without(Flags::INTERNAL) | Flags::WEAK;
    }

    fn finish_tentative(&mut self, id: GlobalId) {
        let Global { ty, loc, .. } = self.unit[id];
        if let Some((element, Length::Unknown)) = self.types.array(ty) {
            self.warn(
                loc,
                "tentative-array",
                format!("{} is taken to have one element", self.quote_global(id)),
            );
            self.unit[id].ty = self.types.array_of(element, Length::Fixed(1));
        } else if self.types.size(ty).is_none() {
            self.error(loc, format!("{} has the incomplete type {}", self.quote_global(id), self.spell(ty)));
        }
    }

    /// `labelled` has the first global with each asm label.
    fn resolve_alias(&mut self, id: GlobalId, labelled: &FxHashMap<Name, GlobalId>) {
        let (mut target, mut length) = (Some(id), 0);
        let is_indirect = |id: GlobalId| self.unit[id].flags.has(Flags::INDIRECT);
        let mut leads_to_resolver = false;
        while let Some(alias) = target
            && let Some(name) = self.known[alias.index()].alias
        {
            leads_to_resolver |= is_indirect(alias);
            if length == MAX_ALIAS_CHAIN {
                let message = format!("aliases form a circle, or a chain longer than the limit of {length}");
                self.error(self.unit[id].loc, message);
                return;
            }
            (target, length) = (self.linked.get(&name).or(labelled.get(&name)).copied(), length + 1);
        }
        if leads_to_resolver {
            self.unit[id].flags |= Flags::INDIRECT;
            if target.into_iter().chain([id]).any(|it| !self.types.is_function(self.unit[it].ty)) {
                self.error(self.unit[id].loc, "an 'ifunc' and its resolver must be functions");
            }
        }
        match target.map(|target| (target, &self.unit[target].definition)) {
            Some((target, Definition::Tentative | Definition::Data(_) | Definition::Function(_))) => {
                self.unit[target].flags |= Flags::REFERENCED | Flags::ADDRESS_TAKEN;
                self.unit[id].definition = Definition::Alias(target);
            }
            _ => {
                self.error(
                    self.unit[id].loc,
                    format!("what {} is an alias of is not defined here", self.quote_global(id)),
                );
            }
        }
    }

    fn check_use(&mut self, id: GlobalId) {
        let Global { name, loc, ty, flags, constructor, destructor, .. } = self.unit[id];
        if name.is_none() || !flags.has(Flags::INTERNAL) || self.pp.diagnostics.has_errors() {
            return;
        }
        let is_defined = !matches!(self.unit[id].definition, Definition::None);
        let excuses = Flags::REFERENCED | Flags::MAYBE_UNUSED | Flags::KEEP | Flags::INLINE;
        if !is_defined && flags.has(Flags::REFERENCED) {
            self.warn(
                loc,
                "undefined-internal",
                format!("{} is 'static' and used, but never defined", self.quote_global(id)),
            );
        } else if !flags.has(excuses) && constructor.or(destructor).is_none() && !ty.is(Qualifiers::CONST) {
            let (warning, kind) = if self.types.is_function(ty) {
                ("unused-function", "function")
            } else {
                ("unused-variable", "variable")
            };
            self.lint(loc, warning, format!("unused {kind} {}", self.quote_global(id)));
        }
    }
}
