use crate::Claim::{self, *};
use crate::{Archive, BadReferences, Error, Id, Linkable, Member, UNDEFINED, load_members, resolve};

/// Each symbol is a name of one letter, behind one that says what is claimed as `nm` would.
struct File<'a>(String, &'a [u8]);

fn file(name: &str, symbols: &'static str) -> File<'static> {
    File(name.into(), symbols.as_bytes())
}

fn read(name: String, symbols: &[u8]) -> Result<File<'_>, Error> {
    Ok(File(name, symbols))
}

impl<'a> Linkable<'a> for File<'a> {
    fn symbol_count(&self) -> usize {
        self.1.len().div_ceil(3)
    }

    fn claim(&self, symbol: u32) -> Option<(&'a [u8], Claim)> {
        let text = &self.1[3 * symbol as usize..];
        let claims = [(b'w', WeakReference), (b'U', Reference), (b'W', Weak), (b'C', Common), (b'T', Strong)];
        claims.iter().find(|(letter, _)| *letter == text[0]).map(|&(_, claim)| (&text[1..2], claim))
    }

    fn file_of(&self, _: u32) -> &str {
        &self.0
    }
}

#[test]
fn the_first_of_the_strongest_claims_holds_a_name() {
    let rising = ["tx", "wx", "Ux", "Wx", "Cx", "Tx"];
    for (nth, &stronger) in rising.iter().enumerate() {
        for &weaker in &rising[..nth] {
            let holder = |a, b| resolve(&[file("a", a), file("b", b)]).unwrap().holders[&b"x"[..]].object;
            assert_eq!([holder(stronger, weaker), holder(weaker, stronger)], [0, 1], "{stronger} {weaker}");
        }
    }
    let equals = resolve(&[file("a", "Ux Wy Cz"), file("b", "Ux Wy Cz")]).unwrap();
    assert!(equals.holders.values().all(|holder| holder.object == 0));
    assert_eq!(equals.merged, [(Id::new(0, 2), Id::new(1, 2))]);
}

#[test]
fn messages_name_the_files() {
    let twice = resolve(&[file("a", "Tx Wy"), file("b", "Ty Tx"), file("c", "Ty")]).unwrap_err();
    let expected = "duplicate symbol `x`, defined in a and b\nduplicate symbol `y`, defined in b and c";
    assert_eq!(twice.to_string(), expected);
    let mut bad = BadReferences::default();
    bad.add(UNDEFINED, b"x", ["b", "a"]);
    bad.add(UNDEFINED, b"x", ["b"]);
    assert_eq!(bad.check().unwrap_err().to_string(), "undefined symbol `x`, referenced from a, b");
}

#[test]
fn only_a_strong_reference_to_a_missing_name_takes_a_member() {
    let contents = ["Ta", "Tb Ua", "Tb", "Tc", "Td", "Te", "Tf"];
    let member =
        |(nth, text): (usize, &'static str)| Member { name: nth.to_string(), bytes: text.as_bytes() };
    let members = contents.into_iter().enumerate().map(member).collect();
    let archive = Archive { members, index: Vec::new(), read }.indexed(|_| true).unwrap();
    let mut objects = vec![file("main", "Ub wc Ud Ue Ce")];
    load_members(&mut objects, &[archive], [(&b"d"[..], Weak), (b"f", Reference)]).unwrap();
    assert_eq!(objects.iter().map(|object| object.0.as_str()).collect::<Vec<_>>(), ["main", "6", "1", "0"]);
}
