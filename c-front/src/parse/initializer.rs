//! Initializers, their designators, and compound literals.

use ir::Span;

use super::{Parsed, Parser, spelled};
use crate::check::{List, Part, Progress, Repetition, Unnamed};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::Kind;
use crate::tree::{ExprId, GlobalId, LocalId};
use crate::types::Ty;

impl Parser<'_, '_> {
    /// Reads the initializer of a static object, and defines it.
    pub(super) fn static_initializer(&mut self, id: GlobalId) -> Parsed<()> {
        let (ty, mut progress) = self.check.open_static_initializer(id);
        let ty = self.initializer(ty, &mut progress);
        self.check.close_static_initializer(id, ty, progress)
    }

    /// Reads the initializer of an automatic object, and gives its steps.
    pub(super) fn automatic_initializer(&mut self, local: LocalId) -> Parsed<Span> {
        let (mut progress, loc) = (Progress::default(), self.token.loc);
        let ty = self.initializer(self.check.local_type(local), &mut progress)?;
        self.check.close_automatic_initializer(local, ty, progress, loc)
    }

    /// Reads the braces after `(type)`, whose array lengths start at `first_length`.
    pub(super) fn compound_literal(&mut self, ty: Ty, first_length: usize, loc: Loc) -> Parsed<ExprId> {
        match self.check.literal_object(ty, loc)? {
            Unnamed::Static(id) => self.static_initializer(id).map(|()| self.check.global(id, loc)),
            Unnamed::Automatic(local) => {
                let steps = self.automatic_initializer(local)?;
                self.check.automatic_literal(local, steps, first_length, loc)
            }
        }
    }

    /// Gives the object's type, with the length that an array was missing.
    fn initializer(&mut self, ty: Ty, progress: &mut Progress) -> Parsed<Ty> {
        let loc = self.token.loc;
        let whole = self.check.whole_object(ty, loc)?;
        if self.at(Kind::LBrace) {
            self.nested(|parser| parser.braced(whole, progress))?;
        } else {
            let value = self.assignment()?;
            self.check.initialize_whole(whole, value, loc, progress)?;
        }
        self.check.initialized_type(ty, loc, progress)
    }

    fn braced(&mut self, part: Part, progress: &mut Progress) -> Parsed<()> {
        let open = self.advance().loc;
        if self.at(Kind::RBrace) {
            self.check.extension(open, Since::C23, "empty initializers");
        }
        let list = self.check.open_list(part, self.at(Kind::RBrace).then_some(self.token.loc), progress)?;
        let mut warned = false;
        while !self.at(Kind::RBrace) {
            let (first_expr, loc) = (self.check.expression_mark(), self.token.loc);
            if !self.element(list, progress)? && !std::mem::replace(&mut warned, true) {
                self.check.report_excess(list, loc);
            }
            self.check.close_element(first_expr, self.previous_loc, progress)?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        progress.close_list(list);
        self.expect(Kind::RBrace).map(drop)
    }

    /// Reads one element of the list, and says whether there was room.
    fn element(&mut self, list: List, progress: &mut Progress) -> Parsed<bool> {
        let is_old_designator = self.at(Kind::Ident) && self.peek().kind == Kind::Colon;
        if !matches!(self.token.kind, Kind::Dot | Kind::LBracket) && !is_old_designator {
            return self.element_value(list, false, progress);
        }
        let since = if is_old_designator { Since::Never } else { Since::C99 };
        self.check.extension(self.token.loc, since, "this kind of designator");
        progress.rewind(list);
        let repetitions = self.designation(progress)?;
        if repetitions.is_empty() {
            return self.element_value(list, true, progress);
        }
        let (first_step, loc) = (progress.open_range(), self.token.loc);
        self.element_value(list, true, progress)?;
        self.check.repeat(first_step, &repetitions, loc, progress)?;
        Ok(true)
    }

    fn element_value(&mut self, list: List, designated: bool, progress: &mut Progress) -> Parsed<bool> {
        if !self.at(Kind::LBrace) {
            let value = self.assignment()?;
            return self.check.place_value(list, value, designated, progress);
        }
        let Some(part) = self.check.next_part(list, progress) else {
            let depth = self.open_braces;
            while self.advance().kind != Kind::Eof && self.open_braces > depth {}
            return Ok(false);
        };
        self.nested(|parser| parser.braced(part, progress))?;
        self.check.step_cursor(progress);
        Ok(true)
    }

    /// Moves the cursor, which is at the braced object, as the designators say.
    fn designation(&mut self, progress: &mut Progress) -> Parsed<Vec<Repetition>> {
        let mut repetitions = Vec::new();
        if self.at(Kind::Ident) {
            let name = spelled(self.advance());
            self.advance();
            return self.check.designate_member(name, progress).map(|()| repetitions);
        }
        loop {
            if self.advance().kind == Kind::Dot {
                let name = self.name()?;
                self.check.designate_member(name, progress)?;
            } else {
                repetitions.extend(self.designate_element(progress)?);
            }
            if !matches!(self.token.kind, Kind::Dot | Kind::LBracket) {
                self.eat(Kind::Eq);
                return Ok(repetitions);
            }
            self.check.descend(progress);
        }
    }

    fn designate_element(&mut self, progress: &mut Progress) -> Parsed<Option<Repetition>> {
        let loc = self.token.loc;
        let low = self.integer_constant()?;
        let high = self.end_of_range(low)?;
        self.expect(Kind::RBracket)?;
        self.check.designate_elements(low, high, loc, progress)
    }
}
