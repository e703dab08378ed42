//! The results of an analysis, with their evidence.

use std::fmt;

use super::JavaProgram;
use crate::kernel::search::Safety;
use crate::{Grammar, Heap};

/// The result of [`JavaProgram::analyze`].
#[derive(Clone, Debug)]
pub struct Findings {
    pub(crate) program: JavaProgram,
    pub(crate) method: String,
    pub(crate) judgements: Vec<Judgement>,
    pub(crate) grammar: Option<Grammar>,
    pub(crate) repairs: Vec<String>,
    /// The last grammar that rules were learned for, and their number.
    pub(crate) learned: Option<(Grammar, usize)>,
    pub(crate) tracked: Vec<String>,
    pub(crate) invariants: Vec<Invariant>,
    /// Some heaps before each line, for a report.
    pub(crate) lines: Vec<Invariant>,
}

impl Findings {
    /// Unsafe if a property is, else unknown if one is.
    pub fn verdict(&self) -> Safety {
        self.judgements.iter().map(Judgement::verdict).max().unwrap_or(Safety::Unknown)
    }

    /// The method that was run, with its class.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The built-in property, and then each formula.
    pub fn properties(&self) -> &[Judgement] {
        &self.judgements
    }

    /// The states of the last search for each property.
    pub fn states(&self) -> usize {
        self.judgements.iter().map(|judgement| judgement.states).sum()
    }

    /// The grammar after its repair, with the rules that were learned for the built-in property. The invariants use it.
    pub fn grammar(&self) -> Option<&Grammar> {
        self.grammar.as_ref()
    }

    /// The grammar with which all properties are best tried again. It differs only if a formula took more rules.
    pub fn last_grammar(&self) -> Option<&Grammar> {
        self.learned.as_ref().map(|own| &own.0).or(self.grammar())
    }

    /// How many rules of that grammar were learned.
    pub fn learned_rules(&self) -> usize {
        self.learned.as_ref().map_or(0, |own| own.1)
    }

    /// What was done to the grammar.
    pub fn repairs(&self) -> &[String] {
        &self.repairs
    }

    /// The fields whose values the proof of the built-in property keeps.
    pub fn tracked(&self) -> &[String] {
        &self.tracked
    }

    /// If the built-in property is proved on abstract heaps, those at the head of each loop.
    pub fn invariants(&self) -> &[Invariant] {
        &self.invariants
    }
}

/// What was found of one property.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub(crate) property: String,
    pub(crate) verdict: Safety,
    pub(crate) states: usize,
    pub(crate) reason: Option<String>,
    pub(crate) heap: Option<Snapshot>,
    pub(crate) counterexample: Option<Counterexample>,
    pub(crate) is_vacuous: bool,
    pub(crate) notes: Vec<String>,
}

impl Judgement {
    /// The property in words, or the formula.
    pub fn property(&self) -> &str {
        &self.property
    }

    /// Whether all runs have it.
    pub fn verdict(&self) -> Safety {
        self.verdict
    }

    /// Why the verdict is unknown.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// If the reason is that heaps keep growing, one of them.
    pub fn growing_heap(&self) -> Option<&Snapshot> {
        self.heap.as_ref()
    }

    /// If the verdict is unsafe, a run that shows it.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.counterexample.as_ref()
    }

    /// Whether the formula holds whatever the conclusion of one of its implications is.
    pub fn is_vacuous(&self) -> bool {
        self.is_vacuous
    }

    /// What one should know to read the verdict rightly.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// A place in the source. `Display` writes `File.java:12`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub(crate) file: String,
    pub(crate) number: usize,
    pub(crate) method: String,
}

impl Line {
    /// The source file, with the folders of its package.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Counted from 1, or 0 if the class file has no lines.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The name of the method that it is in.
    pub fn method(&self) -> &str {
        &self.method
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.number {
            0 => write!(f, "{} ({})", self.file, self.method),
            number => write!(f, "{}:{number}", self.file),
        }
    }
}

