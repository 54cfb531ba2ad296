//! The intrinsics of x86-64, AArch64 and wasm, each a row of a table.
//!
//! Their headers declare only types. A name is looked up when it is first called, and its *recipe* is then followed in
//! place of a call. So including a header costs next to nothing, and `-O0` inlines nothing. A table has these lines:
//!
//! ```text
//! NAME : WORDS                                        a name for a list of element types
//! [NARROW WIDE]                                       the extensions that the next rows need at their two widths
//! NAMES | ELEMENTS | WIDTHS | SIGNATURE | RECIPE      a row; a line that starts with a space continues it
//! ```
//!
//! In a name `@` stands for each of the elements, `^` for its size as a letter, and `~` for a second one. `*` tells
//! the width, which is `n` or `w`: it is nothing or `256` on x86-64, where `%` is `128` or `256`, and nothing or `q`
//! on AArch64. `NAME=WORD` has the word put for each `$` of the recipe. `signature` explains the types, and `recipe`
//! the last column.

pub mod recipe;
mod signature;

use std::sync::OnceLock;

use ir::{Arch, Extensions};
pub use signature::{Element, Kind, Shape};

#[derive(Clone, Copy)]
struct Row {
    elements: &'static str,
    widths: &'static str,
    signature: &'static str,
    recipe: &'static str,
    needs: [&'static str; 2],
}

#[derive(Default)]
struct Table {
    rows: Vec<Row>,
    /// Each pattern of names with its word, and the number of its row.
    items: Vec<(&'static str, usize)>,
    lists: Vec<(&'static str, &'static str)>,
}

/// One intrinsic.
pub struct Instance {
    pub name: String,
    pub arch: Arch,
    /// The extension that it needs.
    pub needs: &'static str,
    pub element: Element,
    /// The size of its vectors.
    pub bytes: u32,
    pub result: Shape,
    pub parameters: Vec<Shape>,
    recipe: &'static str,
    word: &'static str,
}

impl Table {
    fn of(arch: Arch) -> &'static Table {
        static TABLES: [OnceLock<Table>; 3] = [const { OnceLock::new() }; 3];
        let (nth, text) = match ir::SEED.map_or(arch, ir::Target::arch) {
            Arch::X86_64 => (0, include_str!("x86.txt")),
            Arch::Aarch64 => (1, include_str!("neon.txt")),
            Arch::Wasm32 => (2, include_str!("wasm.txt")),
        };
        TABLES[nth].get_or_init(|| Table::read(text))
    }

    fn read(mut text: &'static str) -> Table {
        let (mut table, mut needs) = (Table::default(), [""; 2]);
        while !text.is_empty() {
            let end = text.match_indices('\n').map(|it| it.0 + 1).find(|&at| !text[at..].starts_with(' '));
            let line;
            (line, text) = text.split_at(end.unwrap_or(text.len()));
            let mut columns = line.splitn(5, '|').map(str::trim);
            match [(); 5].map(|()| columns.next()) {
                _ if line.starts_with('#') => {}
                [Some(names), Some(elements), Some(widths), Some(signature), Some(recipe)] => {
                    table.items.extend(names.split_ascii_whitespace().map(|item| (item, table.rows.len())));
                    table.rows.push(Row { elements, widths, signature, recipe, needs })
                }
                _ if let Some(words) = line.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']')) => {
                    needs = words.split_once(' ').unwrap_or((words, words)).into()
                }
                _ => table.lists.extend(line.split_once(" : ").map(|it| (it.0.trim(), it.1))),
            }
        }
        table
    }

    fn elements(&self, words: &'static str) -> impl Iterator<Item = &'static str> + Clone {
        words.split_whitespace().flat_map(|word| {
            self.lists.iter().find(|it| it.0 == word).map_or(word, |it| it.1).split_whitespace()
        })
    }

    /// The intrinsics whose names `is_wanted`, of the patterns that may give one.
    fn instances(
        &self,
        arch: Arch,
        may_give: impl Fn(&str) -> bool,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Instance> {
        let mut found = Vec::new();
        for &(item, row) in self.items.iter().filter(|it| may_give(it.0)) {
            let (row, (pattern, word)) = (&self.rows[row], item.split_once('=').unwrap_or((item, "")));
            let seconds = |first| {
                self.elements(if pattern.contains('~') { row.elements } else { first })
                    .map(move |it| (first, it))
            };
            let pairs = self
                .elements(row.elements)
                .flat_map(seconds)
                .filter(|it| it.0 != it.1 || !pattern.contains('~'));
            for ((first, second), is_wide) in
                pairs.flat_map(|pair| row.widths.chars().map(move |width| (pair, width == 'w')))
            {
                let mark = if !is_wide {
                    ""
                } else if arch == Arch::X86_64 {
                    "256"
                } else {
                    "q"
                };
                let name = pattern
                    .replace('^', letter(Element::named(first).bytes))
                    .replace('*', mark)
                    .replace('%', if is_wide { "256" } else { "128" })
                    .replace('@', first)
                    .replace('~', second);
                if is_wanted(&name) {
                    let (element, bytes) = (
                        Element::named(first),
                        (if arch == Arch::Aarch64 { 8 } else { 16 }) << u32::from(is_wide),
                    );
                    let mut parameters =
                        signature::read(row.signature, [element, Element::named(second)], bytes);
                    let (result, needs) = (parameters.remove(0), row.needs[usize::from(is_wide)]);
                    found.push(Instance {
                        name,
                        arch,
                        needs,
                        element,
                        bytes,
                        result,
                        parameters,
                        recipe: row.recipe,
                        word,
                    });
                }
            }
        }
        found
    }
}

/// AArch64's for a lane of this size.
fn letter(size: u32) -> &'static str {
    ["b", "h", "s", "d", "q"][size.max(1).ilog2() as usize]
}

