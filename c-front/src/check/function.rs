//! A function's definition: its parameters, with a prototype or in the old style, and the ends of its body.

use ir::Span;
use rustc_hash::FxHashSet;

use super::flow::Flow;
use super::scope::Space;
use super::{Checked, Checker, Declared, Meaning, Parameters, Spelled};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{BlockId, Body, Definition, ExprId, Flags, GlobalId, GuardId, LocalId, Stmt};
use crate::types::Ty;

/// What is known of a body before its statements are read.
pub struct OpenBody {
    parameters: Vec<(LocalId, Ty)>,
    first_local: usize,
    first_block: BlockId,
}

impl Checker<'_, '_> {
    /// Declares the function, and enters the scope of its parameters again.
    pub fn open_function(&mut self, declared: Declared, parameters: &Parameters) -> Checked<GlobalId> {
        if self.scopes.depth() > 0 {
            return self.fail(declared.loc, "nested functions are not supported");
        }
        if parameters.has_star {
            return self.fail(declared.loc, "only a prototype can have the length '[*]'");
        }
        let id = self.declare_definition(declared, parameters.old_style.is_some())?;
        self.note_symbol(&declared, true);
        let result = self.types.prototype(declared.ty).map_or(Ty::INT, |prototype| prototype.result);
        if !self.types.is_void(result) && self.types.size(result).is_none() {
            return self.fail(
                declared.loc,
                format!("a function cannot return the incomplete type {}", self.spell(result)),
            );
        }
        self.flow.start(id, result, self.unit.labels.len());
        self.unit[id].extensions = self.unit[id].extensions | self.pp.extensions;
        self.flow.strict_floats =
            self.options.rounding_math || self.options.trapping_math || self.pp.leniency.strict_floats;
        if parameters.old_style.is_some() {
            self.lint(declared.loc, "old-style-definition", "this definition is in the old style");
        }
        self.open_outline(declared.loc);
        self.scopes.open();
        for binding in &parameters.bindings {
            self.scopes.bind(binding.name, binding.loc, binding.meaning);
        }
        self.lengths.extend(&parameters.lengths);
        Ok(id)
    }

    /// Leaves the function, even if its body has failed.
    pub fn close_function(&mut self, id: GlobalId, body: Checked<Body>) -> Checked<()> {
        (self.flow.function, self.flow.reachable, self.flow.strict_floats) = (None, true, false);
        self.unit[id].definition = Definition::Function(Box::new(body?));
        self.scopes.close();
        Ok(())
    }

    /// For a parameter that an old-style definition declares ahead of its body.
    pub fn check_listed(&mut self, local: LocalId, listed: &FxHashSet<Name>) {
        if !self.unit[local].name.is_some_and(|name| listed.contains(&name)) {
            self.error(self.unit[local].loc, "this name is not in the list of parameters");
        }
    }

    /// Settles the parameters, whose array lengths start at `first_length`, at the `{` that is at `loc`.
    pub fn open_body(
        &mut self,
        id: GlobalId,
        list: &Parameters,
        first_length: usize,
        loc: Loc,
    ) -> Checked<OpenBody> {
        let parameters = match &list.old_style {
            Some(names) => self.old_style_parameters(id, names, loc)?,
            None => list.locals.iter().map(|&local| (local, self.unit[local].ty.unqualified())).collect(),
        };
        for length in self.lengths.split_off(first_length) {
            self.emit(Stmt::Expr(length));
        }
        for &(local, ty) in &parameters {
            if self.unit[local].name.is_none() {
                self.extension(self.unit[local].loc, Since::C23, "parameters without a name");
            }
            if self.types.size(ty).is_none() {
                return self.fail(
                    self.unit[local].loc,
                    format!("a parameter has the incomplete type {}", self.spell(ty)),
                );
            }
        }
        let (first_local, first_block) = (self.unit.locals.len(), BlockId::new(self.unit.block_ends.len()));
        Ok(OpenBody { parameters, first_local, first_block })
    }

