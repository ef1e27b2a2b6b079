//! The exports of `compress` and `code`.

use capabilities::{Host, wire};

use self::exports::pawl::core::{code, compress};

capabilities::component!("compress-component");

impl compress::Guest for Component {
    fn tool(scene: String, reader: String, arguments: String) -> String {
        wire::answer(|| {
            let (scene, reader) = (wire::read(&scene)?, wire::read(&reader)?);
            crate::compress(&Host, &scene, &reader, wire::read(&arguments)?)
        })
    }
}

impl code::Guest for Component {
    fn likely_files(request: String) -> Result<Vec<String>, String> {
        wire::report_panics();
        crate::likely_files(&request)
    }

    fn overview(
        worktree: Option<String>,
        request: String,
        scope: Vec<String>,
    ) -> Result<String, String> {
        wire::report_panics();
        crate::overview(worktree.as_deref(), &request, &scope)
    }
}
