mod declarations;
mod parsed;
mod reference;
mod store;

use serde_json::Value;

use super::Settings;

fn defaults() -> Value {
    serde_json::to_value(Settings::default()).unwrap()
}
