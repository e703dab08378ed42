//! Uses the packaged library, without the command, for one job of each kind.

use grafold::analysis::AnalysisOptions;
use grafold::complete::CompleteOptions;
use grafold::entail::{ProveOptions, Validity};
use grafold::explore::ExploreOptions;
use grafold::petri::{Never, Safety, VerifyOptions};
use grafold::{CheckOptions, Error, Format, Grammar, Model, Program, ReportOptions, Verdict};

fn main() -> Result<(), Error> {
    let rules = "L(a,b) -> a.next=b \n L(a,b) -> a.next=x L(x,b)";
    let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    let result = grammar.check(&CheckOptions::new())?;
    assert_eq!(result.verdict(), Verdict::NotConfluent);
    assert!(result.report(Format::Html, &ReportOptions::new())?.text().contains("<svg"));

    let completion = grammar.complete(&CompleteOptions::new())?;
    assert!(completion.is_faithful());
    let completed = Grammar::parse(completion.written().text(), Format::Json, "list.json")?;
    assert_eq!(grammar.equivalence(&completed, &ProveOptions::new())?.verdict(), Validity::Valid);

    let text = "Main = r! r(n: int) [(a, n) |] => [(a, n - 1) |] interface = {a} where n > 0";
    let analysis = Program::parse(text, "down.gp2")?.check(&AnalysisOptions::new())?;
    assert_eq!(analysis.verdict(), Verdict::Confluent);

    let text = "start Token(a) Next(a,b) \n rule pass: Token(x) Next(x,y) => Next(x,y) Token(y)";
    let model = Model::parse(text, Format::Gts, "line.gts", None)?;
    assert_eq!(model.explore(&ExploreOptions::new())?.states(), 2);
    let never = Never::new().path("Token Next Token")?;
    assert_eq!(model.verify(&never, &VerifyOptions::new())?.verdict(), Safety::Safe);
    Ok(())
}
