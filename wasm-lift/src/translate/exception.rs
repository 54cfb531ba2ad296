//! Exceptions, in both forms: `try_table`, and the older `try` with its clauses in line.
//!
//! Each attempt has one landing block, which every call and throw inside it leads to. That compares the tag
//! with each clause's, and passes on what none takes. It is written at the attempt's end, and only if
//! something leads to it.

use ir::{Block, Cond, Hint, Trap, Value, Var};
use wasmparser::{BlockType, Catch};

use super::Translator;
use super::control::Construct;
use crate::throwing::Throwing;

#[derive(Clone, Copy)]
enum Target {
    /// The label of the frame with this index, and whether it takes an exnref too.
    Label(usize, bool),
    /// The start of an older clause.
    Body(Block),
}

#[derive(Clone, Copy)]
struct Clause {
    /// None to take every exception.
    tag: Option<u32>,
    target: Target,
}

#[derive(Clone, Copy)]
struct Attempt {
    frame: usize,
    landing: Option<Block>,
    first_clause: usize,
    /// The exnref that an older clause has caught, once a `rethrow` asks for it.
    caught: Option<Var>,
}

/// Both lists of attempts are in the order of their frames.
#[derive(Default)]
pub struct Attempts {
    trying: Vec<Attempt>,
    /// Those whose older clauses have begun, and so catch nothing more.
    handling: Vec<Attempt>,
    clauses: Vec<Clause>,
}

