//! `grafold draw`

use std::path::{Path, PathBuf};

use grafold::{Format, Grammar, Heap, Medium, Written};

use crate::arguments::Common;
use crate::rule_file::{RuleFile, Selection};
use crate::{Result, Status, files, heaps};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar (.hrg, .json, .sid or .smt2), a heap, a system or a program, or - for standard input
    file: PathBuf,
    /// Draw this heap over the grammar FILE: text such as '@head=a a.next=b', or a file
    heap: Option<PathBuf>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format of OUT (svg, tex or dot), if its extension does not tell
    #[arg(long, value_name = "EXTENSION", value_parser = ["svg", "tex", "dot"], ignore_case = true, hide_possible_values = true)]
    to: Option<String>,
}

pub fn run(Arguments { file, heap, output, to }: &Arguments, common: &Common) -> Result<Status> {
    let medium = to.as_deref().map_or_else(|| Medium::from_path(output), Medium::from_extension);
    let Some(medium @ (Medium::Svg | Medium::Tex | Medium::Dot)) = medium else {
        return Err("a drawing is svg, tex or dot: end OUT so, or give --to".into());
    };
    let mut warnings = Vec::new();
    let written = match heap {
        Some(heap) => {
            let (grammar, heap) = heaps::with_grammar(file, common.from, heap)?;
            warnings.extend_from_slice(grammar.warnings());
            grammar.draw_heap(&heap, medium)?
        }
        None if common.from.or(Format::from_path(file)).is_some_and(RuleFile::has_format) => {
            let rules = RuleFile::open(file, common.from, &Selection::default())?;
            warnings.extend_from_slice(rules.warnings());
            match rules {
                RuleFile::System(system) => system.draw(medium)?,
                RuleFile::Program(program) => program.draw(medium)?,
            }
        }
        None => grammar_or_heap(file, common.from, medium, &mut warnings)?,
    };
    warnings.extend_from_slice(written.warnings());
    files::deliver(
        output,
        &written,
        common.json.then(|| serde_json::json!({"warnings": warnings})),
    )?;
    Ok(Status::Yes)
}

/// A text that is neither gets the error of a grammar if it has an arrow, and else that of a heap.
fn grammar_or_heap(
    file: &Path,
    from: Option<Format>,
    medium: Medium,
    warnings: &mut Vec<String>,
) -> Result<Written> {
    let heaps::Input { text, format, name, is_file } = heaps::input(file)?;
    let format = from.unwrap_or(format);
    if !is_file || heaps::has_object(&text) {
        return Ok(Heap::parse(text, format, &name)?.draw(medium)?);
    }
    let as_grammar = match Grammar::parse(&text, format, &name) {
        Ok(grammar) => {
            crate::warn(grammar.warnings());
            warnings.extend_from_slice(grammar.warnings());
            return Ok(grammar.draw(medium)?);
        }
        Err(error) if format != Format::Hrg => return Err(error.into()),
        Err(error) => error,
    };
    match Heap::parse(&text, format, &name) {
        Ok(heap) => Ok(heap.draw(medium)?),
        Err(_) if text.windows(2).any(|signs| signs == b"->") => Err(as_grammar.into()),
        Err(as_heap) => Err(as_heap.into()),
    }
}
