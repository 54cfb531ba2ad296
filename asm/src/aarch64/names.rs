//! The words that stand for numbers: conditions, options of barriers and prefetches, and system registers.

use super::operands::{Operand, SP, register};
use crate::scan::decimal;

/// By their numbers.
pub const CONDITIONS: &str = "eq ne cs,hs cc,lo mi pl vs vc hi ls ge lt gt le al nv";
const BARRIERS: &str = "- oshld oshst osh - nshld nshst nsh - ishld ishst ish - ld st sy";
const TARGETS: &str = "- c j jc";

/// Each with its `op0`, `op1`, `CRn`, `CRm` and `op2`, as hexadecimal digits.
const SYSTEM_REGISTERS: &str = "nzcv=33420 daif=33421 dit=33425 ssbs=33426 tco=33427 fpcr=33440 fpsr=33441 \
    tpidr_el0=33d02 tpidrro_el0=33d03 tpidr2_el0=33d05 tpidr_el1=30d04 ctr_el0=33001 dczid_el0=33007 rndr=33240 \
    rndrrs=33241 cntfrq_el0=33e00 cntpct_el0=33e01 cntvct_el0=33e02 cntp_tval_el0=33e20 cntp_ctl_el0=33e21 \
    cntp_cval_el0=33e22 cntv_tval_el0=33e30 cntv_ctl_el0=33e31 cntv_cval_el0=33e32 pmcr_el0=339c0 pmcntenset_el0=339c1 \
    pmccntr_el0=339d0 pmuserenr_el0=339e0 midr_el1=30000 mpidr_el1=30005 revidr_el1=30006 id_aa64pfr0_el1=30040 \
    id_aa64pfr1_el1=30041 id_aa64zfr0_el1=30044 id_aa64dfr0_el1=30050 id_aa64isar0_el1=30060 id_aa64isar1_el1=30061 \
    id_aa64isar2_el1=30062 id_aa64mmfr0_el1=30070 id_aa64mmfr1_el1=30071 id_aa64mmfr2_el1=30072 currentel=30422 \
    spsel=30420 sctlr_el1=30100 cpacr_el1=30102 ttbr0_el1=30200 ttbr1_el1=30201 tcr_el1=30202 spsr_el1=30400 \
    elr_el1=30401 sp_el0=30410 esr_el1=30520 far_el1=30600 mair_el1=30a20 vbar_el1=30c00";
/// The same for what `dc` and `ic` do, and for the fields that `msr` gives an immediate.
const CACHE_OPERATIONS: &str = "zva=13741 gva=13743 gzva=13744 cvac=137a1 cvau=137b1 cvap=137c1 cvadp=137d1 \
    civac=137e1 ivac=10761 ivau=13751 iallu=10750 ialluis=10710";
const STATE_FIELDS: &str = "spsel=00405 ssbs=03401 dit=03402 tco=03404 daifset=03406 daifclr=03407";

fn position(names: &str, name: &[u8]) -> Option<u32> {
    names
        .split(' ')
        .position(|synonyms| synonyms.split(',').any(|it| it.as_bytes() == name))
        .map(|at| at as u32)
}

pub fn condition(name: &[u8]) -> Option<u32> {
    position(CONDITIONS, name)
}

pub fn barrier(name: &[u8]) -> Option<u32> {
    position(BARRIERS, name)
}

/// What `bti` lets branch to it.
pub fn target(name: &[u8]) -> Option<u32> {
    position(TARGETS, name)
}

/// Such as `pldl1keep`.
pub fn prefetch(name: &[u8]) -> Option<u32> {
    let (kind, [b'l', level @ b'1'..=b'3', policy @ ..]) = name.split_at_checked(3)? else { return None };
    Some(position("pld pli pst", kind)? << 3 | u32::from(level - b'1') << 1 | position("keep strm", policy)?)
}

/// Puts the five numbers of a system register together.
fn packed(numbers: impl Iterator<Item = Option<u32>>) -> Option<u32> {
    numbers
        .zip([2, 3, 4, 4, 3])
        .try_fold(0, |all, (number, bits)| Some(all << bits | number.filter(|it| it >> bits == 0)?))
}

fn listed(list: &str, name: &[u8]) -> Option<u32> {
    let (_, digits) =
        list.split_whitespace().filter_map(|it| it.split_once('=')).find(|it| it.0.as_bytes() == name)?;
    packed(digits.chars().map(|digit| digit.to_digit(16)))
}

/// One that has no name here is written as `s3_3_c13_c0_2`.
pub fn system_register(name: &[u8]) -> Option<u32> {
    listed(SYSTEM_REGISTERS, name).or_else(|| {
        let parts: Vec<&[u8]> = name.split(|&byte| byte == b'_').collect();
        let starts = ["s", "", "c", "c", ""];
        packed(parts.iter().zip(starts).map(|(part, start)| decimal(part.strip_prefix(start.as_bytes())?)))
            .filter(|_| parts.len() == 5)
    })
}

pub fn cache_operation(name: &[u8]) -> Option<u32> {
    listed(CACHE_OPERATIONS, name)
}

pub fn state_field(name: &[u8]) -> Option<u32> {
    listed(STATE_FIELDS, name)
}

/// Whether `name` is a keyword among the operands of this instruction, and so no symbol.
pub fn is_option(instruction: &[u8], name: &[u8]) -> bool {
    match instruction {
        b"mrs" | b"msr" => system_register(name).or(state_field(name)),
        b"dmb" | b"dsb" | b"isb" => barrier(name),
        b"dc" | b"ic" => cache_operation(name),
        b"prfm" | b"prfum" => prefetch(name),
        b"bti" => target(name),
        b"cbz" | b"cbnz" => None,
        [b'c', ..] | [b'f', b'c', ..] => condition(name),
        _ => None,
    }
    .is_some()
}

/// The number that unwind tables have for a register.
pub fn dwarf_number(name: &[u8]) -> Option<i64> {
    match register(name, b".b")? {
        Operand::General(number, _) => Some(if number == SP { 31 } else { number.into() }),
        Operand::Scalar(number, _) | Operand::Vector(number, _) => Some(64 + i64::from(number)),
        _ => None,
    }
}
