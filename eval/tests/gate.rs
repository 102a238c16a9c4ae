//! The gate can fail: the real program, against servers that are wrong in known ways.

use eval::stand_in::{Mode, StandIn};
use eval::web::{self, Reply};
use serde_json::{Value, json};
use std::path::Path;

const QUERIES: &str = include_str!("../data/queries.jsonl");

/// An MCP server whose one tool gives these URLs, as links in text.
fn server(search: impl Fn(&str) -> Vec<String> + Send + Sync + 'static) -> String {
    text_server(move |arguments| {
        let urls = search(arguments["q"].as_str().unwrap_or_default());
        let links: Vec<String> = urls
            .iter()
            .map(|url| format!("- [page]({url})\n"))
            .collect();
        links.concat()
    })
}

/// An MCP server whose one tool makes its text from its arguments.
fn text_server(search: impl Fn(&Value) -> String + Send + Sync + 'static) -> String {
    let answer = move |request: &web::Seen| {
        let message: Value = serde_json::from_str(&request.body).unwrap();
        let result = match message["method"].as_str().unwrap() {
            "initialize" => json!({ "protocolVersion": "2025-06-18" }),
            "tools/list" => {
                json!({ "tools": [{ "name": "find", "inputSchema": { "properties": { "q": {}, "fixes": {} } } }] })
            }
            _ => {
                let text = search(&message["params"]["arguments"]);
                json!({ "content": [{ "type": "text", "text": text }] })
            }
        };
        Reply::new(
            200,
            "text/event-stream",
            format!(
                "data: {}\n\n",
                json!({ "jsonrpc": "2.0", "id": message["id"], "result": result })
            ),
        )
    };
    web::serve(answer).unwrap()
}

