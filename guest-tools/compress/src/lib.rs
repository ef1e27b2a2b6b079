//! `pawl_compress`: one file in fewer tokens, or the code that a request concerns.

mod chunks;
mod comments;
#[cfg(target_arch = "wasm32")]
mod component;
mod grammars;
mod outline;
mod pack;
mod rank;
mod request;

use capabilities::extensions::{Call, Deed};
use capabilities::project_rules;
use capabilities::sources::{self, Source};
use serde_json::{Value, json};
use workflow::calls::{
    Answer, CompressArguments, CompressMode, Flow, Reader, Refusal, Scene, Settings, refuse,
};
use workflow::config::ComponentKind;
use workflow::paths::kinds;
use workflow::text;

use self::outline::Outline;
use self::pack::Level;

const DEFAULT_TOKENS: usize = 4000;
/// How much of its files a coder's brief shows.
const OVERVIEW_TOKENS: usize = 500;

pub fn compress(
    settings: &dyn Settings,
    scene: &Scene,
    reader: &Reader,
    arguments: CompressArguments,
) -> Flow<Answer> {
    let (worktree, max_tokens) = (reader.worktree.as_deref(), arguments.max_tokens);
    let mode = arguments.mode.unwrap_or(CompressMode::Signatures);
    // A broken pawl.json has no rules, and must stay readable.
    let config = reader.config(settings).ok();
    let may_read = |source: &Source| {
        let Some((role, config)) = scene.caller.role().zip(config.as_ref()) else {
            return Ok(());
        };
        let call = Call {
            role: role.into(),
            task: reader.task.as_deref().map(String::from),
            action: Deed::Read(vec![source.path.clone()]),
        };
        project_rules::consult(config.components(ComponentKind::Rule), worktree, &call)
    };
    let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let fields = match (given(arguments.file), given(arguments.query)) {
        (Some(file), None) => {
            let source = sources::read(worktree, &file).or_else(refuse)?;
            may_read(&source).or_else(|refusal: Refusal| refuse(refusal.reason))?;
            one_file(&source, &mode, max_tokens)?
        }
        (file, Some(query)) => {
            let scope = scene.paths("file", file.as_slice())?;
            let mut ranked = rank::rank(worktree, &query, &scope)?;
            ranked.retain(|file| may_read(&file.source).is_ok());
            let content = pack::pack(&ranked, max_tokens.unwrap_or(DEFAULT_TOKENS), Level::Whole);
            let why = match (ranked.is_empty(), scope.is_empty()) {
                (true, true) => "No file holds these words.",
                (true, false) => "\"file\" names no text file of the project.",
                (false, _) => "Nothing fits in max_tokens.",
            };
            json!({ "content": content, "note": content.is_empty().then_some(why) })
        }
        (None, None) => return refuse("Give \"file\" and \"mode\", or \"query\"."),
    };
    Ok(Answer::Fields(fields))
}

fn one_file(source: &Source, mode: &CompressMode, max_tokens: Option<usize>) -> Flow<Value> {
    let outline = Outline::of(source)?;
    let content = match mode {
        CompressMode::Full => comments::strip(source, &outline.comments, outline.first_error),
        CompressMode::Signatures => outline.signatures(),
        CompressMode::Minimal => outline.minimal(),
    };
    let (if_unknown, if_broken) = match mode {
        CompressMode::Full => ("the file is shown as it is", "comments may be kept"),
        _ => (
            "these lines are a guess at its outline",
            "this is partly a guess",
        ),
    };
    let mut notes = Vec::new();
    if kinds::language(&source.path).is_none() {
        notes.push(format!("The language is unknown, so {if_unknown}."));
    } else if let Some(at) = outline.first_error {
        let line = text::line_at(&source.text, at);
        notes.push(format!(
            "There is a syntax error at line {line}, or syntax that the parser lacks, so from there on {if_broken}."
        ));
    }
    let fitted = max_tokens.map_or(content.as_str(), |limit| pack::first_lines(&content, limit));
    notes.extend((fitted.len() < content.len()).then(|| "It is cut at max_tokens.".to_owned()));
    Ok(json!({ "content": fitted, "note": (!notes.is_empty()).then(|| notes.join(" ")) }))
}

pub fn likely_files(request: &str) -> Result<Vec<String>, String> {
    let ranked = rank::rank(None, request, &[])?;
    let likely = ranked.into_iter().filter(|file| file.weight >= 0.6);
    Ok(likely.take(5).map(|file| file.source.path).collect())
}

pub fn overview(worktree: Option<&str>, request: &str, scope: &[String]) -> Result<String, String> {
    let mut ranked = rank::rank(worktree, request, scope)?;
    ranked
        .retain(|file| kinds::is_source(&file.source.path) && !file.outline.definitions.is_empty());
    Ok(pack::pack(&ranked, OVERVIEW_TOKENS, Level::Signatures))
}
