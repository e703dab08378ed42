//! Graphs as goals, as atoms and as start graphs.

use grafold::explore::{ExploreOptions, Formula, Goal, Pattern, Truth};
use grafold::{Error, Format, Model, OpenOptions};

use super::{counts, gps, groove, gts};

/// A cat and a dog, each of which grows to 2 and then sleeps.
const PETS: &str = "typeGraph=types
    types.gty: p type:Pet; c type:Cat; d type:Dog; c -sub:-> p; d -sub:-> p; p flag:asleep; p int:age; p -likes-> p
    start.gst: c type:Cat; d type:Dog; c let:age=0; d let:age=0; c -likes-> d
    grow.gpr: x type:Pet; x test:age<2; x let:age=age+1
    sleep.gpr: x type:Pet; x test:age==2; x cnew:flag:asleep";
const PLAIN: &str = "start likes(c:Cat,d:Dog) c.age = 0 d.age = 0
    rule cat: x:Cat x.age < 2 => x.age = x.age + 1; rule dog: x:Dog x.age < 2 => x.age = x.age + 1
    rule nap: x:Cat x.age = 2 => asleep(x:Cat) unless asleep(x); rule doze: x:Dog x.age = 2 => asleep(x:Dog) unless asleep(x)";

fn distance(model: &Model, pattern: &str) -> Result<Option<usize>, Error> {
    let goal = Goal::Graph(Pattern::parse(pattern, Format::Gts, "pattern")?);
    let space = model.explore(&ExploreOptions::new().find(goal))?;
    Ok(space.found().map(|state| space.trace(state).unwrap().steps().len()))
}

#[test]
fn a_pattern_means_the_same_in_each_kind_of_model() {
    for model in [groove(PETS).unwrap(), gts(PLAIN)] {
        for (pattern, expected) in [
            ("asleep(x)", Some(3)),
            ("asleep(x) asleep(y)", Some(6)),
            ("asleep(x) asleep(y) asleep(z)", None),
            ("likes(x:Dog,y)", None),
            ("likes(x,y) if x.age > y.age + 1", Some(2)),
            ("x:Dog x.age = 2 unless y:Cat y.age < 1", Some(3)),
            ("\u{feff}start likes(x,x)\r\nstart x:Cat x.age = 1 # older\r\n", Some(1)),
        ] {
            assert_eq!(distance(&model, pattern).unwrap(), expected, "{pattern}");
        }
        for (formula, truth) in [
            (Formula::ltl("F G {asleep(x) asleep(y)}", ""), Truth::Holds),
            (
                Formula::ctl("AG ({asleep(x) x.age < 2} -> false) & EF {asleep(x:Dog)}", ""),
                Truth::Holds,
            ),
            (Formula::ltl("!{asleep(x:Dog)} U {asleep(x:Cat)}", ""), Truth::Fails),
        ] {
            let space = model.explore(&ExploreOptions::new().check(formula.unwrap())).unwrap();
            assert_eq!(space.verdict().unwrap().1, truth);
        }
        for (pattern, message) in [
            ("aslep(x)", "no label `aslep`"),
            ("likes(x,y,z)", "of rank 3"),
            ("x:Cow", "type:Cow"),
            ("x x.size = 1", "no attribute `size`"),
            ("x x.age = \"1\"", "does not take int and string"),
            ("asleep ", "a node on no edge"),
            ("# nothing", "expected a graph"),
        ] {
            let error = distance(&model, pattern).unwrap_err();
            assert!(error.message().contains(message), "{pattern}: {error}");
        }
    }
}

#[test]
fn a_type_in_a_pattern_takes_its_subtypes_and_an_attribute_each_of_its_values() {
    assert_eq!(distance(&groove(PETS).unwrap(), "asleep(x:Pet) y:Pet").unwrap(), Some(3));
    let several = groove("start.gst: a let:n=1; a let:n=2; a f; a flag:f").unwrap();
    assert_eq!(
        ["x x.n = 2", "x x.n = 3"].map(|own| distance(&several, own).unwrap()),
        [Some(0), None]
    );
    assert!(distance(&several, "x x.n = 4294967298").unwrap_err().message().contains("32 bits"));
    assert!(distance(&several, "f(x)").unwrap_err().message().contains("may mean"));
    let saved =
        Pattern::parse(gps::gxl("a type:Dog; a let:age=1"), Format::Gst, "dog.gst").unwrap();
    let space = groove(PETS).unwrap().explore(&ExploreOptions::new().find(Goal::Graph(saved)));
    assert!(space.unwrap().found().is_some_and(|state| state > 0));
}

#[test]
fn a_grammar_starts_from_a_graph_that_is_given() {
    let folder = gps::folder(PETS);
    let open = |text: &str, format| {
        Model::open_with(folder.path(), &OpenOptions::new().start_graph(text, format, "given"))
    };
    assert_eq!(counts(&open("a:Cat a.age = 1", Format::Gts).unwrap()), [3, 2, 1]);
    assert_eq!(
        counts(&open(&gps::gxl("a type:Dog; a let:age=2"), Format::Gst).unwrap()),
        [2, 1, 1]
    );
    let space = groove(PETS).unwrap().explore(&ExploreOptions::new()).unwrap();
    let printed = space.trace(1).unwrap().graph().to_string();
    assert_eq!(counts(&open(&printed, Format::Gts).unwrap())[0], 12);
    assert!(
        open("Asleep(a:Cat)", Format::Gts)
            .unwrap_err()
            .message()
            .contains("is `flag:asleep` meant?")
    );
    assert!(
        open("a:Cat likes(a,b)", Format::Gts).unwrap_err().message().contains("exactly one type")
    );
}
