//! A heap on the command line: the name of a file, or the heap itself.

use std::path::Path;

use grafold::{Format, Grammar, Heap};

use crate::{Result, files};

pub struct Input {
    pub text: Vec<u8>,
    pub format: Format,
    pub name: String,
    pub is_file: bool,
}

/// `argument` is a file if there is one of that name or it looks like one.
pub fn input(argument: &Path) -> Result<Input> {
    let (typed, named) = (argument.to_string_lossy(), Format::from_path(argument));
    let looks_like_file = (named.is_some() || typed.contains('/')) && !typed.contains(['=', '(']);
    let is_file =
        files::is_standard(argument) || looks_like_file || argument.exists() && !argument.is_dir();
    let (text, name) = match is_file {
        true => (files::read(argument)?, files::name(argument)),
        false => (typed.as_bytes().to_vec(), "<heap>".to_owned()),
    };
    if !is_file && typed != "null" && !typed.contains([' ', '=', '(', ':']) {
        crate::warn(&[format!("there is no file `{typed}`, so it is read as a heap")]);
    }
    let by_content = if has_object(&text) { Format::Json } else { Format::Hrg };
    Ok(Input { format: named.filter(|_| is_file).unwrap_or(by_content), text, name, is_file })
}

/// No heap in `.hrg` notation starts with a brace, and every one in JSON does.
pub fn has_object(text: &[u8]) -> bool {
    text.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
}

pub fn with_grammar(file: &Path, from: Option<Format>, heap: &Path) -> Result<(Grammar, Heap)> {
    if files::is_standard(file) && files::is_standard(heap) {
        return Err("only one of the grammar and the heap can come from standard input".into());
    }
    let grammar = files::grammar(file, from)?;
    let Input { text, format, name, .. } = input(heap)?;
    let heap = grammar.parse_heap(text, format, &name)?;
    Ok((grammar, heap))
}
