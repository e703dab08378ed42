//! `grafold serve`: one page on a loopback port. No request ever leads to a file being read.

mod page;
mod watch;

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Mutex;

use grafold::{Grammar, Medium, ReportOptions};
use tiny_http::{Header, Method, Request, Response, Server};

use self::page::Page;
use crate::arguments::Common;
use crate::check::{self, Question};
use crate::rule_file::RuleFile;
use crate::{Result, Status, analyze, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// A heap grammar (.hrg, .json, .sid, .smt2), a system (.gts, .ggx) or a program (.gp2)
    file: PathBuf,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    analysis: analyze::Question,
}

pub fn run(
    Arguments { file, port, question, analysis }: &Arguments,
    common: &Common,
) -> Result<Status> {
    let name = files::name(file);
    if files::is_standard(file) || !file.metadata().map_err(|e| format!("{name}: {e}"))?.is_file() {
        return Err(format!("{name} is not a file that can be watched").into());
    }
    let (format, port) = (files::format(file, common.from, "--from")?, port.unwrap_or(0));
    let is_for_rules = check::is_for_rules(format, *question, analysis)?;
    let analysis_options = analysis.options(common)?;
    let server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| format!("cannot listen on port {port}: {error}"))?;
    let port = server.server_addr().to_ip().map_or(port, |address| address.port());
    let address = format!("http://127.0.0.1:{port}/");
    match common.json {
        true => crate::print_json(&serde_json::json!({"address": address}))?,
        false => crate::print(|out| writeln!(out, "{address}"))?,
    }

    let page = Mutex::new(Page::new(&name));
    let page = || page.lock().expect("nothing panics while it holds the page");
    let report = |text: &[u8], interrupt| {
        if is_for_rules {
            let rules = RuleFile::parse(text, format, &name, &analysis.selection)?;
            return rules
                .check(&analysis_options.clone().interrupt(interrupt))?
                .report(Medium::Html, &ReportOptions::new());
        }
        let options = question.options(common).for_report(true).interrupt(interrupt);
        let result = Grammar::parse(text, format, &name)?.check(&options)?;
        result.report(Medium::Html, &ReportOptions::new().title(&name))
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for request in server.incoming_requests() {
                    let response = respond(&request, port, &page);
                    // A browser that has left needs no answer.
                    let _ = request.respond(response);
                }
            });
        }
        watch::each_version(file, |contents, interrupt| {
            page().set_busy();
            let html = match contents {
                Err(error) => page::error(&name, &error, None),
                Ok(text) => match report(&text, interrupt.clone()) {
                    Ok(report) => report.text().to_owned(),
                    Err(error) => {
                        page::error(&name, &error.to_string(), error.place().zip(Some(&text)))
                    }
                },
            };
            if !interrupt.load(std::sync::atomic::Ordering::Relaxed) {
                page().publish(html);
            }
        })
    })
}

/// A page elsewhere on the web can make a browser send requests here, but not with our own Host and
/// Origin.
fn is_own(request: &Request, port: u16) -> bool {
    let values = |field: &'static str| {
        let headers = request.headers().iter().filter(move |header| header.field.equiv(field));
        headers.map(|header| header.value.as_str().to_ascii_lowercase())
    };
    let is_here = |host: &str| {
        let (host, its_port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(host, "127.0.0.1" | "localhost") && its_port == port.to_string()
    };
    values("Host").count() == 1
        && values("Host").all(|host| is_here(&host))
        && values("Origin").all(|origin| origin.strip_prefix("http://").is_some_and(is_here))
}

fn respond<P: std::ops::Deref<Target = Page>>(
    request: &Request,
    port: u16,
    page: &impl Fn() -> P,
) -> Response<std::io::Cursor<Vec<u8>>> {
    let (status, kind, body) = match (request.method(), request.url().split('?').next()) {
        _ if !is_own(request, port) => (403, "plain", "The Host or Origin is foreign.\n".into()),
        (Method::Get | Method::Head, Some("/")) => (200, "html", page().html()),
        (Method::Get | Method::Head, Some("/state")) => (200, "plain", page().state()),
        (Method::Get | Method::Head, _) => (404, "plain", "There is only one page, at /.\n".into()),
        _ => (405, "plain", "Only GET and HEAD are allowed.\n".into()),
    };
    let headers = [
        ("Content-Type", &*format!("text/{kind}; charset=utf-8")),
        ("Cache-Control", "no-store"),
        ("X-Content-Type-Options", "nosniff"),
        ("Content-Security-Policy", "frame-ancestors 'none'"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
    ]
    .map(|(field, value)| Header::from_bytes(field, value).expect("it is ASCII"));
    headers
        .into_iter()
        .fold(Response::from_data(body).with_status_code(status), Response::with_header)
}
