//! Files of rules that are no heap grammar: a rewriting system or a GP 2 program.

use std::path::Path;

use grafold::{Format, Program, System};

use crate::{Result, files};

pub enum RuleFile {
    System(System),
    Program(Program),
}

/// How the rules of a program match, and which of them are meant.
#[derive(Clone, Default, PartialEq, clap::Args)]
pub struct Selection {
    /// Take just these rules, applied for as long as possible
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = trimmed)]
    pub rules: Option<Vec<String>>,
    /// GP 2: a rule's plain node matches no root, as with the compiler's -m
    #[arg(long)]
    pub reflect_roots: bool,
}

fn trimmed(name: &str) -> std::result::Result<String, std::convert::Infallible> {
    Ok(name.trim().to_owned())
}

impl RuleFile {
    pub fn has_format(format: Format) -> bool {
        matches!(format, Format::Gts | Format::Ggx | Format::Gtxl | Format::Gp2)
    }

    /// Reads it and shows its warnings.
    pub fn open(path: &Path, from: Option<Format>, selection: &Selection) -> Result<Self> {
        let format = files::format(path, from, "--from")?;
        if !Self::has_format(format) {
            return Err(format!("{}: this needs .gp2, .gts or .ggx", files::name(path)).into());
        } else if selection.reflect_roots && format != Format::Gp2 {
            return Err("--reflect-roots is for GP 2 programs".into());
        }
        let this = Self::parse(&files::read(path)?, format, &files::name(path), selection)?;
        crate::warn(this.warnings());
        Ok(this)
    }

    pub fn parse(
        text: &[u8],
        format: Format,
        name: &str,
        selection: &Selection,
    ) -> std::result::Result<Self, grafold::Error> {
        Ok(match format {
            Format::Gp2 if selection.reflect_roots => {
                Self::Program(Program::parse(text, name)?.reflecting_roots())
            }
            Format::Gp2 => Self::Program(Program::parse(text, name)?),
            _ => Self::System(System::parse(text, format, name)?),
        })
    }

    pub fn warnings(&self) -> &[String] {
        match self {
            Self::System(system) => system.warnings(),
            Self::Program(program) => program.warnings(),
        }
    }
}

/// Reads a system, and leaves its warnings to the caller.
pub fn system(path: &Path, from: Option<Format>) -> Result<System> {
    let format = files::format(path, from, "--from")?;
    Ok(System::parse(files::read(path)?, format, &files::name(path))?)
}