/// Whether `name` has all the plain parts of the item's pattern, in order.
fn resembles(item: &str, name: &str) -> bool {
    const MARKS: [char; 5] = ['*', '@', '~', '%', '^'];
    // Nearly all differ before their first mark.
    let difference = item.bytes().zip(name.bytes()).find(|(own, wanted)| own != wanted);
    if difference.is_some_and(|(own, _)| own != b'=' && !MARKS.contains(&own.into())) {
        return false;
    }
    let mut parts = item.split_once('=').map_or(item, |it| it.0).split(MARKS);
    let start = parts.next().and_then(|first| name.strip_prefix(first));
    start.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

impl Instance {
    pub fn find(arch: Arch, name: &str) -> Option<Instance> {
        Table::of(arch).instances(arch, |item| resembles(item, name), |it| it == name).into_iter().next()
    }

    pub fn all(arch: Arch) -> Vec<Instance> {
        Table::of(arch).instances(arch, |_| true, |_| true)
    }

    pub fn is_allowed_by(&self, extensions: Extensions) -> bool {
        extensions.has(self.arch, self.needs)
    }

    /// The recipe, with what its words in braces stand for.
    pub fn recipe(&self) -> recipe::Step {
        let Element { kind, bytes: size } = self.element;
        let arranged = |size: u32, total: u32| format!("{}{}", total / size.max(1), letter(size));
        let is_float = kind == Kind::Float;
        let word = |name: &str| match name {
            // The sign, and the same as AArch64's mnemonics start with it.
            "s" => if kind == Kind::Signed { "s" } else { "u" }.into(),
            "f" => if is_float {
                "f"
            } else if kind == Kind::Signed {
                "s"
            } else {
                "u"
            }
            .into(),
            // Integer lanes of the same size, of twice that, and of half.
            "i" | "+" | "-" => format!("i{}", size * [8, 16, 4]["i+-".find(name).unwrap_or(0)]),
            // How x86-64's mnemonics end.
            "x" if is_float => if size == 4 { "ps" } else { "pd" }.into(),
            "x" => ["b", "w", "d", "q"][size.ilog2() as usize].into(),
            "1" => if size == 4 { "ss" } else { "sd" }.into(),
            // AArch64's arrangements: the vector's own, as bytes, and whole or in half a register.
            "v" => arranged(size, self.bytes),
            "b" => arranged(1, self.bytes),
            "16" | "8" => arranged(size, if name == "8" { 8 } else { 16 }),
            "+v" => arranged(2 * size, self.bytes),
            "+16" => arranged(2 * size, 16),
            "-8" | "-16" => arranged(size / 2, if name == "-8" { 8 } else { 16 }),
            "e" => letter(size).into(),
            "+e" => letter(2 * size).into(),
            _ => unreachable!("the table has no such word"),
        };
        let text = self.recipe.replace('$', self.word);
        let mut parts = text.split(['{', '}']);
        recipe::parse(
            &std::iter::from_fn(|| {
                Some(parts.next()?.to_owned() + &parts.next().map(word).unwrap_or_default())
            })
            .collect::<String>(),
        )
    }
}
