//! The host's capabilities behind `workflow`'s traits, and the glue that makes a crate a component.

mod host;
pub mod project_rules;
pub mod wire;

pub use self::bindings::pawl::core::{
    actions, extensions, memories, places, sources, store, syntax,
};
pub use self::host::Host;

pub mod bindings {
    wit_bindgen::generate!({ path: "../../wit/core", world: "capabilities", generate_all });
}

/// Declares `Component`, which is to implement the exports of this world.
#[macro_export]
macro_rules! component {
    ($world:tt $(, $interface:tt: $module:path)*) => {
        wit_bindgen::generate!({
            path: "../../wit/core",
            world: $world,
            generate_all,
            additional_derives: [serde::Serialize, serde::Deserialize],
            with: { $($interface: $module,)* },
        });
        struct Component;
        export!(Component);
    };
}
