//! The table in which a function finds the constants that it has already.
//!
//! It holds only values, and compares with their instructions as they are now. So an entry whose instruction was
//! changed in place can mislead nobody. What it finds does not depend on the hash.

use crate::{Inst, Value};

const FIRST_SIZE: usize = 128;
const GROWTH: usize = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Constants {
    /// Empty, or a power of two of which at most half is taken.
    places: Vec<Value>,
    count: usize,
}

impl Constants {
    pub fn clear(&mut self) {
        self.places.clear();
        self.count = 0;
    }

    pub fn load(&mut self, other: &Constants) {
        self.places.clone_from(&other.places);
        self.count = other.count;
    }

    /// The value of `constant`, which is added to `insts` if need be.
    #[inline]
    pub fn intern(&mut self, insts: &mut Vec<Inst>, constant: Inst) -> Value {
        if 2 * self.count >= self.places.len() {
            self.grow(insts);
        }
        let at = self.find(insts, &constant);
        if self.places[at] == Value::NONE {
            (self.places[at], self.count) = (Value::new(insts.len()), self.count + 1);
            insts.push(constant);
        }
        self.places[at]
    }

    /// The place that has `constant`, or else the vacant one for it.
    #[inline]
    fn find(&self, insts: &[Inst], constant: &Inst) -> usize {
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        let head = (constant.op as u64) << 8 | constant.ty as u64;
        let mixed = (constant.bits() ^ head << 48).wrapping_mul(SPREAD);
        let mut at = ((mixed ^ mixed >> 32).wrapping_mul(SPREAD) >> 32) as usize;
        loop {
            at &= self.places.len() - 1;
            if insts.get(self.places[at].index()).is_none_or(|known| known == constant) {
                return at;
            }
            at += 1;
        }
    }

    #[cold]
    fn grow(&mut self, insts: &[Inst]) {
        let known: Vec<Value> = self.places.iter().copied().filter(|&value| value != Value::NONE).collect();
        let size = (GROWTH * self.places.len()).max(FIRST_SIZE);
        crate::refill(&mut self.places, size, Value::NONE);
        for value in known {
            let at = self.find(insts, &insts[value.index()]);
            self.places[at] = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Constants;
    use crate::{Inst, Type};

    #[test]
    fn constants_are_found_again_unless_they_were_changed() {
        let (mut table, mut insts) = (Constants::default(), Vec::new());
        let all =
            || (0..2000).flat_map(|n| [Inst::constant(Type::I32, n), Inst::constant(Type::I64, n << 40)]);
        for _ in 0..2 {
            for (nth, constant) in all().enumerate() {
                assert_eq!(table.intern(&mut insts, constant).index(), nth);
            }
        }
        let changed = std::mem::replace(&mut insts[0], Inst::constant(Type::F32, 1));
        assert_eq!(table.intern(&mut insts, changed).index(), 4000);
    }
}
