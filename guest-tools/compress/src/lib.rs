//! `pawl_compress`: one file in fewer tokens, or the code that a request concerns.

mod comments;
mod grammars;
mod outline;
mod pack;
mod rank;

use capabilities::extensions::{Call, Deed};
use capabilities::sources::{self, Source};
use serde::Deserialize;
use serde_json::{Value, json};
use workflow::*;

use self::outline::Outline;
use self::pack::Level;

const DEFAULT_TOKENS: usize = 4000;

#[derive(Deserialize, Default, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Full,
    #[default]
    Signatures,
    Minimal,
}

#[derive(Deserialize)]
struct Arguments {
    file: Option<String>,
    #[serde(default)]
    mode: Mode,
    query: Option<String>,
    max_tokens: Option<usize>,
}

pub fn handle(scene: Scene, input: &Input) -> Outcome {
    Turn::play(scene, input, |turn| match input {
        Input::Tool(call) => compress(turn, call.parse()?),
        _ => turn::misrouted(),
    })
}

fn compress(
    turn: &Turn,
    Arguments {
        file,
        mode,
        query,
        max_tokens,
    }: Arguments,
) -> Flow<Reply> {
    budget::require_means(turn)?;
    let (place, config) = (
        turn.place(),
        turn.config(&capabilities::Host).unwrap_or_default(),
    );
    let may_read = |source: &Source| {
        let (task, action) = (
            turn.own_task().map(|task| task.spec.id.clone()),
            Deed::Read(vec![source.path.clone()]),
        );
        let consult = |role| {
            capabilities::rules::consult(
                config.components(Purpose::Rule),
                place,
                &Call { role, task, action },
            )
        };
        turn.scene.caller.role.map_or(Ok(()), consult)
    };
    let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    turn.answer(match (given(file), given(query)) {
        (Some(file), None) => {
            let source = sources::read(place, &file).or_else(refuse)?;
            may_read(&source).or_else(|refusal: Refusal| refuse(refusal.reason))?;
            one_file(&source, &mode, max_tokens)?
        }
        (file, Some(query)) => {
            let scope = turn.paths("file", file.as_slice())?;
            let mut ranked = rank::rank(place, &query, &scope)?;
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
    })
}

fn one_file(source: &Source, mode: &Mode, max_tokens: Option<usize>) -> Flow<Value> {
    let outline = Outline::of(source)?;
    let content = match mode {
        Mode::Full => comments::strip(source, &outline),
        Mode::Signatures => outline.signatures(),
        Mode::Minimal => outline.minimal(),
    };
    let mut notes = Vec::new();
    match (kinds::language(&source.path), outline.first_error) {
        (None, _) if *mode == Mode::Full => {
            notes.push("The language is unknown, so the file is shown as it is.".into())
        }
        (None, _) => notes.push("The language is unknown, so these lines are a guess at its outline.".into()),
        (_, Some(at)) => notes.push(format!(
            "There is a syntax error at line {}, or syntax that the parser lacks, so from there on {}.",
            text::line_at(&source.text, at),
            if *mode == Mode::Full { "comments may be kept" } else { "this is partly a guess" }
        )),
        _ => {}
    }
    let fitted = max_tokens.map_or(content.as_str(), |limit| pack::first_lines(&content, limit));
    notes.extend((fitted.len() < content.len()).then(|| "It is cut at max_tokens.".to_owned()));
    Ok(json!({ "content": fitted, "note": (!notes.is_empty()).then(|| notes.join(" ")) }))
}

pub fn likely_files(request: &str) -> Vec<String> {
    let ranked = rank::rank(None, request, &[]).unwrap_or_default();
    ranked
        .into_iter()
        .filter(|file| file.weight >= 0.6)
        .take(5)
        .map(|file| file.source.path)
        .collect()
}

pub fn overview(place: Option<&str>, request: &str, scope: &[String], max_tokens: usize) -> String {
    let mut ranked = rank::rank(place, request, scope).unwrap_or_default();
    ranked
        .retain(|file| kinds::is_source(&file.source.path) && !file.outline.definitions.is_empty());
    pack::pack(&ranked, max_tokens, Level::Signatures)
}

#[cfg(target_arch = "wasm32")]
mod component {
    use workflow::{Input, Outcome, Scene};

    capabilities::bind!("compress");
    struct Component;
    export!(Component);

    impl exports::pawl::core::rules::Guest for Component {
        fn handle(scene: Scene, input: Input) -> Outcome {
            capabilities::report_panics();
            super::handle(scene, &input)
        }
    }

    impl exports::pawl::core::code::Guest for Component {
        fn likely_files(request: String) -> Vec<String> {
            capabilities::report_panics();
            super::likely_files(&request)
        }

        fn overview(
            place: Option<String>,
            request: String,
            scope: Vec<String>,
            max_tokens: u32,
        ) -> String {
            capabilities::report_panics();
            super::overview(place.as_deref(), &request, &scope, max_tokens as usize)
        }
    }
}
