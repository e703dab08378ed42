//! Java programs, Attestor's settings files and temporal formulas. Only this part knows the JVM.

mod body;
mod compile;
mod dispatch;
mod dynamic;
mod hierarchy;
mod initialise;
mod library;
mod link;
mod lower;
mod ltl;
mod opcodes;
mod open;
mod parse;
mod replay;
mod settings;

pub use self::settings::Settings;
