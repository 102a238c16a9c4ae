//! Only public words reach Learn, and nearly all public words do.

use crate::support::*;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::cell::RefCell;

/// Words that no shape has, and that are not a part of any request to Learn.
const NOUNS: &str = "(amber|badger|canyon|falcon|glacier|harvest|lantern|meadow|otter|walnut)";

fn lines(name: &str) -> Vec<String> {
    let text = std::fs::read_to_string(fixture(&format!("queries/{name}"))).unwrap();
    text.lines().map(Into::into).collect()
}

/// A server that asks a recording stand-in afresh for each call.
struct Recorded {
    learn: Site,
    machine: Machine,
}

impl Recorded {
    fn new() -> Self {
        let learn = Site::new(|_| results(&[]));
        let machine = Machine::with_learn(&learn);
        Self { learn, machine }
    }

    fn start(&self, arguments: &[&str]) -> Session {
        self.machine
            .stdio(&[arguments, &["--cache-seconds", "0"]].concat())
    }

    /// All that has arrived since the last call, decoded.
    fn arrived(&self) -> String {
        let decoded = |seen: Seen| {
            let target = percent_encoding::percent_decode_str(&seen.target).decode_utf8_lossy();
            format!("{target}{}\n", seen.body)
        };
        self.learn.take().into_iter().map(decoded).collect()
    }

    fn words_sent(&self, session: &mut Session, query: &str) -> String {
        session.search(query);
        let searches = self
            .learn
            .take()
            .into_iter()
            .map(|seen| seen.parameter("search"));
        searches.min_by_key(String::len).unwrap_or_default()
    }
}

#[test]
fn pasted_passwords_stay_and_api_names_go() {
    let server = Recorded::new();
    let mut session = server.start(&[]);
    for query in lines("secrets.txt") {
        for tool in ["search_dotnet_docs", "search_dotnet_samples"] {
            let reply = session.text(tool, json!({ "query": query }));
            check(&reply, &["Microsoft Learn was asked for: "]);
        }
        session.text("lookup_dotnet_api", json!({ "name": query }));
        let absent = [
            "!summer",
            "!2024",
            "!payroll",
            "!jsmith",
            "!supersecret",
            "!fabrikam",
        ];
        check(&server.arrived().to_lowercase(), &absent);
    }
    for query in lines("harmless.txt") {
        let sent = server.words_sent(&mut session, &query);
        let words: Vec<_> = query.split([' ', ':', '-']).collect();
        check(&sent, &words);
    }
}

#[test]
fn no_secret_or_invented_name_arrives_in_any_shape() {
    let server = Recorded::new();
    let session = RefCell::new(server.start(&[]));
    let shapes = lines("shapes.txt");
    assert!(shapes.len() >= 40);
    let nouns = |count| prop::collection::vec(NOUNS, count);
    let capitalised = |words: Vec<String>| -> String {
        words
            .iter()
            .map(|word| word[..1].to_uppercase() + &word[1..])
            .collect()
    };
    let token = prop_oneof![
        "[A-Za-z0-9]{12,40}",
        "[a-z]{4}[A-Za-z0-9!#%*+/_-]{8,20}",
        nouns(1..2).prop_map(|words| words.concat()),
        nouns(2..4).prop_map(capitalised),
        nouns(2..4).prop_map(|words| words.join("-")),
    ];
    let name = prop_oneof![
        "[BDGKVZ][aeiou][xzq][aeiou][bdgkvz]{2}[aeiou]x",
        nouns(1..3).prop_map(capitalised)
    ];
    let config = ProptestConfig {
        cases: 4,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    proptest!(config, |(token in token, name in name, phrase in prop::option::of(nouns(2..5)))| {
        let secret = phrase.map_or(token.clone(), |words| words.join(" "));
        let mut private: Vec<_> = NOUNS.split(['(', '|', ')']).map(String::from).collect();
        private.extend(token.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase));
        private.push(name.to_lowercase());
        private.retain(|word| word.len() > 4);
        let mut leaks = Vec::new();
        for shape in &shapes {
            let pasted = shape.replace("\\n", "\n").replace("\\r", "\r");
            let pasted = pasted.replace("%N", &name).replace("%S", &secret).replace("%T", &token);
            for query in [format!("{pasted} HttpClient fails"), format!("HttpClient fails with\n{pasted}")] {
                session.borrow_mut().search(&query);
                let arrived = server.arrived().to_lowercase();
                prop_assert!(arrived.contains("search="), "nothing was sent for {query}");
                if private.iter().any(|word| arrived.contains(word)) {
                    leaks.push(format!("{query} gave {arrived:.120}"));
                }
            }
        }
        prop_assert!(leaks.is_empty(), "{leaks:#?}");
    });
}

