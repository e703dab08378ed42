//! `grafold serve`, over plain HTTP. `tests/browser/` has what takes a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::Scratch;

struct Server {
    process: Child,
    host: String,
    folder: Scratch,
}

impl Server {
    fn start() -> Self {
        let folder = Scratch::new();
        folder.write("g.hrg", "L(a,b) -> a.next=b");
        let mut command = Command::new(env!("CARGO_BIN_EXE_grafold"));
        command.args(["serve", "g.hrg"]).current_dir(folder.path("")).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap();
        let host = address.unwrap().replace("http://", "").replace('/', "");
        Self { process, host, folder }
    }

    /// The status and the rest of the response.
    fn ask(&self, request: &str, headers: &str) -> (u16, String) {
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), String::new());
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.ask(&format!("GET {path}"), &format!("Host: {}\r\n", self.host))
    }

    fn wait_for(&self, text: &str) {
        let shows = |_| {
            std::thread::sleep(Duration::from_millis(20));
            self.get("/").1.contains(text)
        };
        assert!((0..3000).any(shows), "the page never showed {text}");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn the_page_follows_the_file_however_it_is_saved() {
    let server = Server::start();
    server.wait_for("g.hrg: confluent");
    server.folder.write("g.hrg", "L(a,b) -> a.next=b\nL(a,b) -> <b>");
    server.wait_for("<mark>&#60;b&#62; </mark>");
    server.folder.write("new", "L(a,b) -> a.next=b\nM(a,b) -> a.next=b");
    std::fs::rename(server.folder.path("new"), server.folder.path("g.hrg")).unwrap();
    server.wait_for("g.hrg: not confluent");
    std::fs::remove_file(server.folder.path("g.hrg")).unwrap();
    server.wait_for("g.hrg: error");
}

#[test]
fn a_new_file_of_the_same_size_and_date_is_noticed() {
    let server = Server::start();
    for (second, verdict) in [('L', "g.hrg: confluent"), ('M', "g.hrg: not confluent")] {
        server.folder.write("new", &format!("L(a,b) -> a.next=b\n{second}(a,b) -> a.next=b"));
        let new = std::fs::File::options().write(true).open(server.folder.path("new"));
        new.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        std::fs::rename(server.folder.path("new"), server.folder.path("g.hrg")).unwrap();
        server.wait_for("2 rules");
        server.wait_for(verdict);
    }
}

#[test]
fn nothing_else_is_served_and_to_nobody_else() {
    let server = Server::start();
    let (own, port) =
        (format!("Host: {}\r\n", server.host), server.host.split(':').nth(1).unwrap());
    assert!(server.host.starts_with("127.0.0.1:"));
    for path in ["/g.hrg", "/../g.hrg", "//", "/state/../g.hrg"] {
        assert_eq!(server.get(path).0, 404, "{path}");
    }
    assert_eq!(server.ask("POST /", &own).0, 405);
    for (headers, status) in [
        (format!("Host: LocalHost:{port}\r\nOrigin: http://localhost:{port}\r\n"), 200),
        (String::new(), 403),
        (format!("Host: other.example:{port}\r\n"), 403),
        (format!("Host: localhost.other.example:{port}\r\n"), 403),
        ("Host: localhost\r\n".into(), 403),
        (format!("{own}Host: other.example\r\n"), 403),
        (format!("{own}Origin: http://other.example\r\n"), 403),
        (format!("{own}Origin: http://127.0.0.1:1\r\n"), 403),
        (format!("{own}Origin: null\r\n"), 403),
    ] {
        assert_eq!(
            ["GET /", "GET /state"].map(|r| server.ask(r, &headers).0),
            [status; 2],
            "{headers}"
        );
    }
}
