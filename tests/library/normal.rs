//! Properties, normal forms and unfolding. Numbered examples are those of Jansen, Göbe and Noll,
//! "Generating Inductive Predicates for Symbolic Execution of Pointer-Manipulating Programs".

mod forms;
mod ill_typed;
mod properties;
mod unfold;

use grafold::Grammar;
use grafold::normal::{Property, PropertyOptions};

/// Example 3.4, which is also Figure 2.
const DLL: &str = "dll(a,b) -> a.n=b b.p=a; dll(a,b) -> a.n=r r.p=a dll(r,b)";
/// What Example 4.8 and Figure 8 add to it.
const FROM_THE_BACK: &str = "dll(a,b) -> dll(a,r) r.n=b b.p=r";
/// What the section on typedness adds to it.
const PARTLY_LINKED: &str =
    "list(a,b) -> dll(a,b); list(a,b) -> a.n=b; list(a,b) -> a.n=r list(r,b)";

/// The properties that are not decided to hold, with a `?` for those that are not decided.
fn lacking(grammar: &Grammar) -> Vec<String> {
    let found = grammar.properties(&PropertyOptions::new());
    let lack = |&property: &Property| {
        let answer = found.holds(property);
        assert_eq!(grammar.has(property, &PropertyOptions::new()), answer, "{property}");
        (answer != Some(true)).then(|| format!("{property}{}", answer.map_or("?", |_| "")))
    };
    Property::ALL.iter().filter_map(lack).collect()
}