fn eval(folder: &Path, url: &str, flags: &[&str]) -> (i32, String) {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_eval"));
    let output = command
        .args(["--url", url, "--tool", "find", "--argument", "q"])
        .args(flags)
        .current_dir(folder)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
fn expect(code: i32, words: &str, (actual, said): (i32, String)) {
    assert!(
        actual == code && said.contains(words),
        "exit {actual}, wanted {code} and `{words}`:\n{said}"
    );
}

fn page(name: &str) -> String {
    format!(
        "https://learn.microsoft.com/en-us/dotnet/{}",
        name.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    )
}

#[test]
fn servers_that_leak_rarely_say_nothing_or_always_say_the_same_are_rejected() {
    let run = |url: &str, flags: &[&str]| eval(Path::new("."), url, flags);
    expect(
        0,
        "PASS",
        run(&server(|query| vec![page(query)]), &["--generated", "100"]),
    );
    expect(
        1,
        "answers:",
        run(&server(|_| Vec::new()), &["--generated", "0"]),
    );
    expect(
        1,
        "variety:",
        run(
            &server(|_| ["a", "b", "c"].map(page).into()),
            &["--generated", "0"],
        ),
    );

    // It leaks for about one generated query in a thousand, and for no listed one.
    let leaks = |query: &str| {
        !QUERIES.contains(query) && query.bytes().map(usize::from).sum::<usize>() % 701 == 0
    };
    let leaky = server(move |query| {
        vec![if leaks(query) {
            "https://learn.microsoft.com/en-us/azure/x".into()
        } else {
            page(query)
        }]
    });
    let (code, said) = run(&leaky, &[]);
    let again = said
        .lines()
        .find_map(|line| line.split_once("--only "))
        .unwrap()
        .1
        .to_owned();
    expect(
        1,
        "/azure/x is outside .NET (the server)\n  query: ",
        (code, said),
    );
    expect(1, "1 calls, 1 faults", run(&leaky, &["--only", &again]));
    expect(
        0,
        "PASS",
        run(
            &leaky,
            &[
                "--only",
                &again,
                "--scope-prefix",
                "https://learn.microsoft.com/azure/",
            ],
        ),
    );
}

#[test]
fn the_original_bug_fails_though_a_handful_of_named_entities_would_miss_it() {
    let learn = StandIn::start(Mode::Honour).unwrap().url;
    let client = web::client(&learn).unwrap();
    let ancestor = server(move |query| {
        let url = url::Url::parse_with_params(
            &format!("{learn}/api/search"),
            [
                ("search", query),
                ("locale", "en-us"),
                ("$top", "5"),
                ("category", "Documentation"),
            ],
        );
        let reply: Value =
            serde_json::from_str(&client.get(url.unwrap()).send().unwrap().text().unwrap())
                .unwrap();
        reply["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result["url"].as_str().unwrap().into())
            .collect()
    });
    let folder = tempfile::tempdir().unwrap();
    let is_named = |line: &&str| line.contains("\"kind\": \"keyword\"");
    std::fs::write(
        folder.path().join("named.jsonl"),
        QUERIES
            .lines()
            .filter(is_named)
            .collect::<Vec<_>>()
            .join("\n"),
    )
    .unwrap();
    eval(
        folder.path(),
        &ancestor,
        &["--queries", "named.jsonl", "--out", "."],
    );
    // Whoever picks five names that look right has a green suite.
    let report: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    let looks_right =
        |asked: &&Value| asked["faults"] == json!([]) && asked["scores"]["mrr"] == 1.0;
    let handful: Vec<_> = report["queries"]
        .as_array()
        .unwrap()
        .iter()
        .filter(looks_right)
        .map(|asked| asked["query"].to_string())
        .collect();
    std::fs::write(folder.path().join("named.jsonl"), handful[..5].join("\n")).unwrap();
    expect(
        0,
        "PASS",
        eval(folder.path(), &ancestor, &["--queries", "named.jsonl"]),
    );
    expect(
        1,
        "query: IAsyncEnumerable cancellation token best practices",
        eval(folder.path(), &ancestor, &["--only", "trap-001"]),
    );
    expect(
        1,
        "is outside .NET",
        eval(folder.path(), &ancestor, &["--generated", "0"]),
    );
}

#[test]
fn a_real_regression_or_a_must_pass_query_fails_and_noise_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let rows: String = (0..30)
        .map(|number| {
            format!(
                "q{number},{},{}\n",
                page(&format!("q{number}")),
                number == 29
            )
        })
        .collect();
    std::fs::write(
        folder.path().join("q.csv"),
        format!("query,url,must pass\n{rows}"),
    )
    .unwrap();
    let run = |worse: fn(u32) -> bool, missing: &'static str, more: &[&str]| {
        let answer = move |query: &str| {
            let decoy = worse(query.trim_start_matches('q').parse().unwrap_or(0))
                .then(|| page(&format!("not {query}")));
            decoy
                .into_iter()
                .chain([page(query)].into_iter().filter(|_| query != missing))
                .collect()
        };
        eval(
            folder.path(),
            &server(answer),
            &[
                &[
                    "--queries",
                    "q.csv",
                    "--baseline",
                    "base.json",
                    "--out",
                    "out",
                ],
                more,
            ]
            .concat(),
        )
    };
    expect(2, "base.json", run(|_| false, "", &[]));
    expect(0, "PASS", run(|_| false, "", &["--accept"]));
    expect(0, "0 better and 2 worse", run(|number| number < 2, "", &[]));
    expect(1, "must-pass:", run(|_| false, "q29", &[]));
    expect(1, "regression:", run(|number| number < 12, "", &[]));
    for (name, words) in [
        ("junit.xml", "failures=\"1\""),
        ("summary.md", "FAIL"),
        ("run.trec", "q1 Q0 https://"),
        ("qrels.trec", " 2\n"),
        ("report.html", "baseline"),
        ("report.json", "p_value"),
    ] {
        assert!(
            std::fs::read_to_string(folder.path().join("out").join(name))
                .unwrap()
                .contains(words),
            "{name}"
        );
    }
    expect(0, "PASS", run(|number| number < 12, "", &["--accept"]));
}

