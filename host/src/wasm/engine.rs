//! Wasmtime's settings. The build script shares this file, since code compiled under others would not load.

pub fn config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    config
}
