//! Archives, whose members are linked only if they define a symbol that is missing.
//!
//! The order of the command line matters only between two members that define the same name: the first
//! wins. A member may need any archive, and no member is read before it is needed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Binding, Error, Object};

#[derive(Debug)]
pub enum Input<'a> {
    Object(Object<'a>),
    Archive(Archive<'a>),
}

#[derive(Debug)]
pub struct Archive<'a> {
    pub members: Vec<Member<'a>>,
    /// Each symbol that a member defines, with the member's index.
    pub index: Vec<(&'a [u8], u32)>,
    /// Reads a member, given its name and bytes.
    pub read: for<'b> fn(String, &'b [u8]) -> Result<Object<'b>, Error>,
}

#[derive(Debug)]
pub struct Member<'a> {
    /// As in `libz.a(inflate.o)`.
    pub name: String,
    pub bytes: &'a [u8],
}

/// Appends to `objects` the members that they, `wanted`, or those members in turn need.
///
/// `defined` holds the names that are defined by code which is not yet an object.
pub fn load_members<'a: 'n, 'n>(
    objects: &mut Vec<Object<'a>>,
    archives: &[Archive<'a>],
    defined: impl IntoIterator<Item = &'n [u8]>,
    wanted: impl IntoIterator<Item = &'n [u8]>,
) -> Result<(), Error> {
    if archives.is_empty() {
        return Ok(());
    }
    let mut offers = FxHashMap::default();
    for (number, archive) in archives.iter().enumerate() {
        for &(name, member) in &archive.index {
            offers.entry(name).or_insert((number, member));
        }
    }
    let mut needs = Needs { defined: defined.into_iter().collect(), wanted: wanted.into_iter().collect() };
    objects.iter().for_each(|object| needs.add(object));
    let mut loaded = FxHashSet::default();
    let mut next = 0;
    while let Some(&name) = needs.wanted.get(next) {
        next += 1;
        if let Some(&(archive, member)) = offers.get(name)
            && !needs.defined.contains(name)
            && loaded.insert((archive, member))
        {
            let archive = &archives[archive];
            let member = &archive.members[member as usize];
            let object = (archive.read)(member.name.clone(), member.bytes)?;
            needs.add(&object);
            objects.push(object);
        }
    }
    Ok(())
}

struct Needs<'n> {
    defined: FxHashSet<&'n [u8]>,
    wanted: Vec<&'n [u8]>,
}

impl<'n> Needs<'n> {
    fn add(&mut self, object: &Object<'n>) {
        for symbol in object.globals() {
            if symbol.is_defined() {
                self.defined.insert(symbol.name);
            } else if symbol.binding != Binding::Weak {
                self.wanted.push(symbol.name);
            }
        }
    }
}