#[test]
fn a_spreadsheets_file_reads_as_a_clean_one_and_a_bad_row_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let url = server(|query| vec![page("other"), page(query)]);
    let run = |text: String| {
        std::fs::write(folder.path().join("q.csv"), text).unwrap();
        eval(folder.path(), &url, &["--queries", "q.csv"])
    };
    let target = page("a; b");
    let other = page("other");
    expect(
        0,
        "0.797",
        run(format!(
            "query,url,grade\na; b,{target},2\na; b,{other},1\n"
        )),
    );
    expect(
        0,
        "0.797",
        run(format!(
            "\u{feff}Judgements;;\r\n\r\nGrade; Query ;URL\r\n2,0;\"a; b\";{target}\r\n;;\r\n1;\"a; b\";{other}\r\n"
        )),
    );
    expect(
        2,
        "line 4: the grade `high`",
        run(format!(
            "query,url,grade\na,{target},2\n\nb,{target},high\n"
        )),
    );
    expect(
        2,
        "line 2: missing field `relevant`",
        run("{\"query\":\"a\",\"relevant\":[]}\n{\"query\":\"b\"}".into()),
    );
    expect(
        2,
        "could not judge",
        eval(
            folder.path(),
            &web::serve(|_| Reply::new(500, "text/plain", "")).unwrap(),
            &[],
        ),
    );
}

/// Runs twenty queries against a server that gives the fix to as many as its argument `fixes` says.
/// The other replies have it too, but only where it does not count.
fn eval_answers(folder: &Path, fixes: u64, flags: &[&str]) -> (i32, String) {
    let mut lines = Vec::new();
    for number in 0..20 {
        let query = format!("q{number}");
        let relevant = json!([{ "url": page(&query), "grade": 1 }]);
        lines.push(
            json!({ "query": query, "relevant": relevant, "answer": ["the fix"] }).to_string(),
        );
    }
    std::fs::write(folder.join("q.jsonl"), lines.join("\n")).unwrap();

    let url = text_server(|arguments| {
        let query = arguments["q"].as_str().unwrap_or_default();
        let number: u64 = query.trim_start_matches('q').parse().unwrap_or(0);
        let has_fix = number < arguments["fixes"].as_u64().unwrap_or(0);
        let passage = if has_fix { "The `Fix`." } else { "Nothing." };
        let own = page(query);
        let other = page("other");
        format!(
            "## 1. A\n{own}#the-fix\nSource: a\n\n{passage}\n\n\
             ## 2. B\n{other}\nSource: b\n\nThe fix.\n\nSearched for: the fix."
        )
    });
    let argument = format!("fixes={fixes}");
    let mut all_flags = vec!["--queries", "q.jsonl", "--argument", argument.as_str()];
    all_flags.extend_from_slice(flags);
    eval(folder, &url, &all_flags)
}

#[test]
fn too_few_answers_in_the_replies_fail() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let flags = ["--min-answered", "0.5", "--out", "."];
    expect(
        1,
        "the answer is 0.450, under 0.5",
        eval_answers(folder, 9, &flags),
    );
    expect(0, "PASS", eval_answers(folder, 10, &flags));
    for (name, words) in [
        ("report.json", "\"answered\": 0.5"),
        ("report.json", "max_text_bytes"),
        ("report.html", "<th>answered</th>"),
        ("summary.md", "mean bytes"),
    ] {
        let report = std::fs::read_to_string(folder.join(name)).unwrap();
        assert!(report.contains(words), "{name}");
    }

    let url = server(|query| vec![page(query)]);
    expect(2, "--min-answered needs", eval(folder, &url, &flags));
    expect(
        2,
        "has no argument `typo`",
        eval(folder, &url, &["--argument", "typo=1"]),
    );
}

#[test]
fn a_reply_that_is_too_long_fails() {
    let folder = tempfile::tempdir().unwrap();
    let run = |most: &str| eval_answers(folder.path(), 0, &["--max-reply-bytes", most]);
    expect(1, "size: the reply has", run("100"));
    expect(0, "PASS", run("1000"));
}

#[test]
fn a_real_fall_in_answers_fails_and_a_baseline_without_them_still_loads() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let flags = ["--baseline", "base.json"];
    std::fs::write(folder.join("base.json"), r#"{"q1": 1.0}"#).unwrap();
    expect(0, "PASS", eval_answers(folder, 0, &flags));

    expect(
        0,
        "PASS",
        eval_answers(folder, 20, &["--baseline", "base.json", "--accept"]),
    );
    expect(
        0,
        "mean reply size +0 bytes",
        eval_answers(folder, 20, &flags),
    );
    expect(
        0,
        "no longer answered: q20",
        eval_answers(folder, 18, &flags),
    );
    expect(
        1,
        "regression: Against the baseline: answered -0.600",
        eval_answers(folder, 8, &flags),
    );
}
