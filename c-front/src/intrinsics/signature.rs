//! The types in a row's signature: the result, and then the parameters.
//!
//! | Word | Type |
//! |---|---|
//! | `v`, `e` | a vector of the row's elements, or one of them; `e*` is one for each lane |
//! | `p`, `P`, `-` | a pointer to read through, one to write through, and no result |
//! | `#N` | a constant up to N. In place of N: `lane`, `left` and `right` for the numbers of lanes and of shifts |
//!
//! Changes may follow, each behind a dot: `s`, `u` and `f` choose the kind of the elements, `+` and `-` double and halve
//! their size, and `u8` or `~` names others. `8`, `16` and `32` give a vector's size, and `x2` makes a struct of two.

use ir::{Arch, Lanes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
    Polynomial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    pub bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Nothing,
    Scalar(Element),
    /// With its size, and how many there are in a struct, or zero if it is none.
    Vector(Element, u32, u32),
    Pointer {
        is_written: bool,
    },
    /// From the least to the greatest.
    Constant(i64, i64),
}

impl Element {
    /// As any of the three machines names it: `epu8`, `ps`, `s16`, `i32x4`.
    pub fn named(name: &str) -> Element {
        let name = match name {
            "ps" | "ss" => "f32",
            "pd" | "sd" => "f64",
            _ if name.starts_with("pi") || name.starts_with("pu") => &name[1..],
            _ => name.trim_start_matches("ep"),
        };
        let kind = match &name[..1] {
            "u" => Kind::Unsigned,
            "f" => Kind::Float,
            "p" => Kind::Polynomial,
            _ => Kind::Signed,
        };
        let bits = name[1..].split('x').next().and_then(|bits| bits.parse::<u32>().ok());
        Element { kind, bytes: bits.expect("the table names a size") / 8 }
    }

    pub fn lanes(self) -> Lanes {
        match (self.kind, self.bytes) {
            (Kind::Float, 4) => Lanes::F32,
            (Kind::Float, _) => Lanes::F64,
            (_, bytes) => Lanes::of_bytes(bytes.min(8)),
        }
    }
}

impl Shape {
    /// The name that the headers have for a vector's type.
    pub fn typedef(self, arch: Arch) -> Option<String> {
        let Shape::Vector(Element { kind, bytes: size }, bytes, count) = self else { return None };
        Some(match arch {
            Arch::X86_64 if bytes == 8 => "__m64".into(),
            Arch::X86_64 => format!(
                "__m{}{}",
                8 * bytes,
                if kind != Kind::Float {
                    "i"
                } else if size == 8 {
                    "d"
                } else {
                    ""
                }
            ),
            Arch::Aarch64 => {
                let several = if count > 0 { format!("x{count}") } else { String::new() };
                format!(
                    "{}{}x{}{several}_t",
                    ["int", "uint", "float", "poly"][kind as usize],
                    8 * size,
                    bytes / size
                )
            }
            Arch::Wasm32 => "v128_t".into(),
        })
    }
}

pub fn read(signature: &str, elements: [Element; 2], bytes: u32) -> Vec<Shape> {
    let count = |word: &str| if word.starts_with("e*") { bytes / elements[0].bytes } else { 1 };
    signature
        .split_whitespace()
        .flat_map(|word| std::iter::repeat_n(shape(word, elements, bytes), count(word) as usize))
        .collect()
}

fn shape(word: &str, [mut element, second]: [Element; 2], mut bytes: u32) -> Shape {
    let (mut parts, mut count) = (word.split('.'), 0);
    let first = parts.next().unwrap_or_default();
    for change in parts {
        match change {
            "s" => element.kind = Kind::Signed,
            "u" => element.kind = Kind::Unsigned,
            "f" => element.kind = Kind::Float,
            "+" => element.bytes *= 2,
            "-" => element.bytes /= 2,
            "~" => element = second,
            "x2" | "x3" | "x4" => count = u32::from(change.as_bytes()[1] - b'0'),
            _ if let Ok(size) = change.parse() => bytes = size,
            _ => element = Element::named(change),
        }
    }
    match first {
        "v" => Shape::Vector(element, bytes, count),
        "e" | "e*" => Shape::Scalar(element),
        "p" | "P" => Shape::Pointer { is_written: first == "P" },
        "-" => Shape::Nothing,
        "#lane" => Shape::Constant(0, (bytes / element.bytes - 1).into()),
        "#left" => Shape::Constant(0, (8 * element.bytes - 1).into()),
        "#right" => Shape::Constant(1, (8 * element.bytes).into()),
        _ => Shape::Constant(0, first[1..].parse().expect("the table has a limit here")),
    }
}