impl<'a> Translator<'a> {
    fn throwing(&self) -> &'a Throwing {
        self.wasm.throwing.as_ref().expect("only a module with a tag has exceptions")
    }

    /// Where an exception goes from here, unless it leaves the function.
    #[inline]
    pub(super) fn landing(&mut self) -> Option<Block> {
        self.landing_of(self.attempts.trying.len().checked_sub(1)?)
    }

    fn landing_of(&mut self, attempt: usize) -> Option<Block> {
        self.wasm.throwing.as_ref()?;
        Some(*self.attempts.trying[attempt].landing.get_or_insert_with(|| self.builder.new_block()))
    }

    pub(super) fn begin_try(&mut self, ty: BlockType, catches: &[Catch]) {
        let (frame, first_clause) = (self.frames.len(), self.attempts.clauses.len());
        self.attempts.trying.push(Attempt { frame, landing: None, first_clause, caught: None });
        self.attempts.clauses.extend(catches.iter().map(|&catch| {
            let (tag, depth, takes_reference) = match catch {
                Catch::One { tag, label } => (Some(tag), label, false),
                Catch::OneRef { tag, label } => (Some(tag), label, true),
                Catch::All { label } => (None, label, false),
                Catch::AllRef { label } => (None, label, true),
            };
            Clause { tag, target: Target::Label(frame - 1 - depth as usize, takes_reference) }
        }));
        self.begin_block(ty);
        self.frames[frame].construct = Construct::Try;
    }

    /// A clause that no exception can reach is left as unreachable code.
    pub(super) fn begin_catch(&mut self, tag: Option<u32>) {
        let top = self.frames.len() - 1;
        self.fall_to_label(top);
        let Attempts { trying, handling, clauses } = &mut self.attempts;
        handling.extend(trying.pop_if(|attempt| attempt.frame == top));
        if handling.last().is_some_and(|attempt| attempt.landing.is_some()) {
            let body = self.builder.new_block();
            clauses.push(Clause { tag, target: Target::Body(body) });
            self.builder.switch_to(body);
            self.stack.truncate(self.frames[top].height as usize);
            if let Some(tag) = tag {
                self.push_payload(tag);
                self.hold_params(self.wasm.tags[tag as usize].ty);
            }
        }
    }

    pub(super) fn delegate(&mut self, depth: u32) {
        self.end_try(depth);
        self.end();
    }

    /// What no clause takes goes on as if it were thrown just inside the construct whose label is `depth`
    /// outside this one.
    pub(super) fn end_try(&mut self, depth: u32) {
        let top = self.frames.len() - 1;
        self.frames[top].construct = Construct::Block;
        let Attempts { trying, handling, .. } = &mut self.attempts;
        let attempt =
            trying.pop_if(|it| it.frame == top).or_else(|| handling.pop()).expect("a `try` is open");
        if let Some(landing) = attempt.landing {
            self.fall_to_label(top);
            self.builder.switch_to(landing);
            self.builder.set_cold();
            for nth in attempt.first_clause..self.attempts.clauses.len() {
                if self.builder.is_open() {
                    self.try_clause(self.attempts.clauses[nth], attempt.caught);
                }
            }
            if self.builder.is_open() {
                let outer = self.attempts.trying.partition_point(|it| it.frame < top - depth as usize);
                let landing = outer.checked_sub(1).and_then(|attempt| self.landing_of(attempt));
                self.throwing().throw(landing, self.decls, self.builder);
            }
        }
        self.attempts.clauses.truncate(attempt.first_clause);
    }

    /// Leaves a block open if the clause may not take the exception.
    fn try_clause(&mut self, clause: Clause, caught: Option<Var>) {
        let otherwise = clause.tag.map(|tag| {
            let thrown = self.throwing().tag(self.builder);
            let wanted = self.builder.sym_addr(self.wasm.tags[tag as usize].sym);
            let (differs, otherwise) = (self.builder.cmp(Cond::Ne, thrown, wanted), self.builder.new_block());
            self.builder.branch_away(differs, true, otherwise, Hint::None);
            otherwise
        });
        let target = match clause.target {
            Target::Label(frame, takes_reference) => {
                let height = self.stack.len();
                let reference = takes_reference.then(|| self.keep_exception());
                if let Some(tag) = clause.tag {
                    self.push_payload(tag);
                }
                self.stack.extend(reference);
                let label = self.prepare_branch(frame);
                self.stack.truncate(height);
                label
            }
            Target::Body(body) => {
                if let Some(caught) = caught {
                    let reference = self.keep_exception();
                    self.hold(reference);
                    self.builder.write(caught, reference);
                }
                body
            }
        };
        self.builder.jump(target);
        if let Some(otherwise) = otherwise {
            self.builder.switch_to(otherwise);
        }
    }

    fn keep_exception(&mut self) -> Value {
        self.throwing().keep.call(&[], self.decls, self.builder)
    }

    fn push_payload(&mut self, tag: u32) {
        let types = &self.wasm.types[self.wasm.tags[tag as usize].ty as usize].0.params;
        self.throwing().push_payload(types, &mut self.stack, self.builder);
    }

    pub(super) fn throw(&mut self, tag: u32) {
        let tag = self.wasm.tags[tag as usize];
        let base = self.stack.len() - self.wasm.types[tag.ty as usize].0.params.len();
        self.throwing().set_exception(tag, &self.stack[base..], self.builder);
        let landing = self.landing();
        self.throwing().throw(landing, self.decls, self.builder);
    }

    pub(super) fn throw_reference(&mut self) {
        let reference = self.pop();
        // Without a tag there is no exception to refer to.
        let Some(throwing) = &self.wasm.throwing else { return self.builder.trap(Trap::NullReference) };
        let is_null = throwing.resume.call(&[reference], self.decls, self.builder);
        self.builder.trap_if(is_null, Trap::NullReference);
        let landing = self.landing();
        throwing.throw(landing, self.decls, self.builder);
    }

    pub(super) fn rethrow(&mut self, depth: u32) {
        let (frame, handling) = (self.frames.len() - 1 - depth as usize, &mut self.attempts.handling);
        let attempt = handling.partition_point(|attempt| attempt.frame < frame);
        let pointer = self.decls.target.pointer();
        let caught = *handling[attempt].caught.get_or_insert_with(|| self.builder.new_var(pointer));
        self.stack.push(self.builder.read(caught));
        self.throw_reference();
    }
}
