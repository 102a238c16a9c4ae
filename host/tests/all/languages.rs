//! A query in the language of the team's pages finds them, and is neither turned into English nor declined.

use crate::support::*;
use serde_json::json;

const PAGES: [(&str, &str); 8] = [
    (
        "chinese",
        "# 部署指南\n\n生产环境的数据库连接池大小由运维团队统一配置。调用AddHarborClient方法注册客户端。\n\n```csharp\nservices.AddHarborClient();\n```\n",
    ),
    (
        "japanese",
        "# 運用メモ\n\n本番環境の証明書は毎月更新してください。\n",
    ),
    (
        "korean",
        "# 운영 메모\n\n운영 환경의 인증서는 매월 갱신해야 합니다.\n",
    ),
    (
        "russian",
        "# Заметки\n\nСертификаты рабочей среды обновляются каждый месяц.\n",
    ),
    (
        "german",
        "# Betrieb\n\nDie Zertifikate der Produktionsumgebung werden monatlich erneuert.\n",
    ),
    (
        "spanish",
        "# Operaciones\n\nLos certificados de producción se renuevan cada mes desde un archivo.\n",
    ),
    ("thai", "# บันทึก\n\nใบรับรองต้องต่ออายุทุกเดือน\n"),
    (
        "english",
        "# Clients\n\nCall AddHarborClient to register the client with the container.\n",
    ),
];

fn with_team_pages() -> Machine {
    let machine = Machine::new();
    for (name, text) in PAGES {
        machine.write(&format!("team/{name}.md"), text);
    }
    machine.run(&["index", "add", "team"]);
    machine
}

fn first_result(reply: &str) -> &str {
    reply.split("## 2. ").next().unwrap()
}

#[test]
fn a_query_finds_the_page_in_its_own_language_and_quotes_it() {
    let machine = with_team_pages();
    let mut session = machine.stdio(&[]);
    // The query, its page, and a part of the passage.
    let cases = [
        ("连接池", "chinese", "连接池大小"),
        ("池", "chinese", "连接池大小"),
        (
            "我们的生产环境里应该如何配置数据库连接池的大小才比较合适？",
            "chinese",
            "连接池大小",
        ),
        ("証明書", "japanese", "毎月更新"),
        ("証明書の更新方法を教えてください", "japanese", "毎月更新"),
        ("인증서를 어떻게 갱신하나요", "korean", "매월 갱신해야"),
        ("сертификатов", "russian", "каждый месяц"),
        ("Как обновлять сертификат?", "russian", "каждый месяц"),
        (
            "Wie erneuere ich ein Zertifikat?",
            "german",
            "monatlich erneuert",
        ),
        (
            "¿Cómo renuevo el certificado de producción?",
            "spanish",
            "cada mes",
        ),
        ("ต่ออายุ", "thai", "ทุกเดือน"),
    ];
    for (query, page, passage) in cases {
        let reply = session.search(query);
        check(
            first_result(&reply),
            &[&format!("docs://team/{page}"), passage],
        );
        check(&reply, &["!Searched for"]);
    }
    let samples = session.text("search_dotnet_samples", json!({ "query": "注册客户端" }));
    check(&samples, &["services.AddHarborClient();"]);
}

#[test]
fn pages_in_other_languages_do_not_take_over_other_queries() {
    let machine = with_team_pages();
    let mut session = machine.stdio(&[]);
    let spanish = session.search("cómo serializar un objeto a json y leer el archivo");
    check(&spanish, &["Searched for"]);
    check(first_result(&spanish), &["!docs://team/spanish"]);
    check(&session.search("AddHarborClient"), &["docs://team/english"]);
    check(&session.search("红烧肉怎么做"), &["!docs://team/"]);
}

#[test]
fn the_words_of_such_a_query_stay_on_the_machine() {
    let site = Site::new(|_| results(&[]));
    let machine = Machine {
        variables: Machine::with_learn(&site).variables,
        ..with_team_pages()
    };
    let reply = machine.run(&["search", "数据库连接池"]);
    check(
        &reply,
        &["docs://team/chinese", "was not sent to Microsoft Learn"],
    );
    assert_eq!(site.count(), 0);
}
