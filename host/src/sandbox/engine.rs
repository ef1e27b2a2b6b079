//! Wasmtime's settings. The build script shares this file, since code compiled under others would
//! not load.

pub fn config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    // The map only gives a trap its line, and is a fifth of the code's size.
    config.epoch_interruption(true).generate_address_map(false);
    config
}
