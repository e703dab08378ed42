//! The options of `grafold complete` that choose an algorithm of the thesis.

use std::ops::RangeInclusive;

use clap::ValueEnum;
use grafold::complete::{Algorithm, BestFirst, Heuristic};
use grafold::normal::Property;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "The thesis's algorithms, which may change the language")]
pub struct Arguments {
    /// One of the thesis's algorithms, A1 to A11
    #[arg(long, value_name = "NAME", group = "moves", value_parser = numbered)]
    algorithm: Option<Algorithm>,
    /// Or these heuristics, the preferred one first
    #[arg(long, value_enum, value_name = "A,B", group = "moves", value_delimiter = ',')]
    heuristics: Vec<HeuristicName>,
    /// Take only changes that pass these checks
    #[arg(long, value_enum, value_name = "A,B", requires = "moves", value_delimiter = ',')]
    require: Vec<Check>,
    /// How to search [default: greedy]
    #[arg(long, value_enum, value_name = "NAME", requires = "moves")]
    strategy: Option<StrategyName>,
    /// Let rule restriction take a restriction back
    #[arg(long, requires = "moves")]
    reactivate_rules: bool,
    /// Let rule restriction also stop the instance that merges nothing
    #[arg(long, requires = "moves")]
    restrict_original_rules: bool,
    /// The ranks of new nonterminals, as 2 or 1..3 [default: the lowest that joins the pair]
    #[arg(long, value_name = "RANKS", requires = "moves", value_parser = ranks)]
    ranks: Option<RangeInclusive<usize>>,
}

/// The aliases in camel case are the names of Attestor's checker.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum HeuristicName {
    /// Stop a merged instance from folding
    #[value(alias = "CompletionRuleRestriction")]
    RuleRestriction,
    /// Block folding on the concrete heaps of pairs
    #[value(alias = "CompletionAbstractionBlocking")]
    AbstractionBlocking,
    /// Fold both normal forms of a pair to a new nonterminal
    #[value(alias = "AddRulesNewNonterminal")]
    NewNonterminal,
    /// Make one of two new nonterminals
    #[value(aliases = ["JoinGeneratedNonterminals", "joining-nonterminals"])]
    JoinNonterminals,
    /// Fold one normal form to the other, which is a single edge
    #[value(alias = "SingleNonTerminalRuleAdding")]
    SingleNonterminal,
    /// The same, after taking away what the two forms have in common
    #[value(alias = "handle-with-common-subgraph")]
    CommonSubgraph,
}

#[derive(Clone, Copy, ValueEnum)]
enum Check {
    /// It is a data structure grammar
    #[value(alias = "data-structure")]
    Dsg,
    /// It is locally concretizable
    LocalConcretizability,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum StrategyName {
    /// Take the first change that leaves fewer pairs
    Greedy,
    /// Go on from the best grammar that has not been tried further
    BestFirst,
}

/// What Attestor's checker calls A1 to A11.
pub const ATTESTOR_NAMES: [&str; 11] = [
    "ruleRestriction",
    "completionAbstractionBlocking",
    "addRulesNewNonterminalHeuristic",
    "joinGeneratedNonterminals",
    "singleNonterminalRuleAddingHeuristic",
    "onlyRuleAdding",
    "onlyRuleAddingNotLocalConcretizable",
    "combinedAlgorithm1",
    "combinedAlgorithm1NoLocalConcretizabilityCheck",
    "combinedAlgorithm2",
    "combinedAlgorithm2NoLocalConcretizabilityCheck",
];

pub fn numbered(name: &str) -> Result<Algorithm, &'static str> {
    let number = name.strip_prefix(['A', 'a']).and_then(|number| number.parse().ok());
    let number = number.or_else(|| Some(ATTESTOR_NAMES.iter().position(|n| *n == name)? + 1));
    number.and_then(Algorithm::of_thesis).ok_or("the algorithms are A1 to A11")
}

fn ranks(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let ranks = least.parse().ok().zip(most.parse().ok()).map(|(least, most)| least..=most);
    ranks.filter(|ranks| !ranks.is_empty()).ok_or("expected a rank or a range, such as 2 or 1..3")
}

/// `None` if there are no heuristics.
pub fn of_heuristics(names: &[HeuristicName]) -> Option<Algorithm> {
    let heuristics = names.iter().map(|name| match name {
        HeuristicName::RuleRestriction => Heuristic::RuleRestriction,
        HeuristicName::AbstractionBlocking => Heuristic::AbstractionBlocking,
        HeuristicName::NewNonterminal => Heuristic::NewNonterminal,
        HeuristicName::JoinNonterminals => Heuristic::JoinNonterminals,
        HeuristicName::SingleNonterminal => Heuristic::SingleNonterminal,
        HeuristicName::CommonSubgraph => Heuristic::CommonSubgraph,
    });
    (!names.is_empty()).then(|| heuristics.fold(Algorithm::new(), Algorithm::heuristic))
}

impl Arguments {
    /// `None` for faithful completion.
    pub fn algorithm(&self) -> Option<Algorithm> {
        let mut algorithm = self.algorithm.clone().or_else(|| of_heuristics(&self.heuristics))?;
        for check in &self.require {
            algorithm = algorithm.require(match check {
                Check::Dsg => Property::DataStructure,
                Check::LocalConcretizability => Property::LocallyConcretizable,
            });
        }
        if self.strategy == Some(StrategyName::BestFirst) {
            algorithm = algorithm.strategy(BestFirst::new());
        }
        let algorithm = self.ranks.clone().into_iter().fold(algorithm, Algorithm::ranks);
        let algorithm = algorithm.reactivate_rules(self.reactivate_rules);
        Some(algorithm.restrict_original_rules(self.restrict_original_rules))
    }
}
