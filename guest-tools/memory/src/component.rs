//! The exports of `memory` and `recall`.

use capabilities::{Host, wire};

use self::exports::pawl::core::{memory, recall};

capabilities::component!("memory-component");

impl memory::Guest for Component {
    fn tool(scene: String, reader: String, arguments: String) -> String {
        wire::answer(|| {
            let (scene, reader) = (wire::read(&scene)?, wire::read(&reader)?);
            crate::call(&Host, &scene, &reader, wire::read(&arguments)?)
        })
    }

    fn learn(lesson: String) -> String {
        wire::answer(|| Ok(crate::learn(wire::read(&lesson)?)?.into()))
    }
}

impl recall::Guest for Component {
    fn relevant(recall: String) -> Result<Vec<String>, String> {
        wire::report_panics();
        crate::relevant(&wire::read(&recall)?)
    }

    fn conventions(settings: String, files: Vec<String>) -> Result<String, String> {
        wire::report_panics();
        crate::conventions(&wire::read(&settings)?, &files)
    }
}