/// The variables and objects at one moment. `Display` writes the heap, and then the facts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub(crate) heap: Heap,
    pub(crate) facts: Vec<String>,
}

impl Snapshot {
    /// The objects, with the variables that point to them.
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// What is known of numbers and strings, such as `i = 0` or `a.key = 7`.
    pub fn facts(&self) -> &[String] {
        &self.facts
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.heap.nodes.is_empty(), self.facts.join(", ")) {
            (true, facts) if facts.is_empty() => f.write_str("emp"),
            (true, facts) => f.write_str(&facts),
            (false, facts) if facts.is_empty() => self.heap.fmt(f),
            (false, facts) => write!(f, "{}, {facts}", self.heap),
        }
    }
}

/// The heaps at a line. Each time that a run is there, what it will still use is described by one of them.
#[derive(Clone, Debug)]
pub struct Invariant {
    pub(crate) line: Line,
    pub(crate) heaps: Vec<Snapshot>,
    pub(crate) omitted: usize,
}

impl Invariant {
    /// Where it holds.
    pub fn line(&self) -> &Line {
        &self.line
    }

    /// Its first cases.
    pub fn heaps(&self) -> &[Snapshot] {
        &self.heaps
    }

    /// How many more cases it has.
    pub fn omitted(&self) -> usize {
        self.omitted
    }
}

/// A run that the concrete interpreter has replayed.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub(crate) choices: Vec<i64>,
    pub(crate) setup: Setup,
    pub(crate) start: Snapshot,
    pub(crate) steps: Vec<RunStep>,
    pub(crate) length: usize,
    pub(crate) ending: String,
    /// The exception that leaves the method, if the built-in property is broken.
    pub(crate) exception: Option<String>,
}

impl Counterexample {
    /// The results of the calls of `Verifier`, in order, with 0 and 1 for booleans.
    pub fn choices(&self) -> &[i64] {
        &self.choices
    }

    /// The heap and the arguments that it starts with.
    pub fn start(&self) -> &Snapshot {
        &self.start
    }

    /// Its statements. Of a long run, only the first and the last are kept.
    pub fn steps(&self) -> &[RunStep] {
        &self.steps
    }

    /// The number of its statements.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The class of the exception that leaves the method, if the built-in property is broken.
    pub fn exception(&self) -> Option<&str> {
        self.exception.as_deref()
    }

    /// How it ends, in a sentence.
    pub fn ending(&self) -> &str {
        &self.ending
    }
}

/// One line of a run.
#[derive(Clone, Debug)]
pub struct RunStep {
    pub(crate) number: usize,
    pub(crate) line: Line,
    pub(crate) before: Snapshot,
    pub(crate) choices: Vec<i64>,
}

impl RunStep {
    /// Its place in the run, counted from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The line that is run.
    pub fn line(&self) -> &Line {
        &self.line
    }

    /// The heap before it.
    pub fn before(&self) -> &Snapshot {
        &self.before
    }

    /// What `Verifier` returns during it.
    pub fn choices(&self) -> &[i64] {
        &self.choices
    }
}

/// How a test makes the calls of a run. Classes have their names on the JVM.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setup {
    pub objects: Vec<String>,
    /// The object, the class that declares the field, its name, and its value.
    pub fields: Vec<(u32, String, String, Literal)>,
    /// A constructor makes the next object.
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub class: String,
    /// With its descriptor.
    pub method: String,
    pub receiver: Literal,
    pub arguments: Vec<Literal>,
}

#[derive(Clone, Debug)]
pub(crate) enum Literal {
    Null,
    Object(u32),
    /// With the letter of its type.
    Number(u8, i64),
    /// An array of so many strings.
    Strings(i64),
    /// A string, a box or an enum's constant, by its class and its text.
    Constant(String, String),
}
