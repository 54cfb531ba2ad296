//! Works around erratum 843419 of the Cortex-A53, which can give a load or store the wrong address.
//!
//! It takes an `adrp` in one of the last two words of a page, any load or store, and within two more instructions
//! an access through the `adrp`'s register. Such an `adrp` moves to a detour behind its piece. Layout knows the
//! piece's address by then, so it still runs once, and looks at two words in a thousand.

use crate::RelocKind;
use crate::aarch64::Field;
use crate::relocate::Misfit;

const PAGE: u64 = 4096;
const WORD: u64 = 4;
/// The `adrp`, and a branch back.
pub const DETOUR_BYTES: u64 = 8;
const BRANCH: [u8; 4] = 0x1400_0000u32.to_le_bytes();

fn word(code: &[u8], at: u64) -> Option<u32> {
    Some(u32::from_le_bytes(*code.get(at as usize..)?.first_chunk()?))
}

/// May say yes to a harmless sequence, which only costs a detour.
fn starts_sequence(code: &[u8], at: u64) -> bool {
    let [Some(first), Some(second), third, fourth] = [0, 1, 2, 3].map(|nth| word(code, at + WORD * nth))
    else {
        return false;
    };
    let page = first & 31;
    let is_adrp = first & 0x9f00_0000 == 0x9000_0000;
    let is_access = second & 0x0a00_0000 == 0x0800_0000;
    let replaces_page = second & 0x3fc0_0000 == 0x3940_0000 && second & 31 == page;
    let uses_page = |word: u32| word & 0x3b00_0000 == 0x3900_0000 && word >> 5 & 31 == page;
    is_adrp && is_access && !replaces_page && [third, fourth].into_iter().flatten().any(uses_page)
}

/// The offsets of the instructions that need a detour, if the code lies at `address`. `fields` are its
/// relocations.
pub fn sites(code: &[u8], fields: impl Iterator<Item = (u32, RelocKind)>, address: u64) -> Vec<u64> {
    let ends = ((address / PAGE + 1) * PAGE..=address + code.len() as u64).step_by(PAGE as usize);
    let last_words =
        ends.flat_map(|end| [end - 2 * WORD, end - WORD]).filter_map(|at| at.checked_sub(address));
    let suspects: Vec<u64> = last_words.filter(|&at| starts_sequence(code, at)).collect();
    if suspects.is_empty() {
        return suspects;
    }
    // Constants among the code may look like such a sequence too.
    let pages = fields.filter(|(_, kind)| matches!(kind, RelocKind::Aarch64(_, Field::Page21)));
    let mut sites: Vec<u64> =
        pages.map(|(offset, _)| offset.into()).filter(|at| suspects.binary_search(at).is_ok()).collect();
    sites.sort_unstable();
    sites.dedup();
    sites
}

/// Appends the detour of the relocated `adrp` at `site` in `file`, whose offsets count as its addresses do.
pub fn append_detour(file: &mut Vec<u8>, site: usize, site_address: u64) -> Result<(), Misfit> {
    file.resize(file.len().next_multiple_of(WORD as usize), 0);
    let (adrp, distance) =
        (word(file, site as u64).expect("it lies in its piece"), (file.len() - site) as u64);
    let pages = ((adrp >> 5 & 0x7_ffff) << 2 | adrp >> 29 & 3) as i32;
    let target = (site_address / PAGE).wrapping_add_signed((pages << 11 >> 11).into());
    let [mut moved, mut back, mut away] = [adrp.to_le_bytes(), BRANCH, BRANCH];
    let result = Field::Page21
        .write(&mut moved, target.wrapping_sub((site_address + distance) / PAGE).wrapping_mul(PAGE))
        .and(Field::Jump.write(&mut back, distance.wrapping_neg()))
        .and(Field::Jump.write(&mut away, distance));
    file[site..][..away.len()].copy_from_slice(&away);
    file.extend([moved, back].as_flattened());
    result
}
