//! Nothing is lost: files are written whole or not at all, and never over an input.

use crate::{Scratch, run};

#[test]
fn convert_writes_the_whole_file_or_leaves_it_alone() {
    let folder = Scratch::new();
    assert_eq!(folder.run("convert examples/list.hrg -o ~/größe.SID").status, 0);
    let before = folder.read("größe.SID");
    assert_eq!(folder.run("check ~/größe.SID --json").json()["instances"], 4);

    let refused = folder.run("convert examples/dll-peeled.hrg -o ~/größe.SID");
    assert!(refused.status == 2 && refused.err.contains("dll-peeled.hrg:3:1: .sid cannot hold"));
    assert_eq!(folder.read("größe.SID"), before);
    assert_eq!(folder.names().len(), 1);
}

#[test]
fn an_input_is_replaced_only_by_its_own_new_version() {
    let folder = Scratch::new();
    let [grammar, system] =
        ["list-right", "servers"].map(|name| run(&format!("example {name}")).out);
    folder.write("grammar.tex", &grammar);
    folder.write("system.dot", &system);
    for line in [
        "check ~/grammar.tex --from hrg --report ~/./grammar.tex",
        "complete ~/grammar.tex --from hrg --report ~/grammar.tex",
        "draw ~/grammar.tex --from hrg -o ~/grammar.tex",
        "rules ~/grammar.tex --from hrg -o ~/grammar.tex",
        "-g ~/grammar.tex --from hrg --export-latex ~",
        "conflicts ~/system.dot --from gts --report ~/system.dot",
        "explore ~/system.dot --from gts --max-states 5 -o ~/system.dot",
        "prefix ~/system.dot --from gts --max-events 5 -o ~/system.dot",
        "verify ~/system.dot --from gts --never Error -o ~/system.dot",
    ] {
        let found = folder.run(line);
        assert!(found.status == 2 && found.err.contains("would overwrite the input"), "{line}");
        assert_eq!([folder.read("grammar.tex"), folder.read("system.dot")], [&*grammar, &*system]);
    }
    folder.write("own.hrg", &grammar);
    assert_eq!(folder.run("complete ~/own.hrg -o ~/own.hrg").status, 0);
    assert_eq!(folder.run("check ~/own.hrg").status, 0);
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_search() {
    let folder = Scratch::new();
    std::fs::create_dir(folder.path("folder.aut")).unwrap();
    // The search would never end.
    for (outputs, message) in [
        ("-o ~/missing/out.aut", "cannot write"),
        ("-o ~/folder.aut", "cannot write"),
        ("-o ~/out.dot --report ~/./out.dot", "is named for two outputs"),
    ] {
        let found = folder.run(&format!("explore examples/safety/servers.gts {outputs}"));
        assert!(found.status == 2 && found.err.contains(message), "{outputs}: {}", found.err);
        assert_eq!(folder.names(), ["folder.aut"]);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use crate::{Scratch, binary};

    /// A grammar with so many rules, in `big.hrg`, and `old` in `out.json`.
    fn big_grammar(rules: usize) -> Scratch {
        let folder = Scratch::new();
        let rule = |number| format!("L{number}(a,b) -> a.next=x x.s{number}=b\n");
        folder.write("big.hrg", &String::from_iter((0..rules).map(rule)));
        folder.write("out.json", "old");
        folder
    }

    /// `$0` is the command.
    fn shell(folder: &Scratch, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(binary()).current_dir(folder.path(""));
        command
    }

    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_file_and_no_other() {
        let folder = big_grammar(200);
        let found = shell(&folder, "ulimit -f 4; exec \"$0\" convert big.hrg -o out.json")
            .output()
            .unwrap();
        assert_eq!(found.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&found.stderr).contains("cannot write out.json"));
        assert_eq!((&*folder.read("out.json"), folder.names().len()), ("old", 2));
    }

    #[test]
    fn ctrl_c_during_a_write_leaves_a_whole_file_and_no_other() {
        let folder = big_grammar(3000);
        let mut child = shell(&folder, "exec \"$0\" convert big.hrg -o out.json").spawn().unwrap();
        let is_writing = || {
            let staged = folder.names().into_iter().find(|name| name.as_encoded_bytes()[0] == b'.');
            staged.is_some_and(|name| {
                folder.path("").join(name).metadata().is_ok_and(|m| m.len() > 0)
            })
        };
        while child.try_wait().unwrap().is_none() && !is_writing() {}
        if child.try_wait().unwrap().is_none() {
            let id = nix::unistd::Pid::from_raw(child.id() as i32);
            nix::sys::signal::kill(id, nix::sys::signal::SIGINT).unwrap();
        }
        let status = child.wait().unwrap();
        assert!(status.success() || status.signal() == Some(2), "{status}");
        let written: serde_json::Value = serde_json::from_str(&folder.read("out.json")).unwrap();
        assert_eq!((written.as_array().unwrap().len(), folder.names().len()), (3000, 2));
    }

    #[test]
    fn a_closed_pipe_leaves_the_exit_status_as_it_is() {
        let folder = big_grammar(200);
        assert_eq!(folder.run("example list-right -o ~/list.hrg").status, 0);
        for (line, status) in [
            ("check list.hrg --pairs", 1),
            ("check list.hrg --json", 1),
            ("complete list.hrg", 0),
            ("convert big.hrg --to json", 0),
            ("convert big.hrg --to json -o /dev/stdout", 0),
            ("check missing.hrg", 2),
            ("example", 0),
            ("completions bash", 0),
            ("--help", 0),
        ] {
            let (_, closed) = std::io::pipe().unwrap();
            let mut command = shell(&folder, &format!("exec \"$0\" {line}"));
            command.stdin(Stdio::null()).stderr(closed.try_clone().unwrap()).stdout(closed);
            assert_eq!(command.status().unwrap().code(), Some(status), "{line}");
        }
    }
}
