//! Where ONNX Runtime comes from. xtask shares this file.

use std::env::consts;

/// Its makers ship the library in this npm package.
pub const RUNTIME_PACKAGE: &str = "onnxruntime-node@1.31.1";
pub const RUNTIME_FILE: &str = match consts::OS.as_bytes() {
    b"windows" => "onnxruntime.dll",
    b"macos" => "libonnxruntime.1.dylib",
    _ => "libonnxruntime.so.1",
};

/// This system and processor, as Node names them.
pub fn platform() -> [String; 2] {
    [
        consts::OS
            .replace("macos", "darwin")
            .replace("windows", "win32"),
        consts::ARCH
            .replace("x86_64", "x64")
            .replace("aarch64", "arm64"),
    ]
}