#[test]
fn the_projects_names_stay_with_no_set_up_unless_they_are_public() {
    let server = Recorded::new();
    let project = r#"<Project><ItemGroup><PackageReference Include="AmberOtter.Client" />
        <PackageReference Include="Newtonsoft.Json" /><PackageReference Include="FSharp.Core" /></ItemGroup></Project>"#;
    server.machine.write("app/WalnutMeadow.csproj", project);
    server.machine.write(
        "app/Fees.cs",
        "namespace Order.Glacier;\r\ninterface ILanternFee { void ChargeLateTenants(); }\r\nclass JsonConvert {}",
    );
    let mut session = server.start(&["--project", "app"]);
    let query = "WalnutMeadow AddAmberOtter Order.Glacier LanternFee Newtonsoft.Json JsonConvert FSharp.Core AddCanyon";
    assert_eq!(
        server.words_sent(&mut session, query),
        "Newtonsoft.Json JsonConvert FSharp.Core AddCanyon"
    );
    let query = "ChargeLateTenants LanternFees Global.Order.Glacier retry";
    assert_eq!(server.words_sent(&mut session, query), "retry");

    let reply = session.text("lookup_dotnet_api", json!({ "name": "LanternFee.Charge" }));
    check(
        &reply,
        &["could not be checked", "not sent", "!No API", "!exist"],
    );
    session.text(
        "fetch_dotnet_doc",
        json!({ "url": "/dotnet/api/walnutmeadow.fees" }),
    );
    assert_eq!(server.arrived(), "");

    server
        .machine
        .write("app/More.vb", "Public Class AddCanyon");
    eventually(|| server.words_sent(&mut session, "AddCanyon retry") == "retry");
}

#[test]
fn a_private_set_keeps_its_names_and_costs_no_ordinary_words() {
    let server = Recorded::new();
    server.machine.write(
        "team/a.md",
        "# Zorblax\n\nRestart FalconHarvest, the otter-canyon host.",
    );
    server.machine.run(&["index", "add", "team"]);
    let mut session = server.start(&[]);
    let query = "restart Zorblax UseFalconHarvest otter-canyon host";
    assert_eq!(server.words_sent(&mut session, query), "restart host");
    check(
        &session.search(query),
        &["Microsoft Learn was asked for: restart host."],
    );
}

