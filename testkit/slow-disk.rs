//! Preloaded into a process, makes it wait 20 ms to open or look up any path with `slow-disk` in it.
//! A path with `stalled-disk` in it does not answer for as long as the file that `STALL_WHILE` names exists.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::time::Duration;

const RTLD_NEXT: *mut c_void = -1_isize as _;

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
}

fn wait_for(path: &str) {
    const DELAY: Duration = Duration::from_millis(20);
    if path.contains("slow-disk") {
        std::thread::sleep(DELAY);
    }
    let is_stalled = || std::env::var_os("STALL_WHILE").is_some_and(|flag| std::fs::metadata(flag).is_ok());
    while path.contains("stalled-disk") && is_stalled() {
        std::thread::sleep(DELAY);
    }
}

/// Defines a function of glibc's that waits if `$path` is on the slow disk, and then calls the real one.
macro_rules! slowed {
    ($name:ident($($argument:ident: $type:ty),*), $path:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> c_int {
            // SAFETY: the caller passes what glibc's function takes, and that gets it unchanged.
            unsafe {
                if !$path.is_null() {
                    wait_for(&CStr::from_ptr($path).to_string_lossy());
                }
                let real = dlsym(RTLD_NEXT, concat!(stringify!($name), "\0").as_ptr().cast());
                std::mem::transmute::<*mut c_void, extern "C" fn($($type),*) -> c_int>(real)($($argument),*)
            }
        }
    };
}

slowed!(open64(path: *const c_char, flags: c_int, mode: c_uint), path);
slowed!(stat64(path: *const c_char, found: *mut c_void), path);
slowed!(statx(folder: c_int, path: *const c_char, flags: c_int, mask: c_uint, found: *mut c_void), path);
