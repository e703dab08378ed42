//! Both translations keep the language, up to a size.

mod scripts;
mod smt;

use fastrand::Rng;
use grafold::{ErrorKind, Format};

use self::smt::{DISTINCT, Models, has_cell};
use crate::generate;
use crate::language::{Languages, difference, model_of};
use crate::model::{CONSTANTS, Grammar, Graph, NULL, Rule, is_selector};

const MOST_SELECTORS: usize = 3;

/// Runs `case` for `times` seeds for each of `GRAFOLD_GRAMMARS`. It returns how many heaps it has
/// compared, and one case in `odds` must compare several.
fn for_each_seed(times: u64, odds: usize, case: impl Fn(&mut Rng) -> Option<usize>) {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count) = (setting("GRAFOLD_SEED", 0), times * setting("GRAFOLD_GRAMMARS", 600));
    let seeds = first..first + count;
    let heaps: Vec<_> = seeds.filter_map(|seed| case(&mut Rng::with_seed(seed))).collect();
    let (compared, all) = (heaps.len(), heaps.iter().sum::<usize>());
    println!("{count} seeds, {compared} compared, {all} heaps");
    let rich = heaps.iter().filter(|&&heaps| heaps > 1).count();
    assert!(count < 500 || rich * odds > count as usize, "only {rich} cases have several heaps");
}

fn unless_refused<T>(outcome: Result<T, grafold::Error>) -> Option<T> {
    outcome.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}")).ok()
}

fn parse(model: &Grammar) -> grafold::Grammar {
    grafold::Grammar::parse(model.to_json(), Format::Json, "random").unwrap()
}

/// Checks that the grammar of `script` has the models that are not empty and keep the parameters
/// apart, and returns their number.
fn compare_import(script: &str, models: &Models) -> Option<usize> {
    let grammar = unless_refused(grafold::Grammar::parse_non_empty(script, "script"))?;
    let languages = Languages::new(&model_of(&grammar), MOST_SELECTORS)?;
    let mut count = 0;
    for (name, models) in &models.of {
        let mut expected = models.clone();
        for model in &mut expected {
            let ends =
                model.edges.iter().filter(|edge| edge.0 == DISTINCT).flat_map(|edge| &edge.1);
            let is_implied = { ends }.all(|&end| end == NULL || has_cell(model, end));
            assert!(is_implied, "{name} has lost a disequality\n{script}");
            model.edges.retain(is_selector);
        }
        expected.retain(|model| !model.edges.is_empty() && !model.pins.concat().contains(','));
        assert_eq!(difference(&expected, languages.of_nonterminal(name)), None, "{name}\n{script}");
        count += expected.len();
    }
    Some(count)
}

#[test]
fn predicates_keep_their_models_as_a_grammar() {
    for_each_seed(1, 4, |rng| {
        let script = scripts::script(rng);
        compare_import(&script, &Models::new(&script, MOST_SELECTORS)?)
    });
}

#[test]
fn a_grammar_keeps_its_language_in_smt_lib_and_back() {
    for_each_seed(5, 40, |rng| {
        let model = generate::grammar(rng);
        let script = unless_refused(parse(&model).write(Format::Smt2))?.text().to_owned();
        let languages = Languages::new(&model, MOST_SELECTORS)?;
        let models = Models::new(&script, MOST_SELECTORS)?;
        for (name, models) in &models.of {
            assert_eq!(
                difference(models, languages.of_nonterminal(name)),
                None,
                "{name}\n{script}"
            );
        }
        let again = grafold::Grammar::parse_non_empty(&script, "script");
        assert!(again.is_ok(), "{again:?}\n{script}");
        compare_import(&script, &models)
    });
}

#[test]
fn a_grammar_keeps_its_language_as_readable_predicates() {
    for_each_seed(2, 20, |rng| {
        let model = generate::grammar(rng);
        let text = parse(&model).write(Format::Sl).unwrap().text().to_owned();
        let mut types = model.rules.iter().flat_map(|rule| &rule.body.types);
        let usual = types.find(|ty| !CONSTANTS.contains(&ty.as_str())).map_or("", String::as_str);
        let mut again = Grammar { rules: Vec::new(), ..model.clone() };
        for definition in text.split("\n\n").skip(1) {
            let (head, body) = definition.split_once(":=").unwrap();
            let disjuncts = body.split(r"\/").filter(|disjunct| disjunct.trim() != "false");
            again.rules.extend(disjuncts.map(|disjunct| rule(head, disjunct, usual)));
        }
        let [before, after] = [&model, &again].map(|model| Languages::new(model, MOST_SELECTORS));
        let (before, after) = (before?, after?);
        let count = |name: &str| {
            assert_eq!(
                difference(before.of_nonterminal(name), after.of_nonterminal(name)),
                None,
                "{text}"
            );
            before.of_nonterminal(name).len()
        };
        Some(model.nonterminals.iter().map(|nonterminal| count(&nonterminal.name)).sum())
    });
}

/// Reads a disjunct of `.sl`. A variable has the type `usual` unless another is written.
fn rule(head: &str, disjunct: &str, usual: &str) -> Rule {
    let words = |text: &str| -> Vec<String> {
        let is_sign = |c: char| !c.is_alphanumeric() && !"_:".contains(c);
        text.split(is_sign).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let (bound, formula) = disjunct.split_once(". ").unwrap_or(("exists", disjunct));
    let (mut body, mut conjuncts) = (Graph::constants(), Vec::from_iter(formula.split(r"/\")));
    let (head, atoms) = (words(head), conjuncts.pop().unwrap());
    let mut nodes =
        std::collections::BTreeMap::from([("null".to_owned(), 0), ("int_0".to_owned(), 1)]);
    let variables = head[1..]
        .iter()
        .chain(&words(bound)[1..])
        .map(|word| vec![word.clone()])
        .collect::<Vec<_>>();
    for statement in variables.into_iter().chain(conjuncts.into_iter().map(words)) {
        let (name, ty) = statement[0].split_once(':').unwrap_or((&statement[0], usual));
        let node = statement.get(1).map_or_else(|| body.add_node(ty), |constant| nodes[constant]);
        nodes.insert(name.to_owned(), node);
    }
    let node = |word: &String| nodes[word.split(':').next().unwrap()];
    for atom in atoms.split('*').filter(|atom| atom.trim() != "emp") {
        let mut words = words(atom);
        let label = words.remove(usize::from(atom.contains("|->")));
        body.edges.push((label, words.iter().map(node).collect()));
    }
    Rule {
        head: head[0].clone(),
        externals: head[1..].iter().map(node).collect(),
        body,
        only: None,
    }
}