#[test]
fn a_locale_sends_no_private_word_of_another_script() {
    let server = Recorded::new();
    let machine = &server.machine;
    machine.write("app/App.csproj", "<Project></Project>");
    machine.write(
        "app/Names.cs",
        "class 請求台帳 {}\nclass 정산원장Service {}\nclass Накладная {}\nclass Счёт {}",
    );
    machine.write(
        "app/Parts.cs",
        "class Квиндор_Сервер {\nint Ид { get; }\nvoid ВызватьФлурбо() { Log(\"Сбой после (кода)\"); }\n}",
    );
    machine.write("team/a.md", "# Заметки\n\nЗорблакс работает.\n\n青鸾平台");
    machine.run(&["index", "add", "team"]);
    let mut session = server.start(&["--project", "app"]);
    // The locale, a word that goes, and one that stays.
    let cases = [
        ("ja-jp", "使い方", "請求台帳の設定"),
        ("ko-kr", "사용법", "정산원장을"),
        ("ru-ru", "настроить", "накладную"),
        ("ru-ru", "настроить", "Счёт"),
        ("ru-ru", "настроить", "зорблакса"),
        ("ru-ru", "валидация", "квиндор"),
        ("ru-ru", "после", "флурбо"),
        ("zh-cn", "超时", "如何连接青鸾平台"),
    ];
    for (locale, public, private) in cases {
        let query = format!("HttpClient {public} {private}");
        session.text(
            "search_dotnet_docs",
            json!({ "query": query, "locale": locale }),
        );
        check(&server.arrived(), &[public, &format!("!{private}")]);
    }
}

/// The share of on-topic queries that are sent, and the share of their keywords that go.
fn shares_sent(server: &Recorded, file: &std::path::Path) -> (f64, f64) {
    let keywords = |text: &str| -> Vec<String> {
        let is_keyword =
            |word: &String| word.len() > 1 && !FUNCTION_WORDS.split(' ').any(|small| small == word);
        text.split(|c: char| !c.is_alphanumeric())
            .map(str::to_lowercase)
            .filter(is_keyword)
            .collect()
    };
    const FUNCTION_WORDS: &str = "about am an and any are as at be been but by can could did didn do does \
        doesn don for from had has have how if in into is isn it its just may me might must my no not of on or our \
        should so some than that the their them then there these they this those to was we were what when where \
        which who why will with won would you your";
    let mut session = server.start(&[]);
    let mut queries_sent = Vec::new();
    let mut words_sent = Vec::new();
    for line in std::fs::read_to_string(file).unwrap().lines() {
        let judged: Value = serde_json::from_str(line).unwrap();
        let query = judged["query"].as_str().unwrap();
        if judged["kind"] == "offtopic" {
            continue;
        }
        // With its own locale a Spanish query is not translated, so its words can be compared.
        let locale = judged["lang"].as_str().unwrap();
        session.text(
            "search_dotnet_docs",
            json!({ "query": query, "locale": locale }),
        );
        let searches: Vec<_> = server
            .learn
            .take()
            .iter()
            .map(|seen| seen.parameter("search"))
            .collect();
        let sent = keywords(&searches.join(" "));
        queries_sent.push(!searches.is_empty());
        let lost: Vec<_> = keywords(query)
            .into_iter()
            .filter(|word| !sent.contains(word))
            .collect();
        words_sent.extend(keywords(query).iter().map(|word| !lost.contains(word)));
        if !lost.is_empty() {
            println!("{query} lost {lost:?}");
        }
    }
    let share =
        |all: &[bool]| all.iter().filter(|is_sent| **is_sent).count() as f64 / all.len() as f64;
    (share(&queries_sent), share(&words_sent))
}

#[test]
fn real_questions_are_sent_nearly_whole_with_and_without_team_pages() {
    let Some(data) = shared("") else { return };
    let server = Recorded::new();
    for library in ["empty", "team pages"] {
        for file in ["answers.jsonl", "dev.jsonl"] {
            let (queries, words) = shares_sent(&server, &data.join("queries").join(file));
            println!("{file}, {library}: {queries:.3} of queries, {words:.3} of their keywords");
            assert!(queries >= 0.98 && words >= 0.95);
        }
        std::fs::create_dir_all(server.machine.path("team")).unwrap();
        for site in ["marten", "polly"] {
            let mut unpack = std::process::Command::new("tar");
            unpack
                .arg("-xJf")
                .arg(data.join(format!("sites/{site}.tar.xz")));
            assert!(
                unpack
                    .current_dir(server.machine.path("team"))
                    .status()
                    .unwrap()
                    .success()
            );
        }
        println!("{}", server.machine.run(&["index", "add", "team"]));
    }
}
