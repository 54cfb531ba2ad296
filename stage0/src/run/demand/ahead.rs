//! Has other cores compile the bodies that the program is likely to call next.
//!
//! Those are the callees of the body that it has just entered for the first time, in the order of its code, and after
//! them their callees. The guesses go no further, so the cores come to rest when the program does.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::driver::Failure;
use crate::driver::lock::lock;
use crate::driver::on_demand::{Bodies, Function, Referent};

/// How many calls away from a body that has run.
const MAX_DISTANCE: u8 = 2;

type Compiled = Result<Function, Failure>;

enum State {
    Untouched,
    Busy,
    Ready(Box<Compiled>),
    Taken,
}

struct Shared {
    states: Vec<State>,
    /// Bodies with their distances, the likeliest first.
    guesses: VecDeque<(usize, u8)>,
    is_over: bool,
}

pub struct Ahead<'a> {
    bodies: &'a Bodies<'a>,
    shared: Mutex<Shared>,
    has_guesses: Condvar,
    has_finished: Condvar,
}

impl Shared {
    fn is_untouched(&self, body: usize) -> bool {
        matches!(self.states[body], State::Untouched)
    }

    /// Takes the likeliest body, if it is `wanted`.
    fn claim(&mut self, wanted: impl Fn(usize) -> bool) -> Option<(usize, u8)> {
        while !self.is_untouched(self.guesses.front()?.0) {
            self.guesses.pop_front();
        }
        let guess = self.guesses.pop_front_if(|guess| wanted(guess.0))?;
        self.states[guess.0] = State::Busy;
        Some(guess)
    }
}

impl<'a> Ahead<'a> {
    pub fn new(bodies: &'a Bodies<'a>, is_installed: impl Fn(usize) -> bool) -> Ahead<'a> {
        let state = |body| if is_installed(body) { State::Taken } else { State::Untouched };
        let states = (0..bodies.count()).map(state).collect();
        let shared = Mutex::new(Shared { states, guesses: VecDeque::new(), is_over: false });
        Ahead { bodies, shared, has_guesses: Condvar::new(), has_finished: Condvar::new() }
    }

    /// What each of the other cores does.
    pub fn work(&self) {
        let (mut compile, mut shared) = (self.bodies.compiler(), lock(&self.shared));
        while !shared.is_over {
            shared = match shared.claim(|_| true) {
                Some(guess) => self.prepare(shared, guess, &mut compile),
                None => self.has_guesses.wait(shared).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    pub fn stop(&self) {
        lock(&self.shared).is_over = true;
        self.has_guesses.notify_all();
    }

    /// The code of a body that the program has called.
    pub fn take(&self, body: usize, compile: &mut impl FnMut(usize) -> Compiled) -> Compiled {
        let mut shared = lock(&self.shared);
        while matches!(shared.states[body], State::Busy) {
            // What is no larger will be done about as soon.
            shared = match shared.claim(|other| self.bodies.size(other) <= self.bodies.size(body)) {
                Some(guess) => self.prepare(shared, guess, compile),
                None => self.has_finished.wait(shared).unwrap_or_else(PoisonError::into_inner),
            };
        }
        let state = std::mem::replace(&mut shared.states[body], State::Taken);
        drop(shared);
        let compiled = if let State::Ready(compiled) = state { *compiled } else { compile(body) };
        self.guess(&mut lock(&self.shared), &compiled, 1);
        compiled
    }

    fn prepare<'s>(
        &'s self,
        shared: MutexGuard<'s, Shared>,
        (body, distance): (usize, u8),
        compile: &mut impl FnMut(usize) -> Compiled,
    ) -> MutexGuard<'s, Shared> {
        drop(shared);
        let compiled = compile(body);
        let mut shared = lock(&self.shared);
        self.guess(&mut shared, &compiled, distance + 1);
        shared.states[body] = State::Ready(Box::new(compiled));
        self.has_finished.notify_one();
        shared
    }

    fn guess(&self, shared: &mut Shared, caller: &Compiled, distance: u8) {
        let Some(caller) = caller.as_ref().ok().filter(|_| distance <= MAX_DISTANCE) else { return };
        let callees = caller.code.relocs.iter().filter_map(|reloc| match self.bodies.referent(reloc.sym) {
            Referent::Body(body) if shared.is_untouched(body) => Some((body, distance)),
            _ => None,
        });
        let callees: Vec<_> = callees.collect();
        if callees.is_empty() {
            return;
        }
        if distance == 1 {
            callees.into_iter().rev().for_each(|guess| shared.guesses.push_front(guess));
        } else {
            shared.guesses.extend(callees);
        }
        self.has_guesses.notify_all();
    }
}
