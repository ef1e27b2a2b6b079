//! Unmaps read-only pages of the binary, on Linux. Once read, they and their neighbours would count
//! towards the host's resident memory for ever. One that is used again comes from the system's cache.

use std::ops::Range;

/// # Safety
/// The range must lie in a read-only mapping of a file.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub unsafe fn release(Range { start, end }: Range<*const u8>) {
    #[cfg(target_os = "linux")]
    {
        use rustix::mm::{Advice, madvise};
        const LARGEST_PAGE: usize = 64 << 10;
        let start = start.wrapping_add(start.align_offset(LARGEST_PAGE));
        let length = end.addr().saturating_sub(start.addr()) / LARGEST_PAGE * LARGEST_PAGE;
        // Nothing depends on the advice being taken.
        unsafe { madvise(start.cast_mut().cast(), length, Advice::LinuxDontNeed) }.ok();
    }
}

pub fn release_code() {
    #[cfg(target_os = "linux")]
    // SAFETY: the linker puts only headers, constants and code between these.
    unsafe {
        unsafe extern "C" {
            static __executable_start: u8;
            static etext: u8;
        }
        release(&raw const __executable_start..&raw const etext);
    }
}
