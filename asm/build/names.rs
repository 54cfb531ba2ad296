//! The names of the forms: Intel's, and the others that GNU as knows.

use std::collections::BTreeMap;

use crate::form::{Role, Slot};
use crate::forms::Table;

#[derive(Clone, Default)]
pub struct Meaning {
    pub forms: Vec<u16>,
    pub immediate: Option<u8>,
}

type Names = BTreeMap<String, Meaning>;

/// A name, and those whose forms it has too.
const ALSO: &str = "cbtw=cbw cwtl=cwde cltq=cdqe cwtd=cwd cltd=cdq cqto=cqo fwait=wait xlat=xlatb ud2a=ud2 ud2b=ud1 \
    lret=retf pushf=pushfq popf=popfq iret=iretd,iretq sysret=sysretq sysexit=sysexitq movsx=movsxd loopz=loope \
    loopnz=loopne ins=insb,insw,insd outs=outsb,outsw,outsd lods=lodsb,lodsw,lodsd,lodsq stos=stosb,stosw,stosd,stosq \
    scas=scasb,scasw,scasd,scasq movs=movsb,movsw,movsd,movsq cmps=cmpsb,cmpsw,cmpsd,cmpsq";

const CONDITIONS: &str = "b,c,nae ae,nb,nc e,z ne,nz be,na a,nbe p,pe np,po l,nge ge,nl le,ng g,nle";

/// By their numbers. SSE has the first eight.
const FLOAT_TESTS: &str = "eq,eq_oq lt,lt_os le,le_os unord,unord_q neq,neq_uq nlt,nlt_us nle,nle_us ord,ord_q eq_uq \
    nge,nge_us ngt,ngt_us false,false_oq neq_oq ge,ge_os gt,gt_os true,true_uq eq_os lt_oq le_oq unord_s neq_us nlt_uq \
    nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us";
const INTEGER_TESTS: &str = "eq lt le false neq nlt nle true";
const XOP_TESTS: &str = "lt le gt ge eq neq false true";
const INTEGER_TYPES: &str = "b w d q ub uw ud uq";

pub fn all(table: &Table) -> Names {
    let mut names = Names::new();
    for (form, name) in (0..).zip(&table.names) {
        let has = |role| table.slots_of(form).any(|Slot(_, own)| own == role);
        let mut add = |name: &str| names.entry(name.into()).or_default().forms.push(form);
        match name.as_str() {
            // Its opcode of its own is not documented.
            "sal" => {}
            "shl" => ["shl", "sal"].into_iter().for_each(add),
            "mov" if has(Role::Absolute) || has(Role::Immediate(8)) => {
                ["mov", "movabs"].into_iter().for_each(add)
            }
            "jmp" | "call" if has(Role::Memory) => add(&format!("l{name}")),
            _ if let Some(plain) =
                name.strip_suffix("64").filter(|it| table.names.iter().any(|name| name == it)) =>
            {
                [name, plain].into_iter().for_each(add)
            }
            _ => add(name),
        }
    }
    for (name, others) in ALSO.split_whitespace().filter_map(|it| it.split_once('=')) {
        let forms: Vec<u16> = others.split(',').flat_map(|other| names[other].forms.clone()).collect();
        // `movsd` and `cmpsd` are also SSE's.
        let is_sse = |&form: &u16| table.slots_of(form).any(|slot| slot.0 == crate::form::Class::Xmm);
        names.entry(name.into()).or_default().forms.extend(forms.into_iter().filter(|form| !is_sse(form)));
    }
    add_conditions(&mut names);
    add_tests(&mut names, "cmp", FLOAT_TESTS.split_whitespace().take(8), "ps pd ss sd");
    add_tests(&mut names, "vcmp", FLOAT_TESTS.split_whitespace(), "ps pd ph ss sd sh");
    add_tests(&mut names, "vpcmp", INTEGER_TESTS.split(' '), INTEGER_TYPES);
    add_tests(&mut names, "vpcom", XOP_TESTS.split(' '), INTEGER_TYPES);
    for (halves, immediate) in [("lql", 0), ("hql", 1), ("lqh", 0x10), ("hqh", 0x11)] {
        for start in ["pclmul", "vpclmul"] {
            add_alias(&mut names, format!("{start}{halves}qdq"), &format!("{start}qdq"), Some(immediate));
        }
    }
    names
}

fn add_alias(names: &mut Names, name: String, of: &str, immediate: Option<u8>) {
    let forms = names[of].forms.clone();
    names.entry(name).or_insert(Meaning { forms, immediate });
}

fn add_conditions(names: &mut Names) {
    for (start, end) in [("j", ""), ("set", ""), ("cmov", ""), ("cmp", "xadd")] {
        for synonyms in CONDITIONS.split(' ') {
            let all: Vec<String> = synonyms.split(',').map(|it| format!("{start}{it}{end}")).collect();
            let known = all.iter().find(|name| names.contains_key(*name)).expect("one spelling is Intel's");
            all.iter().for_each(|name| add_alias(names, name.clone(), known, None));
        }
    }
}

fn add_tests<'a>(names: &mut Names, start: &str, tests: impl Iterator<Item = &'a str>, types: &str) {
    for (number, synonyms) in (0..).zip(tests) {
        for (test, ty) in synonyms.split(',').flat_map(|test| types.split(' ').map(move |ty| (test, ty))) {
            add_alias(names, format!("{start}{test}{ty}"), &format!("{start}{ty}"), Some(number));
        }
    }
}
