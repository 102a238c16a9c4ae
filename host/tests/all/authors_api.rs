//! What an assembly's attributes and its author's comments say reaches the reply.

use crate::support::*;
use serde_json::json;

/// Looks up each name in the assembly `Harbor`, and checks the reply.
fn check_pages(cases: &[(&str, &[&str])]) {
    let machine = Machine::new();
    for name in ["Harbor.dll", "Harbor.xml"] {
        let bytes = std::fs::read(fixture(&format!("harbor/{name}"))).unwrap();
        machine.write(&format!("lib/{name}"), bytes);
    }
    machine.run(&["index", "add", "lib"]);
    let mut session = machine.stdio(&[]);
    for (name, expected) in cases {
        let reply = session.text("lookup_dotnet_api", json!({ "name": name }));
        check(&reply, expected);
    }
}

#[test]
fn extension_members_belong_to_the_type_that_they_extend() {
    check_pages(&[
        (
            "Crane.IsParked",
            &["bool IsParked { get; }", "Whether the crane is parked."],
        ),
        (
            "Crane.CreateSmall",
            &["static Crane CreateSmall()", "Makes a small crane."],
        ),
        (
            "Crane.Park",
            &[
                "extension(Crane crane)",
                "Parks the crane in a bay.",
                "The bay number.",
            ],
        ),
    ]);
}

#[test]
fn inheritdoc_takes_what_it_selects_from_the_matching_overload() {
    check_pages(&[
        (
            "Crane.TryLift",
            &["`weight`: The weight in kilograms.", "!too heavy"],
        ),
        (
            "Crane.Weigh",
            &["`kilos`: The weight in kilograms.", "!too heavy"],
        ),
        ("CrateStore.Put", &["Puts an item of", "Puts many items"]),
    ]);
}

#[test]
fn code_tables_links_and_examples_are_kept() {
    check_pages(&[(
        "Crane.Compare",
        &[
            "```csharp\nvar crane = new Crane(); // one for each quay\nvar order",
            "| Value | Meaning |\n| --- | --- |\n| -1 | Lighter |",
            "https://docs.example.com/loads",
            "```csharp\nif (crane.Compare(tare, gross) > 0) Swap();\n```",
        ],
    )]);
}

#[test]
fn attributes_that_decide_a_build_are_shown() {
    check_pages(&[
        ("Dial.Read", &["Use Gauge.", "HAR001"]),
        (
            "Gauge.Predict",
            &["Experimental(\"HAR002\")", "windows", "browser"],
        ),
        (
            "Gauge.Load",
            &["RequiresUnreferencedCode", "RequiresDynamicCode"],
        ),
        ("Gauge.Station", &["required string Station"]),
    ]);
}
