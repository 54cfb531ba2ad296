//! Veneers, through which an AArch64 branch gets further than its 128 MiB.
//!
//! The code of a program that large is cut into runs that any branch spans. Behind each run lies an island
//! with a veneer for every place outside the run that it branches to. That is decided before addresses are
//! known, so layout runs once; a branch that reaches its target after all does not take the veneer.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::aarch64::Field;
use crate::image::Linked;
use crate::relocate::Misfit;
use crate::resolve::{Id, Program};
use crate::{Piece, Reloc, RelocKind, Section};

/// Half a branch's reach, which leaves the other half for the island.
const RUN_BYTES: u64 = 64 << 20;
/// `adrp x16, target; add x16, x16, :lo12:target; br x16`
const VENEER: [u32; 3] = [0x9000_0010, 0x9100_0210, 0xd61f_0200];
const VENEER_BYTES: u64 = 12;
const INSTRUCTION_BYTES: u64 = 4;

/// A symbol and an addend.
type Destination = (Id, i64);

#[derive(Default)]
pub(crate) struct Veneers {
    /// Each island's destinations, by the piece that it follows.
    islands: FxHashMap<Id, Vec<Destination>>,
    /// For a piece and a destination: the piece that the island follows, and the veneer's number.
    routes: FxHashMap<(Id, Destination), (Id, u64)>,
}

fn is_branch(reloc: &Reloc) -> bool {
    matches!(reloc.kind, RelocKind::Aarch64(_, Field::Call | Field::Jump))
}

impl Veneers {
    /// `pieces` are in the order of their addresses.
    pub fn plan(program: &Program<'_>, pieces: &[(Id, &Piece<'_>)]) -> Veneers {
        let room = |piece: &Piece<'_>| piece.size + u64::from(piece.align);
        let mut veneers = Veneers::default();
        // Constants count too, since a branch to a missing weak function goes back to address zero.
        let up_to_code = pieces.iter().take_while(|(_, piece)| piece.section <= Section::Text);
        if up_to_code.clone().fold(0, |sum, (_, piece)| room(piece).saturating_add(sum)) <= RUN_BYTES {
            return veneers;
        }
        let (mut run, mut bytes) = (Vec::new(), 0);
        for &(id, piece) in up_to_code.filter(|(_, piece)| piece.section == Section::Text) {
            if bytes + room(piece) > RUN_BYTES {
                veneers.add_island(program, &std::mem::take(&mut run));
                bytes = 0;
            }
            run.push(id);
            bytes += room(piece);
        }
        veneers.add_island(program, &run);
        veneers
    }

    fn add_island(&mut self, program: &Program<'_>, run: &[Id]) {
        let Some(&last) = run.last() else { return };
        let inside: FxHashSet<Id> = run.iter().copied().collect();
        let mut numbers = FxHashMap::default();
        for &id in run {
            let relocs = program.objects[id.object as usize].relocs_of(program.piece(id));
            for reloc in relocs.iter().filter(|reloc| is_branch(reloc)) {
                let destination = (program.definitions[id.sibling(reloc.symbol)], reloc.addend);
                if program.piece_of(destination.0).is_none_or(|piece| !inside.contains(&piece)) {
                    let island = self.islands.entry(last).or_default();
                    let number = *numbers.entry(destination).or_insert_with(|| {
                        island.push(destination);
                        island.len() as u64 - 1
                    });
                    self.routes.insert((id, destination), (last, number));
                }
            }
        }
    }

    /// Where the piece that ends at `end` ends with its island, if it has one.
    #[inline]
    pub fn end_with_island(&self, piece: Id, end: u64) -> u64 {
        let size = |island: &Vec<Destination>| VENEER_BYTES * island.len() as u64;
        self.islands.get(&piece).map_or(end, |island| end.next_multiple_of(INSTRUCTION_BYTES) + size(island))
    }
}

impl Linked<'_, '_> {
    fn veneer_address(&self, behind: Id, number: u64) -> u64 {
        let end = self.placement.addresses[behind] + self.program.piece(behind).size;
        end.next_multiple_of(INSTRUCTION_BYTES) + VENEER_BYTES * number
    }

    /// The address of the veneer that the branch `reloc` of `piece` may take.
    pub(crate) fn veneer_for(&self, piece: Id, reloc: &Reloc) -> Option<u64> {
        let destination = (self.program.definitions[piece.sibling(reloc.symbol)], reloc.addend);
        let route = self.placement.veneers.routes.get(&(piece, destination)).filter(|_| is_branch(reloc));
        route.map(|&(behind, number)| self.veneer_address(behind, number))
    }

    /// Appends the island of the piece with which `file` ends, if it has one.
    pub(crate) fn append_island(&self, piece: Id, file: &mut Vec<u8>, problems: &mut Vec<String>) {
        let Some(island) = self.placement.veneers.islands.get(&piece) else { return };
        file.resize(file.len().next_multiple_of(INSTRUCTION_BYTES as usize), 0);
        for (number, &(symbol, addend)) in (0..).zip(island) {
            let target = self.branch_target(symbol).wrapping_add_signed(addend);
            let distance = target.wrapping_sub(Field::Page21.origin(self.veneer_address(piece, number), 0));
            let [mut page, mut low, branch] = VENEER.map(u32::to_le_bytes);
            if Field::Page21
                .write(&mut page, distance)
                .and(Field::Low12 { scale: 0 }.write(&mut low, target))
                .is_err()
            {
                problems.push(self.describe(Misfit::Range, piece, symbol, distance));
            }
            file.extend_from_slice([page, low, branch].as_flattened());
        }
    }
}
