//! What `drill.js` adds to its copy of the crate. None of this is in the addon that users get.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs};

/// Panics if the file that `BACKSTOP_DRILL` names holds `export`, and leaves a trace if it holds `trace`.
pub fn enter(export: &str) {
    match env::var("BACKSTOP_DRILL").map(fs::read_to_string) {
        Ok(Ok(order)) if order == "trace" => eprintln!("entered {export}"),
        Ok(Ok(order)) if order == export => panic!("drill in {export}"),
        _ => {}
    }
}

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The bytes that Rust holds now, which V8 cannot see.
#[napi_derive::napi]
pub fn live_bytes() -> f64 {
    LIVE_BYTES.load(Relaxed) as f64
}