    /// The body's `}` is at `loc`.
    pub fn close_body(&mut self, id: GlobalId, body: OpenBody, loc: Loc) -> Body {
        self.locate(loc);
        self.close_guards(GuardId::NONE);
        self.end_of_function(id, loc);
        self.check_jumps();
        self.check_unused_locals(body.first_local);

        let Flow { first_label, first_local, calls_setjmp, .. } = self.flow;
        let first_statement = self.code.statements.len();
        self.code.statements.append(&mut self.flow.statements);
        self.flow.first_local = self.unit.locals.len();
        Body {
            code: self.code.clone().into(),
            parameters: body.parameters,
            locals: Span::new(first_local, self.unit.locals.len()),
            labels: Span::new(first_label, self.unit.labels.len()),
            statements: Span::new(first_statement, self.code.statements.len()),
            first_block: body.first_block,
            calls_setjmp,
            strict_floats: std::mem::take(&mut self.pp.leniency.strict_floats_here)
                || self.flow.strict_floats,
            compares_quietly: std::mem::take(&mut self.flow.compares_quietly),
            outline: std::mem::take(&mut self.flow.outline),
        }
    }

    fn old_style_parameters(
        &mut self,
        id: GlobalId,
        names: &[Spelled],
        loc: Loc,
    ) -> Checked<Vec<(LocalId, Ty)>> {
        let prototype = self.types.prototype(self.unit[id].ty).filter(|prototype| !prototype.unspecified);
        let declared = prototype.map(|prototype| self.types.parameters(prototype).to_vec());
        if declared.as_ref().is_some_and(|declared| declared.len() != names.len()) {
            return self.fail(loc, "the number of parameters differs from the prototype's");
        }
        let (mut parameters, mut listed) = (Vec::new(), FxHashSet::default());
        for (index, &name) in names.iter().enumerate() {
            if !listed.insert(name.name) {
                return self
                    .fail(name.loc, format!("the parameter {} is listed twice", self.quote(name.name)));
            }
            let local = self.old_style_parameter(name);
            let own = self.unit[local].ty.unqualified();
            let passed = declared.as_ref().map_or(self.types.argument_type(own), |declared| declared[index]);
            if !self.types.compatible(self.types.argument_type(own), self.types.argument_type(passed)) {
                return self.fail(
                    name.loc,
                    format!("the prototype gives this parameter the type {}", self.spell(passed)),
                );
            }
            parameters.push((local, passed));
        }
        Ok(parameters)
    }

    fn old_style_parameter(&mut self, Spelled { name, loc }: Spelled) -> LocalId {
        if let Some(binding) = self.scopes.find(Space::Ordinary, name)
            && let Meaning::Local(local) = binding.meaning
        {
            return local;
        }
        let local = self.new_local(Some(name), loc, Ty::INT);
        self.declare_name(name, loc, Meaning::Local(local));
        local
    }

    fn end_of_function(&mut self, id: GlobalId, loc: Loc) {
        let global = &self.unit[id];
        let is_main = global.name.is_some_and(|name| self.pp.names.bytes(name) == b"main");
        let falls_off = self.flow.reachable && !is_main && !global.flags.has(Flags::NAKED | Flags::NO_RETURN);
        if falls_off && !self.types.is_void(self.flow.result) {
            self.lint(loc, "return-type", "the end of a function that returns a value can be reached");
        }
        self.emit(Stmt::Return { value: ExprId::NONE, from: GuardId::NONE });
    }

    fn check_unused_locals(&mut self, first: usize) {
        if !self.pp.wants("unused-variable") || self.pp.diagnostics.has_errors() {
            return;
        }
        for index in first..self.unit.locals.len() {
            let local = self.unit.locals[index];
            if let Some(name) = local.name.filter(|_| !local.used && !local.is_parameter) {
                self.warn(local.loc, "unused-variable", format!("unused variable {}", self.quote(name)));
            }
        }
    }
}
