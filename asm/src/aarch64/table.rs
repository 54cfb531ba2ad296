//! Reads `forms.txt`, whose header explains it, when the first instruction is looked up.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

const TEXT: &str = include_str!("forms.txt");

/// One of the sizes that an instruction works on.
#[derive(Clone, Copy)]
pub struct Variant {
    /// The logarithm of the bytes of a register or a lane.
    pub size: u8,
    /// Whether vectors have 16 bytes, unless the instruction's own bit says that.
    pub is_full: Option<bool>,
    /// The bits in which it differs from the instruction's.
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub struct Form {
    pub bits: u32,
    pub operands: &'static str,
    variants: &'static str,
    sizes: &'static str,
}

/// The items of a list such as `a=1f b=0`.
fn items(list: &'static str) -> impl Iterator<Item = (&'static str, u32)> {
    list.split_ascii_whitespace().map(|item| {
        let (name, bits) = item.split_once('=').unwrap_or((item, "0"));
        (name, u32::from_str_radix(bits, 16).expect("the table has hexadecimal numbers"))
    })
}

impl Form {
    /// Whether its last operand is a place in the program.
    pub fn has_target(&self) -> bool {
        ["call", "jump", "near", "nearer", "adr", "page"].iter().any(|code| self.operands.ends_with(code))
    }

    pub fn variants(&self) -> impl Iterator<Item = Variant> {
        items(self.variants).filter_map(|(name, bits)| {
            let (count, letter) = name.split_at(name.len() - 1);
            let size = "bhsdq".find(letter).unwrap_or(if letter == "w" { 2 } else { 3 }) as u8;
            let is_full = count.parse::<u32>().ok().map(|count| count << size == 16);
            (self.sizes.is_empty() || self.sizes.contains(letter)).then_some(Variant { size, is_full, bits })
        })
    }
}

type Lists = FxHashMap<&'static str, &'static str>;

/// Calls `add` with each name that a pattern such as `ld$op$order` stands for.
fn expand(start: &str, endings: &[&str], bits: u32, lists: &Lists, add: &mut dyn FnMut(&str, u32)) {
    let [ending, rest @ ..] = endings else { return add(start, bits) };
    for (text, more) in items(lists[ending]) {
        expand(&[start, text.trim_start_matches('-')].concat(), rest, bits ^ more, lists, add);
    }
}

fn read() -> FxHashMap<Vec<u8>, Vec<Form>> {
    let (mut table, mut lists) = (FxHashMap::<_, Vec<Form>>::default(), Lists::default());
    let mut form = Form { bits: 0, operands: "", variants: "", sizes: "" };
    for line in TEXT.lines().filter(|line| !line.starts_with('#')) {
        if let Some((name, list)) = line.split_once(" : ") {
            lists.insert(name.trim_end(), list);
            continue;
        }
        let mut columns = line.rsplit('|').map(str::trim);
        let names = columns.next().unwrap_or_default();
        if let (Some(operands), Some(variants)) = (columns.next(), columns.next()) {
            let (list, sizes) = variants.split_once('/').unwrap_or((variants, ""));
            form = Form { bits: 0, operands, variants: lists[list], sizes };
        }
        for (pattern, bits) in items(names) {
            let parts: Vec<&str> = pattern.split('$').collect();
            expand(parts[0], &parts[1..], bits, &lists, &mut |name, bits| {
                table.entry(name.into()).or_default().push(Form { bits, ..form })
            });
        }
    }
    table
}

/// In the order in which they are to be tried.
pub fn find(name: &[u8]) -> Option<&'static [Form]> {
    static TABLE: OnceLock<FxHashMap<Vec<u8>, Vec<Form>>> = OnceLock::new();
    TABLE.get_or_init(read).get(name).map(Vec::as_slice)
}
