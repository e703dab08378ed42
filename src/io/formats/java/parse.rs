//! From the bytes of class files to a program.

use cafebabe::attributes::AttributeData;
use cafebabe::{ClassFile, ParseOptions};

use super::hierarchy;
use super::library::VERIFIER;
use crate::Error;
use crate::heaps::java::code::Code;

/// The name of a class file in messages, and its contents.
pub(super) type File = (String, Vec<u8>);

pub(super) fn class((name, bytes): &File) -> Result<ClassFile<'_>, Error> {
    let damaged = |why: &dyn std::fmt::Display| {
        Error::invalid(format!("{name}: this is no class file, or a damaged one: {why}"))
    };
    let parse = |with_code| {
        cafebabe::parse_class_with_options(bytes, ParseOptions::default().parse_bytecode(with_code))
            .map_err(|error| damaged(&error))
    };
    if memchr::memchr2(TABLE_SWITCH, LOOKUP_SWITCH, bytes).is_some() {
        let outline = parse(false)?;
        let attributes = outline.methods.iter().flat_map(|method| &method.attributes);
        if !attributes.into_iter().all(|own| !matches!(&own.data, AttributeData::Code(data) if switches_fit(data.code).is_none())) {
            return Err(damaged(&"a switch is longer than its method"));
        }
    }
    parse(true)
}

/// The first of two classes with one name counts, as on a class path. The `Verifier` and Java's own are modelled instead,
/// but for the collections.
pub(super) fn program(files: &[File]) -> Result<Code, Error> {
    let (mut classes, mut names) = (Vec::new(), hashbrown::HashSet::new());
    for file in files {
        let class = class(file)?;
        let name = class.this_class.to_string();
        let is_collection = name.starts_with("java/util/") && hierarchy::parent(&name).is_none();
        if (is_collection || !name.starts_with("java/"))
            && ![VERIFIER, "module-info"].contains(&&*name)
            && names.insert(name)
        {
            classes.push((file.0.clone(), class.into()));
        }
    }
    super::link::link(&classes)
}

const TABLE_SWITCH: u8 = 0xaa;
const LOOKUP_SWITCH: u8 = 0xab;

/// `cafebabe` sets aside memory for as many cases as a switch claims to have, before it reads them.
fn switches_fit(code: &[u8]) -> Option<()> {
    let word = |at: usize| Some(i64::from(i32::from_be_bytes(*code.get(at..)?.first_chunk()?)));
    let mut at = 0;
    while let Some(&opcode) = code.get(at) {
        let table = (at + 1).next_multiple_of(4);
        at = match opcode {
            TABLE_SWITCH => {
                table
                    + 12
                    + 4 * usize::from(u16::try_from(word(table + 8)? - word(table + 4)? + 1).ok()?)
            }
            LOOKUP_SWITCH => table + 8 + 8 * usize::from(u16::try_from(word(table + 4)?).ok()?),
            0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => at + 2,
            0x11
            | 0x13
            | 0x14
            | 0x84
            | 0x99..=0xa8
            | 0xb2..=0xb8
            | 0xbb
            | 0xbd
            | 0xc0
            | 0xc1
            | 0xc6
            | 0xc7 => at + 3,
            0xc4 if code.get(at + 1) == Some(&0x84) => at + 6,
            0xc4 | 0xc5 => at + 4,
            0xb9 | 0xba | 0xc8 | 0xc9 => at + 5,
            _ => at + 1,
        };
    }
    Some(())
}
