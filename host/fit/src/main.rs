//! Runs the server's own ranking natively, and writes out what it measures. `README.md` says how the weights
//! are fitted to that.

mod library;

use anyhow::Result;
use clap::{Parser, Subcommand};
use docs::{Documentation, Evidence, Library};
use index::format::manifest::Kind;
use index::format::pages::PageSet;
use interface::settings::DocsSettings;
use interface::tools::SearchArguments;
use mcp::auth::Caller;
use mcp::memory::MemoryPlatform;
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Writes one JSON object a line to standard output.
#[derive(Parser)]
struct Arguments {
    /// The library
    #[arg(long)]
    data_dir: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Each page's URL and stored vector
    Vectors,
    /// The features' names, and then the features for each judged query on standard input
    Features {
        /// The folder of the sentence model's published files
        #[arg(long)]
        model: Option<PathBuf>,
        /// The file for the passages' features, which are little-endian floats
        #[arg(long)]
        passages: PathBuf,
    },
}

#[derive(Deserialize)]
struct Judged {
    query: String,
    /// Phrases, any of which shows that a passage has the answer.
    #[serde(default)]
    answer: Vec<String>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match arguments.command {
        Command::Vectors => write_vectors(&arguments.data_dir),
        Command::Features { model, passages } => {
            let documentation = open(&arguments.data_dir, model.as_deref())?;
            write_features(&documentation, &passages)
        }
    }
}

fn write_vectors(data_dir: &Path) -> Result<()> {
    let mut out = BufWriter::new(io::stdout());
    for (set, file) in library::sets(data_dir)? {
        if set.kind != Kind::Pages {
            continue;
        }
        let pages = PageSet::open(Box::new(file))?;
        let numbers: Vec<_> = (0..pages.pages()).collect();
        for (record, vector) in pages
            .records(&numbers)?
            .iter()
            .zip(pages.vectors(&numbers)?)
        {
            writeln!(
                out,
                "{}",
                json!({ "url": record.url, "vector": vector.values()[..] })
            )?;
        }
    }
    Ok(out.flush()?)
}

fn open(data_dir: &Path, model: Option<&Path>) -> Result<Documentation> {
    let mut lent = vec![library::guide()?];
    lent.extend(library::sets(data_dir)?);
    lent.extend(model.map(library::model).transpose()?);
    let (sets, files): (Vec<_>, Vec<_>) = lent.into_iter().unzip();
    let library = Library::new(sets, move |number| Box::new(files[number].clone()));
    let settings = DocsSettings {
        offline: true,
        ..DocsSettings::default()
    };
    Ok(Documentation::new(
        settings,
        Rc::new(MemoryPlatform::new()),
        library,
    ))
}

fn write_features(documentation: &Documentation, passages: &Path) -> Result<()> {
    let mut out = BufWriter::new(io::stdout());
    let mut floats = BufWriter::new(File::create(passages)?);
    let names = json!({
        "page": Evidence::PAGE_FEATURES,
        "passage": Evidence::PASSAGE_FEATURES,
        "signs": Evidence::SIGNS,
    });
    writeln!(out, "{names}")?;

    let tools = documentation.for_caller(&Caller::owner(), None);
    for line in io::stdin().lines() {
        let judged: Judged = serde_json::from_str(&line?)?;
        let evidence = tools.evidence(&SearchArguments {
            query: judged.query,
            ..SearchArguments::default()
        })?;
        for (_, features) in evidence.pages.iter().flat_map(|page| &page.passages) {
            let bytes: Vec<_> = features
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect();
            floats.write_all(&bytes)?;
        }
        writeln!(out, "{}", describe(&evidence, &judged.answer))?;
    }
    floats.flush()?;
    Ok(out.flush()?)
}

/// Each page's features, how many passages it has, and which of them have an answer.
fn describe(evidence: &Evidence, phrases: &[String]) -> Value {
    let phrases: Vec<_> = phrases.iter().map(|phrase| comparable(phrase)).collect();
    let has_answer = |text: &str| {
        let text = comparable(text);
        phrases.iter().any(|phrase| text.contains(phrase))
    };
    let mut pages = Vec::new();
    for page in &evidence.pages {
        let count = page.passages.len();
        let answers: Vec<_> = (0..count)
            .filter(|&at| has_answer(&page.passages[at].0))
            .collect();
        let sizes: Vec<_> = page.passages.iter().map(|(text, _)| text.len()).collect();
        pages.push(json!({ "url": page.url, "features": page.features, "sizes": sizes, "answers": answers }));
    }
    json!({ "signs": evidence.signs, "pages": pages })
}

/// Without case or punctuation.
fn comparable(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}
